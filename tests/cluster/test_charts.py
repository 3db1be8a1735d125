"""Each pinned chart with our values, rendered and then installed on the real control plane."""

import copy

import pytest
import yaml

from tests.cluster.control_plane import eventually
from tests.cluster.helm import chart_of, helm, spoiled
from tests.cluster.staging import manifests_of, nodes_of, owner, pod
from tests.support import CPU, SKIP_DRIVER_POOL, T4
from tests.support.mocks import revealed, run_program
from tests.support.stacks import config, vmss

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("control-plane")]

POOLS = {"gpuskipdri": SKIP_DRIVER_POOL, "spot": {"vmSize": T4, "spot": True, "taints": ["a=b:NoExecute"]}}
VALUES = {"driver": {"upgradePolicy": {"maxUnavailable": "50%"}, "startupProbe": {"periodSeconds": 20}}}
QUEUES = {"vision": {"gpus": {"gpuskipdri": 1, "spot": 1}}}
STACKS = {
    "aks": config(POOLS, system={"dedicated": True}, queues=QUEUES),
    "vmss": vmss({**POOLS, "cpu": {"vmSize": CPU, "minCount": 1, "maxCount": 2, "priority": 1}}, queues=QUEUES),
}
GPU_PODS = {
    "bare": {},
    "job": {"batch.kubernetes.io/job-name": "a"},
    "pytorch-job": {"training.kubeflow.org/job-name": "a"},
    "deployment": {"pod-template-hash": "a"},
    "stateful-or-daemon-set": {"controller-revision-hash": "a"},
    "volunteer": {"gpupools/evictable": "true"},
}
EVERYWHERE, SYSTEM = ["cpu-0", "gpuskipdri-0", "spot-0", "system-0"], ["system-0"]
NFD = "gpu-operator-node-feature-discovery"
OPERATOR = {
    **dict.fromkeys(["gpu-operator", "gpu-operator-upgrade-crd", "gpu-operator-cleanup-gpucluster"], SYSTEM),
    **dict.fromkeys([f"{NFD}-master", f"{NFD}-gc", f"{NFD}-prune"], SYSTEM),
    f"{NFD}-worker": ["gpuskipdri-0"],
}
CASES = [
    ("aks", "gpu-operator", OPERATOR),
    ("vmss", "gpu-operator", OPERATOR),
    ("aks", "kueue", {"kueue-controller-manager": SYSTEM}),
    ("vmss", "kueue", {"kueue-controller-manager": SYSTEM}),
    ("vmss", "flannel", {"kube-flannel-ds": EVERYWHERE}),
    ("vmss", "cloud-provider-azure", {"cloud-controller-manager": SYSTEM, "cloud-node-manager": EVERYWHERE}),
    ("vmss", "azuredisk-csi-driver", {"csi-azuredisk-controller": SYSTEM, "csi-azuredisk-node": EVERYWHERE}),
    ("vmss", "cluster-autoscaler", {"cluster-autoscaler-azure-cluster-autoscaler": SYSTEM}),
]


@pytest.mark.parametrize(("kind", "name", "expected"), CASES, ids=[f"{kind}-{name}" for kind, name, _ in CASES])
def test_chart(empty_cluster, kind, name, expected):
    run = run_program(STACKS[kind])
    (release,) = [revealed(each.inputs) for each in run.all("Release") if each.inputs["name"] == name]
    chart, values = chart_of(release), release["values"]

    def rendered(values):
        return helm("template", name, chart, "--kube-version", "1.36.0", values=values)

    # Helm accepts a misspelt key in silence, so every value but our mark has to change what is rendered.
    clean = rendered(values)
    assert clean.returncode == 0, clean.stderr
    unread = {key for key, other in spoiled(values | {"misspelt": 1}) if rendered(other).stdout == clean.stdout}
    assert unread == {"misspelt", "gpupoolsOwner"}

    cluster = empty_cluster()
    cluster.add_nodes(nodes_of(run))
    cluster.create(*(each for each in manifests_of(run) if each["kind"] == "Namespace"))
    target = ("--kubeconfig", cluster.kubeconfig, "--namespace", release["namespace"])
    installed = helm("install", name, chart, *target, values=values)
    assert installed.returncode == 0, installed.stderr
    try:
        hooks = [each for each in yaml.safe_load_all(helm("get", "hooks", name, *target).stdout) if each]
        cluster.create(*(each for each in hooks if each["kind"] == "Job"))
        assert cluster.placement() == expected
        if name == "gpu-operator":
            check_drivers(cluster, kind)
            check_driver_upgrades(cluster, kind)
        if name == "kueue":
            check_outage(cluster, run)
        if name == "cluster-autoscaler":
            check_reads_priorities(cluster, run)
    finally:
        helm("uninstall", name, *target, "--no-hooks")


def check_reads_priorities(cluster, run):
    """The autoscaler lists and watches the ConfigMaps of the namespace in its flag."""
    namespace = run.one("ConfigMap", "priorities").inputs["metadata"]["namespace"]
    (deployment,) = cluster.items(f"/apis/apps/v1/namespaces/{namespace}/deployments")
    spec = deployment["spec"]["template"]["spec"]
    assert f"--namespace={namespace}" in spec["containers"][0]["command"]
    for verb in ("list", "watch"):
        asked = {
            "user": f"system:serviceaccount:{namespace}:{spec['serviceAccountName']}",
            "resourceAttributes": {"namespace": namespace, "resource": "configmaps", "verb": verb},
        }
        review = cluster.send("POST", "/apis/authorization.k8s.io/v1/subjectaccessreviews", json={"spec": asked})
        assert review.json()["status"]["allowed"], verb


def check_outage(cluster, run):
    """No container runs here, so Kueue is down."""

    def refusal(manifest, namespace):
        placed = manifest | {"metadata": {"name": "work", "namespace": namespace}}
        response = cluster.try_create(placed, dryRun="All")
        return None if response.ok else response.text

    for each in (*run.all("MutatingWebhookConfigurationPatch"), *run.all("ValidatingWebhookConfigurationPatch")):
        cluster.apply(revealed(each.inputs))
    job = owner("Job", pod("work", 1))
    assert "failed calling webhook" in eventually(lambda: refusal(job, "vision"), "Kueue's webhooks")
    for namespace in ("default", "gpu-operator", "kueue-system"):
        assert refusal(job, namespace) is None
    for other in (pod("work"), owner("Job", pod("work")), owner("Deployment", pod("work", 1))):
        eventually(lambda other=other: refusal(other, "vision") is None, "the narrowed webhooks")


def check_drivers(cluster, kind):
    settings = copy.deepcopy(STACKS[kind])
    settings["gpupools:cluster"] |= {"gpuStack": "operator", "operator": {"values": VALUES}}
    settings["gpupools:pools"]["v100"] = {"vmSize": "ND40rs_v2"}
    for driver in run_program(settings).all("NVIDIADriver"):
        response = cluster.try_create(revealed(driver.inputs), dryRun="All")
        assert response.ok, response.text
    misspelt = revealed(driver.inputs) | {"spec": {**revealed(driver.inputs)["spec"], "toleration": []}}
    assert not cluster.try_create(misspelt, dryRun="All").ok


def check_driver_upgrades(cluster, kind):
    """The policy as the server stores it: in the ClusterPolicy for operators before v26.7, and in each driver since."""
    (driver, *_) = run_program(STACKS[kind]).all("NVIDIADriver")
    (cluster_policy,) = cluster.items("/apis/nvidia.com/v1/clusterpolicies")
    stored = cluster.try_create(revealed(driver.inputs), dryRun="All").json()
    for name, labels in GPU_PODS.items():
        cluster.create(pod(name, 1) | {"metadata": {"name": name, "labels": labels}})
    for policy in (cluster_policy["spec"]["driver"]["upgradePolicy"], stored["spec"]["upgradePolicy"]):
        assert (policy["autoUpgrade"], policy["maxParallelUpgrades"]) == (True, 1)
        assert policy["podDeletion"] == {"force": True, "deleteEmptyDir": True, "timeoutSeconds": 30 * 24 * 3600}
        assert policy["waitForCompletion"]["timeoutSeconds"] == 0
        selector = {"labelSelector": policy["waitForCompletion"]["podSelector"]}
        awaited = cluster.send("GET", "/api/v1/namespaces/default/pods", params=selector).json()["items"]
        assert [each["metadata"]["name"] for each in awaited] == ["bare", "job", "pytorch-job"]
