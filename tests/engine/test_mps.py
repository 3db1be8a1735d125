"""A change of the GPU Operator restarts MPS's daemons, at a time of the operator's choosing."""

from tests.cluster.drain_scenes import cordoned
from tests.cluster.mps_operator import install_daemons, report_rollout, running_operator
from tests.engine.scenes import edited, fails, is_settled
from tests.support import T4
from tests.support.stacks import config


def test_an_mps_pool_opens_only_once_its_daemons_have_restarted_even_in_a_later_update(engine):
    settings = config({"gpu": {"vmSize": T4, "count": 1, "gpuStack": "operator", "mps": 4}}, drainTimeout="1s")
    engine.live_stack(settings)
    cluster, node = engine.kubernetes, f"{engine.pools()['gpu']['name']}-0"
    install_daemons(cluster)
    settings = edited(settings, {"cluster.operator.values": {"devicePlugin": {"version": "v0.99.0"}}})
    engine.configure(settings)
    for _ in range(2):
        fails(engine, "stays cordoned")
        assert cordoned(cluster) == {node}
    report_rollout(cluster, updated=1, of=1)
    engine.configure(edited(settings, {"cluster.drainTimeout": "1m"}))
    with running_operator(cluster):
        engine.must("up")
    assert cordoned(cluster) == set()
    assert is_settled(engine)
