"""A change of the GPU Operator restarts MPS's daemons, at a time of the operator's choosing."""

import pytest

from tests.cluster.drain_scenes import cordoned
from tests.cluster.mps_operator import install_daemons, report_rollout, running_operator
from tests.engine.scenes import NO_QUOTA, REFUSED, edited, fails, is_settled, up_fails_in_azure
from tests.support import CPU, T4
from tests.support.edits import PROXY
from tests.support.stacks import config

STACK = config({"gpu": {"vmSize": T4, "count": 1, "gpuStack": "operator", "mps": 4}}, drainTimeout="1s")
CHANGED = edited(STACK, {"cluster.operator.values": {"devicePlugin": {"version": "v0.99.0"}}})
PATIENT = edited(CHANGED, {"cluster.drainTimeout": "1m"})
GPU_POOL = "gpupools/pool=gpu"


@pytest.fixture
def node(engine):
    engine.live_stack(STACK)
    install_daemons(engine.kubernetes)
    return f"{engine.pools()['gpu']['name']}-0"


def up_times_out(engine):
    engine.configure(CHANGED)
    fails(engine, "stays cordoned")


def test_an_mps_pool_opens_only_once_its_daemons_have_restarted_even_in_a_later_update(engine, node):
    for _ in range(2):
        up_times_out(engine)
        assert cordoned(engine.kubernetes) == {node}
    report_rollout(engine.kubernetes, updated=1, of=1)
    engine.configure(PATIENT)
    with running_operator(engine.kubernetes):
        engine.must("up")
    assert cordoned(engine.kubernetes) == set()
    assert is_settled(engine)


@pytest.mark.parametrize("failing", ["another pool", "its own write"])
def test_a_later_update_opens_it_then_even_if_that_fails(engine, node, failing):
    up_times_out(engine)
    report_rollout(engine.kubernetes, updated=1, of=1)
    with running_operator(engine.kubernetes):
        if failing == "another pool":
            grown = PATIENT | {"gpupools:pools": PATIENT["gpupools:pools"] | {"cpu": {"vmSize": CPU}}}
            up_fails_in_azure(engine, grown, ["create", "AgentPool", NO_QUOTA], "--continue-on-error")
        else:
            up_fails_in_azure(engine, edited(PATIENT, {"pool.count": 2}), ["update", "AgentPool", NO_QUOTA])
    assert cordoned(engine.kubernetes) == set()


def test_a_failed_write_of_the_cluster_does_not_open_it_early(engine, node):
    up_times_out(engine)
    up_fails_in_azure(engine, edited(CHANGED, {"cluster.proxy.url": PROXY}), ["update", "ManagedCluster", REFUSED])
    assert cordoned(engine.kubernetes) == {node}


@pytest.mark.parametrize("refused", ["create", "delete"])
def test_taking_back_its_replacement_does_not_open_it_early(engine, node, refused):
    up_fails_in_azure(engine, edited(CHANGED, {"pool.revision": 2}), [refused, "AgentPool", REFUSED])
    up_times_out(engine)
    assert cordoned(engine.kubernetes) == {node}


def test_a_shrink_does_not_open_it_early(engine):
    engine.live_stack(edited(STACK, {"pool.count": 2}))
    install_daemons(engine.kubernetes)
    engine.configure(edited(CHANGED, {"pool.count": 2}))
    fails(engine, "stays cordoned")
    up_times_out(engine)
    assert (
        len(cordoned(engine.kubernetes)) == len(engine.kubernetes.items("/api/v1/nodes", labelSelector=GPU_POOL)) == 1
    )
