"""A booted cluster's upgrade by one minor, and then a restore of etcd, while a job runs on its worker."""

import json

import pytest

from tests.boot.cluster import Cluster, program
from tests.boot.programs import KUBERNETES, OLDER_KUBERNETES
from tests.support import CPU

pytestmark = pytest.mark.xdist_group("boot-long")

POOLS = {"cpu": {"vmSize": CPU}}


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with Cluster(tmp_path_factory.mktemp("boot"), POOLS, [OLDER_KUBERNETES, KUBERNETES]) as cluster:
        cluster.boot()
        cluster.start_pod("job", "sleep inf")
        cluster.kubectl("wait pod/job --for=condition=Ready --timeout=2m")
        yield cluster


@pytest.fixture(autouse=True)
def the_job_runs_throughout(cluster):
    def running():
        return cluster.workers["cpu"].run("crictl ps --quiet --name '^job$'")

    before = running()
    yield
    cluster.start_pod("later", "true")  # once it has run, the worker has caught up with the control plane
    cluster.kubectl("wait pod/later --for=jsonpath={.status.phase}=Succeeded --timeout=5m")
    cluster.kubectl("delete pod/later")
    assert running() == before != ""


def test_an_upgrade_moves_the_control_plane_and_keeps_its_nodes_settings(cluster):
    before = cluster.get("node/control-plane-0")
    assert before["status"]["nodeInfo"]["kubeletVersion"] == f"v{OLDER_KUBERNETES}"

    cluster.run_control_plane_extension(program(POOLS, KUBERNETES))

    after = cluster.get("node/control-plane-0")
    server = json.loads(cluster.kubectl("get --raw /version"))
    assert server["gitVersion"] == after["status"]["nodeInfo"]["kubeletVersion"] == f"v{KUBERNETES}"
    assert after["status"]["allocatable"] == before["status"]["allocatable"]
    assert "unschedulable" not in after["spec"]
    assert "--node-ip=" in cluster.control_plane.run("cat /etc/default/kubelet")


def test_a_restore_from_the_container_brings_back_what_the_snapshot_held(cluster):
    def etcd_tool(command):
        return json.loads(cluster.control_plane.run(f"gpupools-etcd {command}").rpartition(" done: ")[2])

    cluster.kubectl("create configmap before")
    etcd_tool("snapshot")
    cluster.kubectl("create configmap after")
    cluster.control_plane.run("rm /var/lib/etcddisk/snapshots/*.db")

    for command in (f"prepare {etcd_tool('uploaded')[-1]}", "stop", "start"):
        etcd_tool(command)

    assert {each["metadata"]["name"] for each in cluster.get("configmaps")["items"]} == {"before", "kube-root-ca.crt"}
