"""The autoscaler's ConfigMap through a pool's replacement, and beside one that is not ours."""

import pytest

from tests.cluster.drain_scenes import KEEP, add_pod
from tests.engine.scenes import NO_QUOTA, POOL_KIND, both_kinds, edited, fails, is_settled, live_pools
from tests.support import CPU, expander
from tests.support.stacks import config, vmss

POOLS = {
    "gpu": {"vmSize": CPU, "minCount": 1, "maxCount": 2, "priority": 20},
    "spare": {"vmSize": CPU, "minCount": 0, "maxCount": 2, "priority": 10},
}
STACKS = {"aks": config(POOLS, protect=False), "vmss": vmss(POOLS, protect=False)}
UNRANKED = config({"gpu": {"vmSize": CPU}}, protect=False)
REPLACING = {"pool.maxPods": 40, "cluster.drainTimeout": "1s"}
THEIRS = {"priorities": "7: ['.*mine.*']"}


def written(engine):
    resources = engine.state()["deployment"]["resources"]
    (found,) = [each["inputs"] for each in resources if each["urn"].endswith("-autoscaler-priorities")]
    return found


def first_choice(engine, kind):
    pools = {expander.scale_set_of(name, kind): name for name in live_pools(engine)}
    return [pools[each] for each in expander.best(written(engine), list(pools))]


def on_the_server(engine):
    return engine.kubernetes.send("GET", expander.PATH).json()


def put_on_the_server(engine, annotations):
    metadata = {"name": expander.NAME, "namespace": "kube-system", "annotations": annotations}
    engine.kubernetes.create({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": THEIRS})


@both_kinds
def test_the_first_choice_is_always_the_pool_that_is_meant_to_stay(engine, kind):
    engine.live_stack(STACKS[kind])
    old = engine.pools()["gpu"]["name"]
    add_pod(engine.kubernetes, "busy", f"{old}-0", annotations=KEEP)

    engine.configure(edited(STACKS[kind], REPLACING))
    with engine.meddle() as cloud:
        cloud.faults = [["create", POOL_KIND[kind], NO_QUOTA]]
    fails(engine, "quota", "--continue-on-error")  # so that whatever does not wait for the pool is written
    assert first_choice(engine, kind) == [old], "the replacement does not work yet"

    fails(engine, "default/busy")
    (new,) = [name for name in live_pools(engine) if name.startswith("gpu") and name != old]
    assert first_choice(engine, kind) == [new], "evicted pods must not grow the pool that is leaving"

    engine.configure(STACKS[kind])
    engine.must("up")
    assert first_choice(engine, kind) == [old]
    assert is_settled(engine)


def test_no_pod_is_evicted_until_the_new_pool_is_ranked(engine):
    engine.live_stack(STACKS["aks"])
    add_pod(engine.kubernetes, "work", f"{engine.pools()['gpu']['name']}-0")
    put_on_the_server(engine, {})  # the user has put their own in place of ours
    engine.configure(edited(STACKS["aks"], REPLACING))
    fails(engine, "gpupools did not write it", "--continue-on-error")
    assert [pod["metadata"].get("deletionTimestamp") for pod in engine.kubernetes.pods()] == [None]


@pytest.mark.parametrize(
    ("annotations", "words"),
    [({}, "gpupools did not write it"), ({"gpupools/owner": "other"}, "another gpupools stack")],
)
def test_a_config_map_that_is_not_ours_is_neither_overwritten_nor_deleted(real, annotations, words):
    real.new_stack("test", STACKS["aks"])
    put_on_the_server(real, annotations)
    assert "Traceback" not in fails(real, words).text
    real.must("destroy")
    assert on_the_server(real)["data"] == THEIRS


def test_our_own_config_map_is_taken_up_after_a_killed_run_and_goes_with_the_last_priority(real):
    real.new_stack("test", STACKS["aks"])
    real.must("up")
    (urn,) = [each["urn"] for each in real.state()["deployment"]["resources"] if each["urn"].endswith("-priorities")]
    first = on_the_server(real)
    assert real.run("state", "delete", urn, "--yes").ok  # as if the run had died before it recorded the object
    real.must("up")
    assert on_the_server(real)["metadata"]["uid"] == first["metadata"]["uid"]

    real.configure(edited(STACKS["aks"], {"pool.priority": 3}))
    real.must("up")
    assert expander.priority_of(on_the_server(real), expander.scale_set_of(real.pools()["gpu"]["name"], "aks")) == 3

    real.configure(UNRANKED)
    real.must("up")
    assert on_the_server(real)["code"] == 404
