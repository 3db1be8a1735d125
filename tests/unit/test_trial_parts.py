"""Parts of the Azure trial, in cases that its stand-in cluster never shows."""

import os
import signal
import subprocess
import sys

import pytest

from scripts.azure_trial import observations
from scripts.azure_trial.claims import Claim, NotHeldError, Verdicts
from scripts.azure_trial.console import Console
from scripts.azure_trial.programs import ProgramError, await_writer, follow
from scripts.azure_trial.stack import POOL, Stack
from tests.support import ROOT

T4 = Stack("trial-0123abcd", "aks", "eastus2", "1.36", []).plan().pools[POOL]
TAINT = {"key": "nvidia.com/gpu", "value": "present", "effect": "NoSchedule"}
JOB = {"metadata": {"name": "trial-job-x7k2p", "uid": "1"}, "spec": {"nodeName": "t4-1"}}
READY = {"status": {"conditions": [{"type": "Ready", "status": "True"}]}}


def node(labels=T4.labels, taints=(TAINT,), gpus="1"):
    allocatable = {"cpu": "3860m", "memory": "23552000Ki", "pods": "250", "nvidia.com/gpu": gpus}
    return {"metadata": {"labels": labels}, "spec": {"taints": taints}, "status": {"allocatable": allocatable}}


def pod(owner, cpu, *init_containers):
    spec = {"containers": [container(cpu), {}], "initContainers": init_containers}
    return {"metadata": {"ownerReferences": [{"kind": owner}]}, "spec": spec}


def container(cpu, **more):
    return {"resources": {"requests": {"cpu": cpu}}, **more}


def test_room_counts_daemon_sets_as_the_scheduler_does():
    pods = [pod("Job", "2"), pod("DaemonSet", "10m", container("100m"))]
    pods.append(pod("DaemonSet", "50m", container("20m", restartPolicy="Always")))
    assert "It leaves 3690m of CPU, 23000 MiB and 248 pods" in observations.node_room(node(), pods, T4)


@pytest.mark.parametrize(
    ("observe", "words"),
    [
        (lambda: observations.node_room(node(), [pod("DaemonSet", "401m")], T4), "leaves 3459m .* assumes 3460m"),
        (lambda: observations.node_marks(node(labels={}), T4), "lacks gpupools/pool=t4"),
        (lambda: observations.node_marks(node(taints=None), T4), "lacks nvidia.com/gpu=present:NoSchedule"),
        (lambda: observations.node_marks(node(gpus="0"), T4), "has 0 of nvidia.com/gpu"),
        (lambda: observations.aks_tags({"tags": None}, T4), "lacks .*gpupools-pool"),
        (lambda: observations.aks_tags({"tags": T4.tags | dict.fromkeys("abcdefghijklmnop")}, T4), "has 16 more"),
        (lambda: observations.same_pod(JOB, [JOB | {"status": {"phase": "Failed"}}]), "on t4-1 was ended"),
        (lambda: observations.same_pod(JOB, [READY | {"metadata": {"uid": "2"}}]), "was ended"),
        (lambda: observations.same_pod(JOB, [READY | {"metadata": {"uid": "1", "deletionTimestamp": ""}}]), "ended"),
        (lambda: observations.blocked_drain("az failed: (UnsatisfiablePDB)", JOB), "would not start"),
        (lambda: observations.no_identity(node(), {}), "no provider ID"),
        (lambda: observations.no_identity(node(), {"identity": {"type": "SystemAssigned"}}), "has an identity"),
        (
            lambda: observations.hidden_custom_data({"virtualMachineProfile": {"osProfile": {"customData": "e30="}}}),
            "shows it",
        ),
    ],
)
def test_what_differs_from_the_plan_does_not_hold(observe, words):
    with pytest.raises(NotHeldError, match=words):
        observe()


@pytest.mark.parametrize("ending", ["AKS reported no failure.", "az failed: (AuthorizationFailed)"])
def test_an_upgrade_that_never_reached_the_pod_proves_nothing(ending):
    with pytest.raises(ProgramError, match="did not stop at the job's pod"):
        observations.blocked_drain(ending, JOB)


def test_a_cordon_or_a_machine_without_a_node_is_stranded():
    assert observations.has_one_open_node([node()], 1)
    assert not observations.has_one_open_node([node()], 2)
    assert not observations.has_one_open_node([node(), node()], 1)
    assert not observations.has_one_open_node([{"spec": {"unschedulable": True}}], 1)


def test_what_could_not_be_observed_is_not_checked(capsys):
    verdicts = Verdicts("aks", Console())
    with verdicts.checking(Claim.ROOM):
        raise ProgramError("kubectl did not answer.")
    verdicts.show()
    assert f"  not checked  {Claim.ROOM.value}\n                 kubectl did not answer.\n" in capsys.readouterr().out


def test_a_key_or_a_join_token_is_hidden_before_the_trial_knows_it(capsys):
    Console().say(f"client-key-data: {'LS0t' * 20}== and --token abcdef.0123456789abcdef")
    assert capsys.readouterr().out == "client-key-data: [secret] and --token [secret]\n"


def test_the_clean_up_waits_for_a_command_that_outlived_a_killed_trial(tmp_path):
    log, gate = tmp_path / "log", tmp_path / "gate"
    os.mkfifo(gate)
    command = ["sh", "-c", 'kill -9 $PPID; read word < "$0"; echo "$word"', str(gate)]
    imports = "from pathlib import Path; from scripts.azure_trial.programs import follow"
    trial = f"{imports}; follow({command!r}, None, Path({str(log)!r}), print, 60)"
    assert subprocess.run([sys.executable, "-c", trial], cwd=ROOT).returncode == -9
    await_writer(log, lambda _: gate.write_text("finished\n"))
    assert log.read_text() == "finished\n"


def test_a_command_that_overruns_is_stopped(tmp_path, request):
    # Under a shell's `&`, SIGINT is ignored. The command would inherit that, and use its ten minutes of grace.
    usual = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, usual))
    with pytest.raises(ProgramError, match="sleep did not finish"):
        follow(["sleep", "3600"], os.environ, tmp_path / "log", print, seconds=0)


def test_a_failure_is_reported_by_its_cause(tmp_path):
    printed = "Diagnostics:\n    error: update failed\n    error: 1 error occurred:\n    \t* No capacity.\nDuration: 9s"
    with pytest.raises(ProgramError, match=r"^No capacity\.$"):
        follow(["sh", "-c", 'echo "$0"; exit 1', printed], os.environ, tmp_path / "log", print, 60)
