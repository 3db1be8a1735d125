"""Azure accepts most writes before it finds that it cannot carry them out."""

import pytest

from tests.engine.standins.cloud import is_within
from tests.engine.test_edits import POOL_KINDS
from tests.engine.test_lifecycle import autoscale, count_of, edited, pool_writes
from tests.support import T4
from tests.support.edits import BASES

EXTENSION = "VirtualMachineExtension"


def fails_twice(engine, kind):
    with engine.meddle() as cloud:
        cloud.late_faults = [kind, kind]
    for _ in range(2):
        result = engine.attempt("up")
        assert (result.ok, "ProvisioningFailed" in result.text) == (False, True), result.text


@pytest.mark.parametrize("kind", BASES)
def test_the_old_pool_stays_until_the_new_one_is_made(engine, kind):
    settings = BASES[kind] | {"gpupools:pools": {"gpu": {"vmSize": T4, "spot": True}}}  # so no smoke test guards it
    engine.live_stack(settings)
    old = engine.pools()["gpu"]
    engine.configure(edited(settings, {"pool.maxPods": 40}))
    fails_twice(engine, POOL_KINDS[kind == "vmss"])
    with engine.meddle() as cloud:
        cloud.faults = [["read", {"aks": "ManagedCluster", "vmss": "VirtualMachineScaleSet"}[kind], "Status=429"]]
    throttled = engine.attempt("up")
    assert (throttled.ok, "Status=429" in throttled.text, throttled.log) == (False, True, [])
    with engine.meddle() as cloud:  # as an interrupted retry leaves it
        cloud.get(engine.pools()["gpu"]["id"])["provisioningState"] = "Updating"
    assert engine.cloud.get(old["id"]) == old
    assert pool_writes(engine.must("up")) == [("update", "gpu"), ("delete", "gpu")]
    assert engine.must("preview").steps == set()


@pytest.mark.parametrize(("kind", "failing"), [("aks", "ManagedCluster"), ("vmss", EXTENSION)])
def test_a_failed_cluster_is_tried_again_before_any_pool(engine, kind, failing):
    engine.new_stack("test", BASES[kind])
    fails_twice(engine, failing)
    assert engine.pools() == {}
    engine.must("up")
    assert {each["provisioningState"] for each in engine.cloud.all(failing)} == {"Succeeded"}
    assert engine.must("preview").steps == set()


@pytest.mark.parametrize("kind", BASES)
def test_a_retry_without_a_refresh_keeps_the_autoscalers_count(engine, kind):
    engine.live_stack(edited(BASES[kind], {"pool.minCount": 1, "pool.maxCount": 3}))
    autoscale(engine, 3, provisioningState="Failed")
    assert pool_writes(engine.must("up", "--refresh=false")) == [("update", "gpu")]
    assert count_of(engine.pools()["gpu"]) == 3
    assert engine.must("preview").steps == set()


def test_a_version_that_the_control_plane_lacks_stops_every_up(engine):
    engine.live_stack(old := edited(BASES["vmss"], {"cluster.kubernetesVersion": "1.35"}))
    engine.configure(BASES["vmss"])
    for _ in range(2):
        result = engine.attempt("up")
        assert (result.ok, pool_writes(result)) == (False, [])
    engine.configure(old)
    assert pool_writes(engine.must("up")) == []


def test_the_runbook_rebuilds_the_only_vm_while_the_api_server_is_down(engine):
    engine.live_stack(edited(BASES["vmss"], {"cluster.system.count": 1}))
    with engine.meddle() as cloud:
        (vm,) = cloud.all("VirtualMachine")
        cloud.resources = {id_: each for id_, each in cloud.resources.items() if not is_within(id_, vm["id"])}
    assert "ClusterUnreachable" in engine.attempt("preview").text
    engine.must("refresh", "--target", "**control-plane-0*")
    writes = [(verb, kind) for verb, kind, _ in engine.must("up", "--refresh=false").log]
    assert writes == [("create", "VirtualMachine"), ("create", EXTENSION)]
    assert engine.must("preview").steps == set()
