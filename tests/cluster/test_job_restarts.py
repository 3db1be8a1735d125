"""What `gpupools job` prints, under the real Job controller. Its containers run as processes on this machine."""

import os
import signal
from contextlib import closing

import pytest

from tests.cluster.control_plane import eventually
from tests.cluster.kubelet import Kubelet, mark_disrupted, path_of, set_ended, set_running
from tests.cluster.staging import nodes_of
from tests.support import T4, tools
from tests.support.containers import hurry
from tests.support.jobs import PrintedJob
from tests.support.mocks import run_program
from tests.support.stacks import config, write

pytestmark = pytest.mark.xdist_group("control-plane")

SETTINGS = config({"t4": {"vmSize": T4, "count": 2}})
# Each step adds 1 + 2 to the total. A start takes five steps, and then only talks until something ends it.
TRAINER = """
import itertools, os, pathlib, time, torch, torch.distributed as dist

dist.init_process_group("gloo")
rank, checkpoint = dist.get_rank(), pathlib.Path("checkpoint")
total = first = int(checkpoint.read_text()) if checkpoint.exists() else 0
for step in itertools.count(1):
    value = torch.tensor(rank + 1)
    dist.all_reduce(value)
    total += int(value) if step <= 5 else 0
    if step == 5 and rank == 0:
        checkpoint.write_text(str(total))
    if step == 6 and total == 45:
        break
    if step == 6:
        pathlib.Path(f"{rank}-from-{first}").symlink_to(str(os.getpid()))
    time.sleep(0.1)
dist.destroy_process_group()
"""


@pytest.fixture
def cluster(empty_cluster):
    cluster = empty_cluster()
    cluster.add_nodes(nodes_of(run_program(SETTINGS), full=True))
    return cluster


def submit(cluster, folder, gpus, retries, *command):
    printed = PrintedJob(write(folder, SETTINGS), "--gpus", gpus, "--retries", retries, "--image", "a", "--", *command)
    cluster.create(*printed.objects.values())
    return printed.objects.get("ConfigMap")


def status(cluster):
    (job,) = cluster.items("/apis/batch/v1/jobs")
    return job["status"]


def outcome(cluster):
    conditions = status(cluster).get("conditions", [])
    return [(each["type"], each["reason"]) for each in conditions if each["type"] in ("Complete", "Failed")]


def waiting_pod(cluster):
    return eventually(lambda: cluster.pods(fieldSelector="status.phase=Pending"), "a new pod")[0]


@pytest.mark.slow
def test_torchrun_outlives_a_lost_node_and_uses_its_one_retry_for_a_killed_rank(cluster, tmp_path):
    (tmp_path / "train.py").write_text(TRAINER)
    config_map = submit(cluster, tmp_path, 2, 1, tools.torchrun(), "train.py")
    hurry(config_map, settle=1)
    with closing(Kubelet(cluster, config_map, tmp_path)) as kubelet:
        kubelet.run_until((tmp_path / "1-from-0").is_symlink, "the first checkpoint")
        first, survivor = cluster.pods()
        mark_disrupted(cluster, first)
        kubelet.containers[first["metadata"]["name"]].kill()

        kubelet.run_until((tmp_path / "1-from-15").is_symlink, "the run to resume")
        os.kill(int((tmp_path / "1-from-15").readlink().name), signal.SIGKILL)

        assert kubelet.run_until(lambda: outcome(cluster), "the end") == [("Complete", "CompletionsReached")]
        log = kubelet.containers[survivor["metadata"]["name"]].log
        assert (log.count("Another pod was lost"), log.count("The command failed")) == (1, 1), log
        assert len(kubelet.containers) == 3
    assert (tmp_path / "checkpoint").read_text() == "45"
    assert "failed" not in status(cluster)


def test_a_failed_job_keeps_the_pod_that_failed_first(cluster, tmp_path):
    config_map = submit(cluster, tmp_path, 2, 0, "sh", "-c", "[ $NODE_RANK = 0 ] && exec sleep 300; exit 137")
    hurry(config_map, settle=0)
    with closing(Kubelet(cluster, config_map, tmp_path)) as kubelet:
        assert kubelet.run_until(lambda: outcome(cluster), "the end") == [("Failed", "PodFailurePolicy")]
        (kept,) = [each["metadata"] for each in cluster.pods() if "deletionTimestamp" not in each["metadata"]]
        assert "ended with status 137" in kubelet.containers[kept["name"]].log


@pytest.mark.parametrize(
    ("gpus", "exit_status", "failed"),
    [(2, 143, None), (2, 255, 1), (1, 137, 1), (1, 128, 1)],
    ids=["deleted", "rebooted", "rebooted-alone", "not-started"],
)
def test_a_pod_is_replaced_though_no_disruption_was_recorded(cluster, tmp_path, gpus, exit_status, failed):
    submit(cluster, tmp_path, gpus, 0, "train")
    lost, *others = eventually(lambda: len(found := cluster.pods()) == gpus and found, "the pods")
    for each in others:
        set_running(cluster, each)
    set_ended(cluster, lost, exit_status)
    assert waiting_pod(cluster)["spec"].get("hostname") == lost["spec"].get("hostname")
    eventually(lambda: status(cluster).get("failed") == failed, "the count of failures")


def test_a_lone_pod_uses_its_retries_only_for_its_own_failures(cluster, tmp_path):
    """It saves and exits with 0 when it is deleted, loses its node, and then fails with the statuses of a lost pod."""
    script = """
        echo >> starts; start=`wc -l < starts`
        trap 'sleep 0.2; touch saved; exit 0' TERM
        case $start in 3) exit 255;; 4) exit 143;; esac
        touch running-$start
        while sleep 0.1; do :; done
    """
    config_map = submit(cluster, tmp_path, 1, 1, "sh", "-c", script)
    hurry(config_map, settle=0)
    with closing(Kubelet(cluster, config_map, tmp_path)) as kubelet:
        kubelet.run_until((tmp_path / "running-1").exists, "the start")
        cluster.send("DELETE", path_of(*cluster.pods()))
        kubelet.run_until(lambda: (tmp_path / "running-2").exists() or outcome(cluster), "the second start")
        assert ((tmp_path / "saved").exists(), outcome(cluster)) == (True, [])

        (lost,) = cluster.pods(fieldSelector="status.phase=Running")
        mark_disrupted(cluster, lost)
        kubelet.containers[lost["metadata"]["name"]].kill()
        assert kubelet.run_until(lambda: outcome(cluster), "the end") == [("Failed", "PodFailurePolicy")]
        assert [each.process.returncode for each in kubelet.containers.values()] == [143, -signal.SIGKILL, 1]
    assert (tmp_path / "starts").read_text() == "\n" * 4


def test_kubernetes_counts_the_retries_of_an_images_own_command(cluster, tmp_path):
    submit(cluster, tmp_path, 1, 1)
    mark_disrupted(cluster, waiting_pod(cluster))
    for _ in range(3):
        set_ended(cluster, waiting_pod(cluster), 1)
    assert eventually(lambda: outcome(cluster), "the end") == [("Failed", "BackoffLimitExceeded")]
