"""Shrinking, changing in place and handing capacity over, under running pods."""

import pytest

from gpupools.transition import transition
from tests.cluster.control_plane import eventually
from tests.cluster.drain_scenes import KEEP, add_pod, cordoned, pods, set_phase
from tests.cluster.staging import pod
from tests.engine.scenes import (
    REFUSED,
    autoscale,
    both_kinds,
    count_of,
    edited,
    fails,
    is_settled,
    live_pools,
    pool_writes,
    run_pod,
    up_fails_in_azure,
)
from tests.engine.standins.management import instances
from tests.support import A100, CPU
from tests.support.edits import PROXY
from tests.support.stacks import config, vmss

REPLACING = {"pool.revision": 2}


def stack(kind="aks", **pool):
    return {"aks": config, "vmss": vmss}[kind]({"gpu": {"vmSize": A100, **pool}}, drainTimeout="1s")


def machines(engine):
    return {name: instances(engine.cloud, pool) for name, pool in live_pools(engine).items()}


def resizes(result):
    return [(change, name) for change, kind, name in result.log if kind == "Machines" and change != "+0"]


@both_kinds
@pytest.mark.parametrize(("size", "limit"), [({"count": 4}, "count"), ({"minCount": 4, "maxCount": 4}, "maxCount")])
def test_a_shrink_takes_the_idle_nodes_and_waits_for_the_busy_one(engine, kind, size, limit):
    engine.live_stack(settings := stack(kind, **size))
    name = engine.pools()["gpu"]["name"]
    run_pod(engine, "first", index=2, annotations=KEEP)
    run_pod(engine, "second", index=3, annotations=KEEP)
    engine.configure(edited(settings, {f"pool.{key}": 1 for key in size}))
    assert pool_writes(fails(engine, "default/first")) == []
    assert machines(engine) == {name: [2, 3]}
    assert cordoned(engine.kubernetes) == {f"{name}-2"}

    set_phase(engine.kubernetes, "second", "Succeeded")
    engine.must("up")
    assert machines(engine) == {name: [2]}
    assert cordoned(engine.kubernetes) == set()
    assert is_settled(engine), limit


@both_kinds
def test_a_revert_gives_a_half_shrunk_pool_its_nodes_back(engine, kind):
    engine.live_stack(settings := stack(kind, count=4))
    run_pod(engine, "training", index=3, annotations=KEEP)
    engine.configure(edited(settings, {"pool.count": 0}))
    fails(engine, "default/training")
    assert count_of(engine.pools()["gpu"]) == 1
    engine.configure(settings)
    engine.must("up")
    assert count_of(engine.pools()["gpu"]) == 4
    assert cordoned(engine.kubernetes) == set()
    assert is_settled(engine)


@both_kinds
@pytest.mark.parametrize("size", [{"count": 4}, {"minCount": 4, "maxCount": 4}])
def test_a_replacement_pays_for_one_node_more_while_a_job_holds_the_old_pool(engine, kind, size):
    engine.live_stack(settings := stack(kind, **size))
    old = engine.pools()["gpu"]["name"]
    run_pod(engine, "training", index=3, gpus=1, annotations=KEEP)
    run_pod(engine, "serving", index=2, gpus=1)
    engine.configure(edited(settings, REPLACING))
    failed = fails(engine, "default/training")
    (new,) = live_pools(engine).keys() - {old}
    assert resizes(failed) == [("-1", old), ("+1", new)] * 3
    assert machines(engine) == {old: [3], new: [0, 1, 2, 3]}
    assert pods(engine.kubernetes) == {"training"}

    set_phase(engine.kubernetes, "training", "Succeeded")
    assert pool_writes(engine.must("up")) == [("delete", "gpu")]
    assert engine.pools()["gpu"].get("minCount") == (size.get("minCount") if kind == "aks" else None)
    assert is_settled(engine)
    assert is_settled(engine, "--refresh")


def test_a_rename_is_a_replacement(engine):
    engine.live_stack(settings := stack(count=4))
    old = engine.pools()["gpu"]["name"]
    engine.configure(settings | {"gpupools:pools": {"renamed": {"vmSize": A100, "count": 4}}})
    result = engine.must("up")
    assert resizes(result) == [("-1", old), ("+1", engine.pools()["renamed"]["name"])] * 3
    assert is_settled(engine)


@both_kinds
@pytest.mark.parametrize("then", ["finish", "revert"])
def test_what_runs_stays_when_azure_has_no_more_gpus(engine, kind, then):
    engine.live_stack(settings := stack(kind, count=4))
    old = engine.pools()["gpu"]["name"]
    for index in (1, 2, 3):
        run_pod(engine, f"serving-{index}", index=index, gpus=1, annotations=KEEP if index > 1 else {})
    engine.configure(edited(settings, REPLACING))
    with engine.meddle() as cloud:
        cloud.machines_left = 0
    assert "Traceback" not in fails(engine, "AllocationFailed").text
    assert {2, 3} <= set(machines(engine)[old])
    assert {"serving-2", "serving-3"} <= pods(engine.kubernetes)

    with engine.meddle() as cloud:
        cloud.machines_left = None
    if then == "revert":
        engine.configure(settings)
    else:
        for name in ("serving-2", "serving-3"):
            set_phase(engine.kubernetes, name, "Succeeded")
    engine.must("up")
    (left,) = live_pools(engine).values()
    assert (left["name"] == old, count_of(left), left["provisioningState"]) == (then == "revert", 4, "Succeeded")
    assert cordoned(engine.kubernetes) == set()
    assert is_settled(engine)


def test_a_pod_that_cannot_run_on_the_successor_is_not_evicted(engine):
    engine.live_stack(settings := stack())
    run_pod(engine, "serving", gpus=1)
    engine.configure(edited(settings, {"pool.spot": True}))
    fails(engine, "scalesetpriority=spot:NoSchedule is not tolerated")
    assert pods(engine.kubernetes) == {"serving"}


def test_a_time_out_before_a_change_in_place_writes_nothing_and_leaves_the_pool_open(engine):
    engine.live_stack(settings := stack(count=4))
    run_pod(engine, "training", annotations=KEEP)
    engine.configure(edited(settings, {"pool.taints": ["team=a:NoExecute"], "pool.labels": {"a": "b"}}))
    assert fails(engine, "default/training").log == []
    assert cordoned(engine.kubernetes) == set()
    engine.configure(settings)
    assert engine.must("up").log == []


def test_a_wrong_driver_fails_every_update_until_it_is_mended(engine):
    engine.live_stack(settings := stack(gpuStack="operator", minCount=0, maxCount=2))
    with engine.meddle() as cloud:
        cloud.missing_drivers = ["580.173.20"]
    engine.configure(edited(settings, {"pool.driverVersion": "580.173.20"}))
    for _ in range(2):
        assert "Traceback" not in fails(engine, "580.173.20-ubuntu24.04: not found").text
        assert cordoned(engine.kubernetes) == set()
    engine.configure(edited(settings, {"pool.driverVersion": "580.126.20"}))
    engine.must("up")
    assert cordoned(engine.kubernetes) == set()
    assert is_settled(engine)


@pytest.mark.parametrize("then", ["finish", "revert"])
def test_a_pool_that_a_blocked_patch_left_failed_can_be_replaced(engine, then):
    engine.live_stack(settings := stack(minCount=2, maxCount=4))
    old = engine.pools()["gpu"]["name"]
    run_pod(engine, "training", index=1, gpus=1, annotations=KEEP)
    autoscale(engine, 2, provisioningState="Failed")
    engine.configure(edited(settings, REPLACING))
    fails(engine, "default/training")
    if then == "revert":
        engine.configure(settings)
    else:
        set_phase(engine.kubernetes, "training", "Succeeded")
    assert ["update", "AgentPool", old] not in engine.must("up").log, "that would resume the patch"
    (left,) = live_pools(engine).values()
    assert (left["name"] == old, count_of(left), cordoned(engine.kubernetes)) == (then == "revert", 2, set())


def test_a_failed_pool_is_not_taken_for_idle_in_a_cluster_that_shows_no_nodes(engine):
    engine.live_stack(settings := config({"gpu": {"vmSize": A100}, "cpu": {"vmSize": CPU}}, drainTimeout="1s"))
    autoscale(engine, 1, provisioningState="Failed")
    engine.nodes_join = False
    engine.configure(settings | {"gpupools:pools": {"cpu": {"vmSize": CPU}}})
    assert pool_writes(fails(engine, "the cluster shows none")) == []


def test_an_edit_of_the_operator_waits_for_a_pool_that_is_replaced_with_it(engine):
    engine.live_stack(settings := stack(gpuStack="operator", count=2))
    run_pod(engine, "notebook", gpus=1, annotations=KEEP)
    engine.configure(edited(settings, REPLACING | {"cluster.operator.values": {"toolkit": {"version": "v1.18.0"}}}))
    assert fails(engine, "default/notebook").log == []


def test_a_lower_maximum_spares_a_job_on_a_node_that_came_during_the_update(engine, monkeypatch):
    engine.live_stack(settings := stack("vmss", minCount=1, maxCount=4))

    def then_the_pool_grows(*arguments):
        autoscale(engine, 3)
        node = f"{engine.pools()['gpu']['name']}-2"
        eventually(lambda: engine.kubernetes.send("GET", f"/api/v1/nodes/{node}").ok, "the new node")
        add_pod(engine.kubernetes, "training", node, annotations=KEEP)
        return transition(*arguments)

    monkeypatch.setattr("gpupools.cluster.transition", then_the_pool_grows)
    engine.configure(edited(settings, {"pool.maxCount": 2}))
    engine.must("up")
    (left,) = machines(engine).values()
    assert (len(left), 2 in left) == (2, True)


def test_a_write_that_azure_refuses_leaves_the_pool_open(engine):
    engine.live_stack(settings := stack(count=4))
    up_fails_in_azure(engine, edited(settings, {"pool.osSku": "AzureLinux"}), ["update", "AgentPool", REFUSED])
    assert cordoned(engine.kubernetes) == set()


@pytest.mark.parametrize("edit", [{"cluster.kubernetesVersion": "1.36"}, {"cluster.proxy.url": PROXY}], ids=str)
def test_a_write_of_the_cluster_that_azure_refuses_ends_the_run_and_leaves_the_pools_open(engine, edit):
    engine.live_stack(settings := edited(stack(count=1), {"cluster.kubernetesVersion": "1.35"}))
    up_fails_in_azure(engine, edited(settings, edit), ["update", "ManagedCluster", REFUSED])
    assert cordoned(engine.kubernetes) == set()


@pytest.mark.parametrize("edit", [{"pool.taints": ["t=a:NoExecute"]}, {"pool.mig": "1g.20gb"}], ids=str)
def test_a_write_that_failed_halfway_waits_for_protected_pods_each_time_it_is_sent(engine, edit):
    engine.live_stack(settings := stack(gpuStack="operator"))
    engine.configure(edited(settings, edit))
    with engine.meddle() as cloud:
        cloud.late_faults = ["AgentPool"]
    fails(engine, "ProvisioningFailed")
    run_pod(engine, "training", annotations=KEEP)
    for _ in range(2):
        assert pool_writes(fails(engine, "default/training")) == []
    set_phase(engine.kubernetes, "training", "Succeeded")
    assert pool_writes(engine.must("up")) == [("update", "gpu")]
    assert cordoned(engine.kubernetes) == set()
    assert is_settled(engine)


def test_a_new_driver_that_replaces_an_empty_pool_is_tested_first(engine):
    engine.live_stack(settings := stack("vmss", gpuStack="operator", minCount=0, maxCount=2))
    before = set(live_pools(engine))
    with engine.meddle() as cloud:
        cloud.faults = [["create", "Job", "the job failed"]]
    engine.configure(edited(settings, {"pool.driverVersion": "580.173.20"}))
    fails(engine, "the job failed")
    assert before < set(live_pools(engine))


def test_a_waiting_job_does_not_take_the_gpu_of_the_successors_test(real):
    real.new_stack("test", settings := edited(stack(), {"cluster.drainTimeout": "30s"}))
    real.must("up")
    old, real.kubelets.ticks_to_gpus = real.pools()["gpu"]["name"], 10
    real.kubernetes.create(pod("running", gpus=1))
    eventually(lambda: real.kubernetes.pods(fieldSelector="metadata.name=running,status.phase=Running"), "the job")
    real.kubernetes.create(pod("waiting", gpus=1))
    real.configure(edited(settings, REPLACING | {"cluster.drainTimeout": "1s"}))
    fails(real, f"default/running on {old}-0: no other node has room for it")
    (new,) = live_pools(real).keys() - {old}
    placed = {each["metadata"]["name"]: each for each in real.kubernetes.pods(fieldSelector=f"spec.nodeName={new}-0")}
    assert [each["status"]["phase"] for name, each in placed.items() if "smoke" in name] == ["Succeeded"]
    eventually(lambda: real.kubernetes.pods(fieldSelector=f"metadata.name=waiting,spec.nodeName={new}-0"), "the next")
