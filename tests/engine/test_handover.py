"""`pulumi up` and the handover, on a real API server. tests/cluster has the drain's own cases."""

import os
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from unittest.mock import Mock

import pytest
from pulumi import Alias, ResourceOptions
from pulumi.automation._server import LanguageServer
from pulumi.runtime.proto.language_pb2 import RunResponse
from pulumi_azure_native.containerservice import AgentPool

from gpupools import GpuCluster
from tests.cluster.control_plane import eventually, free_port
from tests.cluster.drain_scenes import (
    KEEP,
    add_budget,
    allow_disruptions,
    cordoned,
    pods,
    set_phase,
)
from tests.engine.scenes import POOL_KIND, both_kinds, edited, fails, is_settled, live_pools, pool_writes, run_pod
from tests.support import CPU, EXISTING, T4
from tests.support.edits import BASES
from tests.support.stacks import config

IMPATIENT = {"cluster.drainTimeout": "1s"}
REPLACING = {"pool.maxPods": 40}


@pytest.fixture
def busy_stack(engine):
    """A live stack with its nodes. Gives the Azure name of its pool "gpu"."""

    def start(kind):
        engine.live_stack(BASES[kind])
        engine.join_nodes()
        return engine.pools()["gpu"]["name"]

    return start


def signal_once_cordoned(engine, number):
    """Returns when it sent the signal."""
    eventually(lambda: cordoned(engine.kubernetes), "the cordon")
    os.kill(int((engine.world / "cli.pid").read_text()), number)
    return time.monotonic()


def without_gpu(settings):
    return settings | {"gpupools:pools": {"cpu": settings["gpupools:pools"]["cpu"]}}


@both_kinds
def test_a_pod_that_may_not_be_evicted_keeps_its_pool_until_it_ends(engine, busy_stack, kind):
    old = busy_stack(kind)
    run_pod(engine, "training", annotations=KEEP)
    run_pod(engine, "web")
    engine.configure(edited(BASES[kind], IMPATIENT | REPLACING))
    failed = fails(engine, "default/training")
    assert "Traceback" not in failed.text
    assert pool_writes(failed) == [("create", "gpu")]
    assert pods(engine.kubernetes) == {"training"}
    assert cordoned(engine.kubernetes) == {f"{old}-0"}
    assert "cost $3.67 an hour" in failed.text

    fails(engine, "default/training")
    set_phase(engine.kubernetes, "training", "Succeeded")
    engine.must("up")
    assert old not in live_pools(engine)
    assert is_settled(engine)


def test_a_disruption_budget_holds_up_a_removal(engine, busy_stack):
    old = busy_stack("aks")
    run_pod(engine, "web", labels={"app": "web"})
    add_budget(engine.kubernetes, "web")
    engine.configure(without_gpu(edited(BASES["aks"], IMPATIENT)))
    assert pool_writes(fails(engine, "default/web")) == []
    allow_disruptions(engine.kubernetes, "web", 1)
    engine.configure(without_gpu(BASES["aks"]))  # its last GPU pool, so nothing is left to deploy
    engine.must("up")
    assert pods(engine.kubernetes) == set()
    assert old not in live_pools(engine)


@both_kinds
def test_delete_first_waits_for_the_pods_too(engine, busy_stack, kind):
    busy_stack(kind)
    run_pod(engine, "training", annotations=KEEP)
    engine.configure(edited(BASES[kind], {"pool.replace": "delete-first", **IMPATIENT, **REPLACING}))
    assert pool_writes(fails(engine, "default/training")) == []


def test_a_time_out_keeps_the_pool_under_continue_on_error(engine, busy_stack):
    old = busy_stack("aks")
    run_pod(engine, "training", annotations=KEEP)
    engine.configure(without_gpu(edited(BASES["aks"], IMPATIENT)))
    fails(engine, "default/training", "--continue-on-error")
    assert old in live_pools(engine)


def test_a_failed_successor_leaves_the_old_pods_alone(engine, busy_stack):
    busy_stack("aks")
    run_pod(engine, "web")
    engine.configure(edited(BASES["aks"], REPLACING))
    with engine.meddle() as cloud:
        cloud.faults = [["create", "Job", "the Job failed"]]
    fails(engine, "the Job failed")
    assert pods(engine.kubernetes) == {"web"}


def test_a_preview_a_targeted_update_and_a_destroy_drain_nothing(engine, busy_stack):
    busy_stack("aks")
    run_pod(engine, "web")
    engine.configure(without_gpu(BASES["aks"]))
    assert "this update deletes it. Pods annotated" in engine.must("preview").text
    fails(engine, "was left out of this update", "--target", "**AgentPool::gpupools-cpu*")
    assert pods(engine.kubernetes) == {"web"}
    assert engine.run("state", "unprotect", "--all", "--yes").ok
    engine.must("destroy")
    assert pods(engine.kubernetes) == {"web"}


def test_a_revert_after_a_kill_in_mid_drain_lifts_the_cordons(engine, busy_stack):
    old = busy_stack("aks")
    run_pod(engine, "training", annotations=KEEP)
    engine.configure(without_gpu(BASES["aks"]))
    engine.expects_a_kill = True
    with ThreadPoolExecutor(1) as thread:
        thread.submit(signal_once_cordoned, engine, signal.SIGKILL)
        assert not engine.attempt("up").ok
    engine.must("cancel")
    assert cordoned(engine.kubernetes)

    engine.configure(BASES["aks"])
    engine.must("up")
    assert cordoned(engine.kubernetes) == set()
    assert old in live_pools(engine)
    assert is_settled(engine)


def test_a_revert_after_a_failed_deletion_lifts_the_cordons(engine, busy_stack):
    old = busy_stack("aks")
    engine.configure(without_gpu(BASES["aks"]))
    with engine.meddle() as cloud:
        cloud.faults = [["delete", POOL_KIND["aks"], 'Status=400 Code="ScopeLocked"']] * 2
    fails(engine, "ScopeLocked")
    assert f"{old}-0" in cordoned(engine.kubernetes)
    engine.configure(BASES["aks"])
    engine.must("up")
    assert cordoned(engine.kubernetes) == set()


def test_an_api_server_that_cannot_be_reached_stops_the_deletion_unless_told_otherwise(engine, busy_stack, monkeypatch):
    old = busy_stack("aks")
    monkeypatch.setattr(
        "gpupools.azure.aks.kubeconfig.with_cli_login",
        lambda text: text.replace(engine.kubernetes.server, f"https://127.0.0.1:{free_port()}"),
    )
    engine.configure(without_gpu(BASES["aks"]))
    assert fails(engine, "drainTimeout").log == []
    engine.configure(without_gpu(edited(BASES["aks"], {"cluster.drainTimeout": "0s"})))
    engine.must("up")
    assert old not in live_pools(engine)


def test_a_targeted_delete_first_does_not_pass_over_the_handover(engine, busy_stack, monkeypatch):
    busy_stack("aks")
    engine.configure(settings := edited(BASES["aks"], {"pool.replace": "delete-first", "pool.maxPods": 50}))
    engine.must("up")  # so that the gate is in the state, and counts as unchanged
    engine.configure(edited(settings, REPLACING))
    targets = ("--target", "**gpupools-gpu*", "--target", "**gpupools-gpu*:**")
    deafen_the_engine_as_the_program_fails(monkeypatch)
    assert pool_writes(fails(engine, "was left out of this update", *targets)) == []


def deafen_the_engine_as_the_program_fails(monkeypatch):
    """As when a hook is in flight: it fails, and the engine ends before the program's last words."""
    monkeypatch.setattr("pulumi.automation._server.log", Mock())
    run = LanguageServer.Run
    monkeypatch.setattr(LanguageServer, "Run", lambda *call: RunResponse(bail=bool(run(*call).error)))


@both_kinds
def test_a_pool_whose_labels_were_replaced_is_still_drained(engine, busy_stack, kind):
    old = busy_stack(kind)
    engine.kubernetes.patch(f"/api/v1/nodes/{old}-0", {"metadata": {"labels": {"gpupools/pool-id": None}}})
    run_pod(engine, "training", annotations=KEEP)
    engine.configure(without_gpu(edited(BASES[kind], IMPATIENT)))
    assert pool_writes(fails(engine, "default/training")) == []


@both_kinds
def test_a_pool_stays_while_azure_reports_nodes_that_cannot_be_found(engine, kind):
    engine.live_stack(BASES[kind])
    engine.nodes_join = False
    engine.configure(without_gpu(edited(BASES[kind], IMPATIENT)))
    assert fails(engine, "Azure reports 1 node").log == []


def test_a_stack_that_deploys_nothing_drains_too(engine):
    engine.live_stack(settings := config({"gpu": {"vmSize": T4}}, existing=EXISTING, installGpuSoftware=False))
    run_pod(engine, "web")
    engine.configure(settings | {"gpupools:pools": {}})
    engine.must("up")
    assert pods(engine.kubernetes) == set()


def test_a_failed_successor_that_is_excluded_takes_no_pods(engine):
    engine.live_stack(settings := config({"cpu": {"vmSize": CPU}}, drainTimeout="1s"))
    old = engine.pools()["cpu"]["name"]
    run_pod(engine, "web", "cpu")
    engine.configure(settings | {"gpupools:pools": {"cpu": {"vmSize": CPU, "maxPods": 40}}})
    with engine.meddle() as cloud:
        cloud.late_faults = ["AgentPool"]
    fails(engine, "ProvisioningFailed")
    (new,) = live_pools(engine).keys() - {old}
    assert fails(engine, "is not running in Azure", "--exclude", f"**AgentPool::*.{new[-4:]}").log == []
    assert pods(engine.kubernetes) == {"web"}


def test_replace_does_not_delete_a_pool_first(engine):
    engine.live_stack(BASES["aks"])
    engine.configure(edited(BASES["aks"], {"pool.replace": "delete-first"}))
    assert pool_writes(fails(engine, "already exist", "--replace", "**AgentPool::gpupools-gpu*")) == []


@pytest.mark.parametrize("host", ["inline", "python"])
def test_one_interrupt_stops_a_drain(engine, busy_stack, host):
    old = busy_stack("aks")
    run_pod(engine, "training", annotations=KEEP)
    engine.configure(without_gpu(edited(BASES["aks"], {"cluster.drainTimeout": "45s"})))
    engine.expects_a_kill = True
    with engine.python_host() if host == "python" else nullcontext(), ThreadPoolExecutor(1) as thread:
        sent = thread.submit(signal_once_cordoned, engine, signal.SIGINT)
        assert not engine.attempt("up").ok
        assert time.monotonic() - sent.result() < 30
    assert old in live_pools(engine)


def test_a_renamed_component_still_hands_its_pools_over(engine, monkeypatch):
    def run_as(name, pool, **options):
        cluster = {"kubernetesVersion": "1.36", "name": "ml", "drainTimeout": "1s"}
        arguments = {"location": "eastus2", "cluster": cluster, "pools": {"gpu": {"vmSize": T4, **pool}}}
        monkeypatch.setattr(engine, "program", lambda: GpuCluster(name, **arguments, opts=ResourceOptions(**options)))

    engine.new_stack("test", BASES["aks"])
    run_as("old", {})
    engine.must("up")
    run_pod(engine, "training", annotations=KEEP)
    run_as("new", {"maxPods": 40}, aliases=[Alias(name="old")])
    assert pool_writes(fails(engine, "default/training")) == [("create", "gpu")]
    set_phase(engine.kubernetes, "training", "Succeeded")
    assert pool_writes(engine.must("up")) == [("delete", "gpu")]
    assert is_settled(engine)


def test_a_pool_of_the_users_own_is_not_taken_for_a_leaving_one(engine, monkeypatch):
    program = engine.program

    def with_a_pool():
        program()
        names = {"resource_group_name": "gpupools-test-rg", "resource_name_": "gpupools-test", "agent_pool_name": "own"}
        size = {"vm_size": T4, "count": 1, "enable_auto_scaling": False, "orchestrator_version": "1.36"}
        AgentPool("gpupools-own", **names, **size, type="VirtualMachineScaleSets", mode="User")

    engine.live_stack(BASES["aks"])
    monkeypatch.setattr(engine, "program", with_a_pool)
    engine.must("up")
    assert is_settled(engine)


def test_pools_are_not_moved_to_another_existing_cluster_without_a_handover(engine):
    engine.live_stack(settings := config({"gpu": {"vmSize": T4}}, existing=EXISTING, installGpuSoftware=True))
    with engine.meddle() as cloud:
        cloud.resources[f"{EXISTING}2".lower()] = {
            "kind": "ManagedCluster",
            "properties": cloud.get(EXISTING) | {"id": f"{EXISTING}2"},
        }
    engine.configure(edited(settings, {"cluster.existing": f"{EXISTING}2"}))
    for _ in range(2):
        assert pool_writes(fails(engine, "would be deleted without being drained")) == []
