"""What each service account's token on a worker can do, with the real charts on the real API server."""

import pytest

from gpupools import versions
from tests.cluster.control_plane import eventually
from tests.cluster.helm import chart_of, helm, ours, release_of, rendered
from tests.cluster.kubeadm_plane import Client, KubeadmPlane
from tests.cluster.staging import admission_of
from tests.cluster.worker_rights import DRIVER, OPERANDS, OPERANDS_VERSION, READ, operand_objects, rights_of
from tests.support import A100, T4
from tests.support.mocks import run_program
from tests.support.stacks import vmss

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("worker-accounts")]

STACK = vmss(
    {
        "gpu": {"vmSize": T4, "gpuStack": "operator", "mps": 2},
        "mixed": {"vmSize": A100, "gpuStack": "operator", "mig": {"1g.10gb": 2, "3g.40gb": 1}},
        "mps": {"vmSize": T4, "mps": 2},
    },
    operator={"values": {"validator": {"imagePullSecrets": ["registry"]}}},
    queues={"vision": {"gpus": {"gpu": 1}}},
)
CSI, MANAGER, NFD = "csi-azuredisk-node-sa", "cloud-node-manager", "node-feature-discovery-worker"
MIG, VALIDATOR, GFD = "nvidia-mig-manager", "nvidia-operator-validator", "nvidia-gpu-feature-discovery"
# Before accepting a new right here, see that a policy holds it to the account's own node.
FROM_CHARTS = {
    "flannel": {
        **dict.fromkeys(["namespaces", "nodes", "pods"], READ),
        "nodes/status": "patch",
        "networkpolicies.networking.k8s.io": "list watch",
        "adminnetworkpolicies.policy.networking.k8s.io": "list watch",
        "baselineadminnetworkpolicies.policy.networking.k8s.io": "list watch",
    },
    MANAGER: {"nodes": f"{READ} update patch", "nodes/status": "patch"},
    CSI: {"nodes": "get patch", "csinodes.storage.k8s.io": "get", "volumeattachments.storage.k8s.io": READ},
    NFD: {"nodefeatures.nfd.k8s-sigs.io": "create get update delete", "pods": "get"},
}
ACCOUNTS = dict.fromkeys(["flannel", MANAGER, CSI, "kube-proxy"], "kube-system")
ACCOUNTS |= dict.fromkeys([NFD, *OPERANDS], "gpu-operator")

ROLE = "node-role.kubernetes.io/control-plane"
OWN, OTHER = "/api/v1/nodes/own", "/api/v1/nodes/other"
PODS, MAPS = (f"/api/v1/namespaces/gpu-operator/{kind}" for kind in ("pods", "configmaps"))
FEATURES = "/apis/nfd.k8s-sigs.io/v1alpha1/namespaces/gpu-operator/nodefeatures"
UNINITIALIZED, NO_DISKS, GPU_TAINT = (
    {"key": key, "effect": "NoSchedule"}
    for key in (
        "node.cloudprovider.kubernetes.io/uninitialized",
        "disk.csi.azure.com/agent-not-ready",
        "nvidia.com/gpu",
    )
)
CONTAINER = {"name": "c", "image": "c"}
# What the API server adds to every pod.
TOKEN_SOURCES = [
    {"serviceAccountToken": {"path": "token"}},
    {"configMap": {"name": "kube-root-ca.crt"}},
    {"downwardAPI": {"items": [{"path": "namespace", "fieldRef": {"fieldPath": "metadata.namespace"}}]}},
]


def pod(name="new", namespace="gpu-operator", **spec):
    spec = {"nodeName": "own", "serviceAccountName": VALIDATOR, "containers": [CONTAINER], **spec}
    return {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": name, "namespace": namespace}, "spec": spec}


def labelled(labels):
    return {"metadata": {"labels": labels}}


def features(name, node, labels=None):
    metadata = {"name": name, "namespace": "gpu-operator", "labels": {"nfd.node.kubernetes.io/node-name": node}}
    body = {"apiVersion": "nfd.k8s-sigs.io/v1alpha1", "kind": "NodeFeature", "metadata": metadata}
    return body | {"spec": {"labels": labels or {}}}


@pytest.fixture(scope="module")
def run():
    return run_program(STACK)


@pytest.fixture(scope="module")
def objects(run):
    from_charts = [each for release in ours(run, "Release") for each in rendered(release)]
    return from_charts + ours(run, "ClusterRole", "ClusterRoleBinding")


@pytest.fixture(scope="module")
def plane(run, tmp_path_factory):
    with KubeadmPlane(tmp_path_factory.mktemp("k8s"), admission_of(run)) as plane:
        plane.create(*ours(run, "Namespace", "ClusterRoleBinding"))
        plane.create(*(each for each in ours(run, "ClusterRole") if "rules" in each))
        for name in ("flannel", "cloud-provider-azure", "gpu-operator"):
            deploy(plane, release_of(run, name))
        deploy(plane, release_of(run, "azuredisk-csi-driver"), rbac={"create": True})  # as gpupools 0.1.0 did
        deploy(plane, release_of(run, "azuredisk-csi-driver"))
        plane.create(*operand_objects(), *kube_proxy(), *scenery(), *ours_for_the_operator(run))
        assert plane.send("POST", FEATURES, json=features("other", "other")).ok
        for kind, path in [("Policy", "policies"), ("PolicyBinding", "policybindings")]:
            for each in ours(run, f"ValidatingAdmission{kind}"):
                made = plane.send("POST", f"/apis/admissionregistration.k8s.io/v1/validatingadmission{path}", json=each)
                assert made.ok, made.text
        yield plane


def ours_for_the_operator(run):
    return [each for each in ours(run, "ConfigMap") if each["metadata"].get("namespace") == "gpu-operator"]


def deploy(plane, release, **values):
    target = ("--kubeconfig", plane.kubeconfig, "--namespace", release["namespace"], "--no-hooks")
    done = helm("upgrade", "--install", release["name"], chart_of(release), *target, values=release["values"] | values)
    assert done.returncode == 0, done.stderr


def kube_proxy():
    """As kubeadm binds it."""
    account = {"name": "kube-proxy", "namespace": "kube-system"}
    yield {"apiVersion": "v1", "kind": "ServiceAccount", "metadata": account}
    yield {
        "apiVersion": "rbac.authorization.k8s.io/v1",
        "kind": "ClusterRoleBinding",
        "metadata": {"name": "kubeadm:node-proxier"},
        "roleRef": {"kind": "ClusterRole", "name": "system:node-proxier"},
        "subjects": [{"kind": "ServiceAccount", **account}],
    }


def scenery():
    for name in ("own", "other"):
        metadata = {"name": name, "labels": {"gpupools/pool": "gpu"}}
        spec = {"taints": [UNINITIALIZED, NO_DISKS, GPU_TAINT]}
        yield {"apiVersion": "v1", "kind": "Node", "metadata": metadata, "spec": spec}
    for kind, name in [("Secret", "theirs"), ("ConfigMap", "nvidia-mig-manager-entrypoint")]:
        yield {"apiVersion": "v1", "kind": kind, "metadata": {"name": name, "namespace": "gpu-operator"}}
    yield pod("theirs", nodeName="other", volumes=[{"name": "v", "secret": {"secretName": "theirs"}}])
    token = [{"name": "kube-api-access", "projected": {"sources": TOKEN_SOURCES}}]
    for account, namespace in ACCOUNTS.items():
        yield pod(account, namespace, serviceAccountName=account, volumes=token)


@pytest.fixture(scope="module")
def send(plane):
    """Sends a dry run with a token that the node's kubelet asked for, as it does for a pod."""
    kubelet, clients = Client(plane, pem=plane.kubelet_credential("own")), {}
    for account, namespace in ACCOUNTS.items():
        path = f"/api/v1/namespaces/{namespace}"
        uid = plane.send("GET", f"{path}/pods/{account}").json()["metadata"]["uid"]
        request = {"spec": {"boundObjectRef": {"apiVersion": "v1", "kind": "Pod", "name": account, "uid": uid}}}
        issued = kubelet.send("POST", f"{path}/serviceaccounts/{account}/token", request)
        assert issued.ok, issued.text
        clients[account] = Client(plane, token=issued.json()["status"]["token"])

    def send(account, method, path, body=None):
        return clients[account].send(method, path if method == "GET" else f"{path}?dryRun=All", body)

    eventually(lambda: not send(NFD, "DELETE", f"{FEATURES}/other").ok, "the last policy", 20)
    return send


def test_the_charts_give_accounts_on_workers_only_the_reviewed_rights(objects):
    daemons = [each["spec"]["template"]["spec"] for each in objects if each["kind"] == "DaemonSet"]
    found = {spec["serviceAccountName"]: rights_of(spec["serviceAccountName"], objects) for spec in daemons}
    assert found == {
        account: {resource: set(verbs.split()) for resource, verbs in rights.items()}
        for account, rights in FROM_CHARTS.items()
    }


def test_our_own_mps_daemon_has_no_token(run):
    spec = run.one("DaemonSet", "plugin").inputs["spec"]["template"]["spec"]
    assert (spec["containers"][-1]["name"], spec["automountServiceAccountToken"]) == ("mps-control-daemon", False)


def test_the_operands_rights_were_read_from_the_pinned_operator():
    assert versions.OPERATOR.version == OPERANDS_VERSION


def test_the_disk_controller_has_the_rights_that_its_chart_would_give(run, objects):
    vendors = rendered(release_of(run, "azuredisk-csi-driver"), rbac={"create": True})
    for account in {each["metadata"]["name"] for each in vendors if each["kind"] == "ServiceAccount"} - {CSI}:
        assert rights_of(account, objects) == rights_of(account, vendors)


def test_trimming_the_disk_drivers_roles_restarts_none_of_its_pods(plane):
    for path in ("daemonsets/csi-azuredisk-node", "deployments/csi-azuredisk-controller"):
        assert plane.send("GET", f"/apis/apps/v1/namespaces/kube-system/{path}").json()["metadata"]["generation"] == 1


def test_every_controller_needs_the_control_planes_label(objects):
    controllers = [each for each in objects if each["kind"] in ("Deployment", "StatefulSet", "Job")]
    assert len(controllers) >= 7
    for controller in controllers:
        spec = controller["spec"]["template"]["spec"]
        if ROLE not in spec.get("nodeSelector", {}):
            required = spec["affinity"]["nodeAffinity"]["requiredDuringSchedulingIgnoredDuringExecution"]
            assert required["nodeSelectorTerms"] == [{"matchExpressions": [{"key": ROLE, "operator": "Exists"}]}]


@pytest.mark.parametrize("account", ACCOUNTS)
def test_no_account_reaches_beyond_its_node(send, account):
    secret = [{"name": "v", "secret": {"secretName": "theirs"}}]
    requests = [
        ("GET", "/api/v1/namespaces/gpu-operator/secrets/theirs"),
        ("GET", "/api/v1/secrets"),
        ("POST", PODS, pod(serviceAccountName=account, volumes=secret)),
        ("PATCH", f"{PODS}/theirs", {"spec": {"containers": [CONTAINER | {"image": "another"}]}}),
        ("DELETE", f"{PODS}/theirs"),
        ("PATCH", f"{MAPS}/nvidia-mig-manager-entrypoint", {"data": {"entrypoint.sh": "true"}}),
        ("PATCH", f"{MAPS}/gpupools-mig-layouts", {"data": {"config.yaml": ""}}),
        ("PATCH", f"{MAPS}/gpupools-device-plugin", {"data": {"default": ""}}),
        ("POST", FEATURES, features("for-own", "other")),
        ("DELETE", f"{FEATURES}/other"),
        ("PATCH", OTHER, {"spec": {"unschedulable": True}}),
        ("PATCH", OWN, {"spec": {"taints": [UNINITIALIZED, NO_DISKS]}}),
        ("DELETE", OWN),
    ]
    owner = {"apiVersion": "v1", "kind": "Node", "name": "gone", "uid": "1"}
    for part in ("", "/status"):
        requests += [
            ("PATCH", OTHER + part, labelled({"nvidia.com/mig.config": "all-1g.10gb"})),
            ("PATCH", OTHER + part, labelled({"topology.kubernetes.io/zone": "1"})),
            ("PATCH", OWN + part, labelled({ROLE: ""})),
            ("PATCH", OWN + part, labelled({"node-restriction.kubernetes.io/trusted": "true"})),
            ("PATCH", OWN + part, labelled({"gpupools/pool": "another"})),
            ("PATCH", OWN + part, labelled({"gpupools/pool": None})),
            ("PATCH", OWN + part, {"metadata": {"ownerReferences": [owner]}}),
        ]
    assert [request for request in requests if send(account, *request).status_code != 403] == []


FROM_SECRET = {"name": "A", "valueFrom": {"secretKeyRef": {"name": "theirs", "key": "a"}}}


@pytest.mark.parametrize(
    ("spec", "reason"),
    [
        ({"nodeName": "other"}, "only on its own node"),
        ({"nodeName": None}, "only on its own node"),
        ({"serviceAccountName": "gpu-operator"}, "under its own name"),
        ({"volumes": [{"name": "v", "persistentVolumeClaim": {"claimName": "a"}}]}, "a volume"),
        ({"volumes": [{"name": "v", "projected": {"sources": [{"secret": {"name": "theirs"}}]}}]}, "a volume"),
        ({"containers": [CONTAINER | {"envFrom": [{"secretRef": {"name": "theirs"}}]}]}, "a Secret"),
        ({"initContainers": [{"name": "i", "image": "i", "env": [FROM_SECRET]}]}, "a Secret"),
        ({"imagePullSecrets": [{"name": "theirs"}]}, "pull secrets"),
    ],
)
def test_the_validator_starts_only_plain_pods(send, spec, reason):
    assert reason in send(VALIDATOR, "POST", PODS, pod(**spec)).json()["message"]


@pytest.mark.parametrize(
    ("body", "reason"),
    [(features("own", "own", {"gpupools/pool": "a"}), "places pods"), (features("future", "own"), "its own node")],
)
def test_feature_discovery_describes_only_its_own_hardware(send, body, reason):
    assert reason in send(NFD, "POST", FEATURES, body).json()["message"]


CLOUD_LABELS = [
    *("topology.kubernetes.io/zone", "topology.kubernetes.io/region", "node.kubernetes.io/instance-type"),
    *("failure-domain.beta.kubernetes.io/zone", "beta.kubernetes.io/instance-type"),
    *("topology.kubernetes.azure.com/sub-fault-domain", "topology.kubernetes.azure.com/interconnect-group"),
]
INITIALIZED = {"providerID": "azure:///vm", "taints": [NO_DISKS, GPU_TAINT]}
NETWORK_IS_UP = {"status": {"conditions": [{"type": "NetworkUnavailable", "status": "False"}]}}
VALIDATION = {
    "tolerations": [{"operator": "Exists"}],
    "initContainers": [{"name": "i", "image": "i", "env": [{"name": "NVIDIA_VISIBLE_DEVICES", "value": "all"}]}],
    "containers": [CONTAINER | {"securityContext": {"privileged": True}}],
    "volumes": [{"name": "kube-api-access", "projected": {"sources": TOKEN_SOURCES}}],
    "imagePullSecrets": [{"name": "registry"}],
}
POLICY = {"apiVersion": "nvidia.com/v1", "kind": "ClusterPolicy", "name": "cluster-policy", "uid": "1"}
OF_THE_POLICY = {"ownerReferences": [POLICY | {"controller": True, "blockOwnerDeletion": True}]}
# The writes in each program's source, at the pinned versions (cloud-node-manager's at v1.36.5).
WORK = [
    (MANAGER, "PATCH", OWN, labelled(dict.fromkeys(CLOUD_LABELS, "1")) | {"spec": INITIALIZED}),
    (MANAGER, "PATCH", f"{OWN}/status", {"status": {"addresses": [{"type": "InternalIP", "address": "10.0.0.9"}]}}),
    ("flannel", "PATCH", f"{OWN}/status", {"metadata": {"annotations": {"flannel.alpha.coreos.com/public-ip": "1"}}}),
    ("flannel", "PATCH", f"{OWN}/status", NETWORK_IS_UP),
    (CSI, "PATCH", OWN, {"spec": {"taints": [UNINITIALIZED, GPU_TAINT]}}),
    (CSI, "GET", "/apis/storage.k8s.io/v1/volumeattachments"),
    ("kube-proxy", "GET", "/api/v1/services"),
    (DRIVER, "PATCH", OWN, labelled({"nvidia.com/gpu.deploy.device-plugin": "paused-for-driver-upgrade"})),
    (DRIVER, "PATCH", OWN, {"spec": {"unschedulable": True}}),
    (
        DRIVER,
        "POST",
        f"{PODS}/{GFD}/eviction",
        {"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": GFD}},
    ),
    (MIG, "PATCH", OWN, labelled({"nvidia.com/mig.config.state": "pending"})),
    (MIG, "POST", MAPS, {"metadata": {"name": "own-mig-config"}}),
    (MIG, "DELETE", f"{PODS}/{VALIDATOR}"),
    (VALIDATOR, "POST", PODS, pod(**VALIDATION) | {"metadata": {"generateName": "cuda-", **OF_THE_POLICY}}),
    (VALIDATOR, "DELETE", f"{PODS}/{VALIDATOR}"),
    (NFD, "POST", FEATURES, features("own", "own", {"feature.node.kubernetes.io/pci-10de.present": "true"})),
    (GFD, "POST", FEATURES, features("nvidia-features-for-own", "own", {"nvidia.com/gpu.count": "1"})),
]


@pytest.mark.parametrize("work", WORK, ids=lambda work: f"{work[0]}-{work[1]}")
def test_each_account_can_do_its_work(send, work):
    answer = send(*work)
    assert answer.ok, answer.text


@pytest.mark.parametrize(
    ("account", "path", "body"),
    [
        (MIG, MAPS, {"metadata": {"name": "own-mig-config"}, "data": {"config.yaml": "version: v1"}}),
        (NFD, FEATURES, features("own", "own", {"feature.node.kubernetes.io/pci-10de.present": "true"})),
        (GFD, FEATURES, features("nvidia-features-for-own", "own", {"nvidia.com/gpu.count": "1"})),
    ],
    ids=[MIG, NFD, GFD],
)
def test_a_restarted_pod_replaces_what_it_wrote_before(plane, send, account, path, body):
    stored = plane.send("POST", path, json=body).json()
    path = f"{path}/{stored['metadata']['name']}"
    stored["metadata"]["ownerReferences"] = [{"apiVersion": "v1", "kind": "Pod", "name": account, "uid": "2"}]
    answer = send(account, "PUT", path, stored)
    plane.send("DELETE", path)
    assert answer.ok, answer.text


def test_the_node_manager_initializes_a_node_that_is_not_ready_by_replacing_it(plane, send):
    not_ready = {"key": "node.kubernetes.io/not-ready", "effect": "NoExecute", "timeAdded": "2026-01-01T00:00:00Z"}
    taints = [UNINITIALIZED, NO_DISKS, GPU_TAINT]
    plane.patch(OWN, {"spec": {"taints": [*taints, not_ready]}})
    node = plane.send("GET", OWN).json()
    node["metadata"]["labels"] |= dict.fromkeys(CLOUD_LABELS, "1")
    node["spec"] |= INITIALIZED | {"taints": [NO_DISKS, GPU_TAINT, not_ready]}
    answer = send(MANAGER, "PUT", OWN, node)
    plane.patch(OWN, {"spec": {"taints": taints}})
    assert answer.ok, answer.text


def test_a_token_that_names_no_node_changes_none(plane, send):
    issued = plane.send("POST", f"/api/v1/namespaces/kube-system/serviceaccounts/{MANAGER}/token", json={"spec": {}})
    answer = Client(plane, token=issued.json()["status"]["token"]).send("PATCH", OWN, {"spec": INITIALIZED})
    assert "only its own node" in answer.json()["message"]
