"""A control plane, a CPU worker and a GPU worker, booted from the program's custom data."""

import json

import pytest

from tests.boot.cluster import Cluster
from tests.boot.programs import KUBERNETES
from tests.support import CPU, T4

pytestmark = pytest.mark.xdist_group("boot")

POOLS = {
    "cpu": {"vmSize": CPU},
    "gpu": {"vmSize": T4, "labels": {"team": "ml"}, "taints": ["sku=gpu:NoSchedule"]},
}
# It ends once kube-proxy has led it to the API server through the Service.
REACH_THE_API = (
    "until nc -w 5 $KUBERNETES_SERVICE_HOST 443 2>/dev/null; do sleep 1; done; echo open files: $(ulimit -n)"
)


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with Cluster(tmp_path_factory.mktemp("boot"), POOLS, [KUBERNETES]) as cluster:
        cluster.boot()
        yield cluster


def run_pod(cluster, pool, **spec):
    """What it printed, and the program that containerd ran it with."""
    cluster.start_pod(pool, REACH_THE_API, **spec)
    cluster.kubectl(f"wait pod/{pool} --for=jsonpath={{.status.phase}}=Succeeded --timeout=2m")
    container = cluster.get(f"pod/{pool}")["status"]["containerStatuses"][0]["containerID"].rpartition("/")[2]
    details = json.loads(cluster.workers[pool].run(f"crictl inspect {container}"))  # no warning comes before it
    return cluster.kubectl(f"logs {pool}"), details["info"]["runtimeOptions"].get("binary_name", "runc")


def test_cloud_init_took_each_custom_data_without_a_warning(cluster):
    for guest in (cluster.control_plane, *cluster.workers.values()):
        status = json.loads(guest.run("cloud-init status --format json"))
        assert (status["extended_status"], status["recoverable_errors"]) == ("done", {})


def test_a_plain_pod_runs_on_the_cpu_node_under_runc(cluster):
    assert run_pod(cluster, "cpu") == ("open files: 1048576", "runc")


def test_a_pod_that_tolerates_the_gpu_node_runs_there_under_nvidias_runtime(cluster):
    tolerations = [{"key": key, "operator": "Exists"} for key in ("sku", "nvidia.com/gpu")]
    ran = run_pod(cluster, "gpu", nodeSelector={"team": "ml"}, tolerations=tolerations)
    assert ran == ("open files: 1048576", "/usr/bin/nvidia-container-runtime")


def test_only_the_gpu_node_has_anything_of_nvidias(cluster):
    def traces(guest):
        places = "dpkg-query --show; containerd config dump; find /etc /usr/bin /opt; cat /opt/gpupools/install.sh"
        return [line for line in guest.run(places).splitlines() if "nvidia" in line.lower()]

    assert traces(cluster.workers["cpu"]) == traces(cluster.control_plane) == []
    assert "/usr/bin/nvidia-container-runtime" in traces(cluster.workers["gpu"])


def test_each_worker_has_its_own_pools_labels_and_taints(cluster):
    cpu, gpu = (cluster.get(f"node/{guest.name}") for guest in cluster.workers.values())
    labels = {"gpupools/pool": "gpu", "gpupools/gpu-model": "T4", "accelerator": "nvidia", "team": "ml"}
    assert labels.items() <= gpu["metadata"]["labels"].items()
    assert sorted(f"{each['key']}={each['value']}:{each['effect']}" for each in gpu["spec"]["taints"]) == [
        "nvidia.com/gpu=present:NoSchedule",
        "sku=gpu:NoSchedule",
    ]
    assert {key: value for key, value in cpu["metadata"]["labels"].items() if key in labels} == {"gpupools/pool": "cpu"}
    assert "taints" not in cpu["spec"]


def test_kube_proxy_runs_on_every_node(cluster):
    cluster.kubectl("-n kube-system rollout status daemonset/kube-proxy --timeout=2m")
    pods = cluster.get("-n kube-system pods -l k8s-app=kube-proxy")["items"]
    guests = cluster.control_plane, *cluster.workers.values()
    restarts = {pod["spec"]["nodeName"]: pod["status"]["containerStatuses"][0]["restartCount"] for pod in pods}
    assert restarts == {guest.name: 0 for guest in guests}


def test_workers_joined_through_the_approver_and_no_token_leads_past_it(cluster):
    requests = cluster.get("certificatesigningrequests")["items"]
    by_token = [each for each in requests if each["spec"]["username"].startswith("system:bootstrap:")]
    assert [each["status"]["conditions"][0]["reason"] for each in by_token] == ["GpupoolsApprover"] * 2
    tokens = cluster.control_plane.run("kubeadm token list")
    assert "system:bootstrappers:gpupools" in tokens
    assert "default-node-token" not in tokens
