"""NVLink across a rack, with NVIDIA's real chart on the real scheduler. None of the driver's programs runs."""

from collections import Counter

import pytest

from tests.cluster.control_plane import ControlPlane, eventually
from tests.cluster.helm import chart_of, helm, ours, release_of, rendered, spoiled
from tests.cluster.racks import CLIQUE, DRA, nodes_taken, racked_nodes, slice_of, template_for
from tests.cluster.staging import pod
from tests.cluster.worker_rights import READ, rights_of
from tests.support import GB200, T4
from tests.support.jobs import PrintedJob
from tests.support.mocks import run_program
from tests.support.plans import json_command
from tests.support.stacks import vmss, write

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("nvlink")]

NAME = "dra-driver-nvidia-gpu"
PLUGIN, DAEMON = f"{NAME}-service-account-kubeletplugin", "compute-domain-daemon-service-account"
STACK = vmss(
    {
        "rack": {"vmSize": GB200, "count": 24, "gpuStack": "operator", "rdma": True, "taints": ["a=b:NoExecute"]},
        "old": {"vmSize": GB200, "gpuStack": "operator", "driverVersion": "570.148.08"},
        "plain": {"vmSize": GB200, "gpuStack": "device-plugin"},
        "small": {"vmSize": T4, "gpuStack": "operator"},
    }
)
RACK = sorted(f"rack-{index}" for index in range(24))
SLICES, NOW = f"/apis/{DRA}/resourceslices", {"gracePeriodSeconds": 0, "propagationPolicy": "Background"}


@pytest.fixture(scope="module")
def run():
    return run_program(STACK)


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    return write(tmp_path_factory.mktemp("stack"), STACK)


@pytest.fixture(scope="module")
def running(run, tmp_path_factory):
    """Two racks of twelve nodes. A node offers its channel only if the chart's DaemonSet reaches it."""
    release = release_of(run, NAME)
    chart = chart_of(release)
    with ControlPlane(tmp_path_factory.mktemp("k8s"), schedules=False) as cluster:
        cluster.start_controllers("resource-claim-controller")
        cluster.add_nodes(racked_nodes(run, racks=2))
        cluster.create(*ours(run, "NamespacePatch", "ValidatingAdmissionPolicy", "ValidatingAdmissionPolicyBinding"))
        target = ("--kubeconfig", cluster.kubeconfig, "--namespace", release["namespace"])
        installed = helm("install", NAME, chart, *target, values=release["values"])
        assert installed.returncode == 0, installed.stderr
        cluster.drivers = cluster.placement()
        cluster.create(*map(slice_of, cluster.drivers[f"{NAME}-kubelet-plugin"]))
        yield cluster


@pytest.fixture
def cluster(running):
    yield running
    jobs, claims = "/apis/batch/v1/namespaces/default/jobs", f"/apis/{DRA}/namespaces/default/resourceclaims"

    def is_idle():
        for path in (jobs, "/api/v1/namespaces/default/pods", claims):
            running.send("DELETE", path, params=NOW)
        return not (running.items(claims) or running.items("/api/v1/namespaces/default/pods"))

    eventually(is_idle, "idle racks")


def racks_taken(cluster, stack, name, gpus):
    printed = PrintedJob(stack, "--name", name, "--gpus", gpus, "--pool", "rack", "--image", "app", "--", "torchrun")
    cluster.create(*printed.objects.values(), template_for(printed.objects["ComputeDomain"]))
    racks = {
        node["metadata"]["name"]: node["metadata"]["labels"].get(CLIQUE) for node in cluster.items("/api/v1/nodes")
    }
    return Counter(racks[node] for node in nodes_taken(cluster, name, printed.pods))


def test_the_chart_reads_every_value(run):
    release = release_of(run, NAME)

    def text(values):
        flags = ("--namespace", NAME, "--kube-version", "1.36.0")
        return helm("template", NAME, chart_of(release), *flags, values=values).stdout

    clean = text(release["values"])
    assert {key for key, other in spoiled(release["values"]) if text(other) == clean} == {"gpupoolsOwner"}


def test_the_driver_reaches_only_the_nodes_that_can_run_it_and_hands_out_no_gpu(running):
    assert running.drivers == {f"{NAME}-controller": ["system-0"], f"{NAME}-kubelet-plugin": RACK}
    classes = [each["metadata"]["name"] for each in running.items(f"/apis/{DRA}/deviceclasses")]
    assert classes == ["compute-domain-daemon.nvidia.com", "compute-domain-default-channel.nvidia.com"]


def test_each_job_keeps_to_one_rack_and_has_its_nodes_channels(cluster, stack):
    first, second = (racks_taken(cluster, stack, name, 48) for name in ("first", "second"))
    assert sorted((first + second).values()) == [12, 12]
    assert len(first) == len(second) == 1
    claims = cluster.items(f"/apis/{DRA}/resourceclaims")
    devices = [each for claim in claims for each in claim["status"]["allocation"]["devices"]["results"]]
    assert sorted((each["pool"], each["device"]) for each in devices) == [(node, "channel-0") for node in RACK]


@pytest.mark.parametrize("busy", RACK[:2], ids=["one rack", "the other"])
def test_a_job_starts_in_the_rack_that_has_room_for_all_of_it(cluster, stack, busy):
    """The rack without room has the image already, which draws the first pod there unless something outweighs it."""
    racks = {name: cluster.send("GET", f"/api/v1/nodes/{name}").json()["metadata"]["labels"][CLIQUE] for name in RACK}
    neighbours = [name for name in RACK if racks[name] == racks[busy]]
    cluster.create(pod("work", gpus=1, nodeName=busy))
    images = [{"names": ["app:latest"], "sizeBytes": 2**34}]
    for name in neighbours:
        cluster.patch(f"/api/v1/nodes/{name}/status", {"status": {"images": images}})
    try:
        assert racks[busy] not in racks_taken(cluster, stack, f"beside-{busy}", 48)
    finally:
        for name in neighbours:
            cluster.patch(f"/api/v1/nodes/{name}/status", {"status": {"images": None}})


def test_two_jobs_that_start_together_take_a_rack_each(cluster, stack):
    run = ("--gpus", 48, "--pool", "rack", "--image", "app", "--", "torchrun")
    printed = {name: PrintedJob(stack, "--name", name, *run).objects for name in ("left", "right")}
    cluster.create(*(template_for(each["ComputeDomain"]) for each in printed.values()))
    cluster.create(*(each["Job"] for each in printed.values()))
    assert sorted(node for name in printed for node in nodes_taken(cluster, name, 12)) == RACK


def test_a_job_larger_than_a_rack_fills_one_before_the_next(cluster, stack):
    assert sorted(racks_taken(cluster, stack, "large", 80).values()) == [8, 12]


def test_doctor_names_a_node_without_nvlink_and_a_pool_in_too_many_racks(cluster, stack, monkeypatch):
    def findings():
        _, report = json_command("doctor", stack)
        found = (each for each in report["findings"] if each["id"] in ("node-nvlink-unusable", "pool-spans-racks"))
        return {each["path"]: each["message"] for each in found}

    monkeypatch.setenv("KUBECONFIG", str(cluster.kubeconfig))
    assert findings() == {}
    labels = {name: cluster.send("GET", f"/api/v1/nodes/{name}").json()["metadata"]["labels"] for name in RACK[:2]}
    try:
        cluster.patch("/api/v1/nodes/rack-0", {"metadata": {"labels": {CLIQUE: None}}})
        cluster.patch("/api/v1/nodes/rack-1", {"metadata": {"labels": {CLIQUE: "another.1"}}})
        cluster.send("DELETE", f"{SLICES}/rack-2")
        found = findings()
    finally:
        for name, were in labels.items():
            cluster.patch(f"/api/v1/nodes/{name}", {"metadata": {"labels": were}})
        cluster.create(slice_of("rack-2"))
    assert found.keys() == {"nodes.rack-0", "nodes.rack-2", "pools.rack"}
    assert f"lacks the label {CLIQUE}" in found["nodes.rack-0"]
    assert "published no ResourceSlice" in found["nodes.rack-2"]
    assert "23 nodes in 3 racks, and at most 11 in one" in found["pools.rack"]


def test_the_chart_gives_accounts_on_workers_only_the_reviewed_rights(run):
    objects = rendered(release_of(run, NAME))
    writes = {
        (account, resource)
        for account in (PLUGIN, DAEMON)
        for resource, verbs in rights_of(account, objects).items()
        if verbs - set(READ.split())
    }
    # Before accepting a new right here, see that a policy holds it to the account's own node.
    assert writes == {
        (PLUGIN, "nodes"),
        (PLUGIN, "resourceslices.resource.k8s.io"),
        (DAEMON, "pods"),
        (DAEMON, "computedomains.resource.nvidia.com"),
        (DAEMON, "computedomains/status.resource.nvidia.com"),
        (DAEMON, "computedomaincliques.resource.nvidia.com"),
    }


def test_accounts_on_workers_make_the_drivers_own_writes_and_no_others(cluster):
    def is_allowed(account, method, path, body=None):
        headers = {
            "Impersonate-User": f"system:serviceaccount:{NAME}:{account}",
            "Impersonate-Extra-authentication.kubernetes.io%2Fnode-name": "rack-0",
            "Content-Type": "application/merge-patch+json" if method == "PATCH" else "application/json",
        }
        response = cluster.send(method, path, json=body, headers=headers, params={"dryRun": "All"})
        assert response.ok or "per-node service account" in response.text, response.text
        return response.ok

    def may_label(name, key):
        node = cluster.send("GET", path := f"/api/v1/nodes/{name}").json()
        node["metadata"]["labels"][key] = "1"
        return is_allowed(PLUGIN, "PUT", path, node)

    def may_offer(*arguments):
        return is_allowed(PLUGIN, "POST", SLICES, slice_of(*arguments) | {"metadata": {"name": "new"}})

    assert may_label("rack-0", "resource.nvidia.com/computeDomain")
    assert not may_label("rack-1", "resource.nvidia.com/computeDomain")
    assert not may_label("rack-0", "gpupools/pool")
    assert may_offer("rack-0")
    assert not may_offer("rack-1")
    assert not may_offer("rack-0", "gpu.nvidia.com")
    assert is_allowed(PLUGIN, "DELETE", f"{SLICES}/rack-0")
    assert not is_allowed(PLUGIN, "DELETE", f"{SLICES}/rack-1")

    pods = f"/api/v1/namespaces/{NAME}/pods"
    on = {each["spec"]["nodeName"]: each for each in cluster.items(pods)}
    own, other = (f"{pods}/{on[node]['metadata']['name']}" for node in RACK[:2])
    label = {"metadata": {"labels": {"resource.nvidia.com/computeDomain.cliqueID": "1"}}}
    cluster.create(pod("work", nodeName="rack-0"))
    assert is_allowed(DAEMON, "PATCH", own, label)
    assert not is_allowed(DAEMON, "PATCH", other, label)
    assert not is_allowed(DAEMON, "PATCH", "/api/v1/namespaces/default/pods/work", label)
    assert not is_allowed(DAEMON, "PATCH", own, {"spec": {"activeDeadlineSeconds": 1}})
