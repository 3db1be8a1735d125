"""Real etcd, kube-apiserver, kube-scheduler and kube-controller-manager on loopback. Imports no product code."""

import contextlib
import secrets
import shutil
import socket
import subprocess
import time

import requests
import yaml
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from tests.support.tools import conda_tool

AKS_ADMISSION = "NodeRestriction,ExtendedResourceToleration"

_CONTROLLERS = "daemonset,job,deployment,replicaset"
_NEVER_CLEARED = ("Namespace", "ServiceAccount", "ClusterRole", "ClusterRoleBinding")
_CLUSTER_WIDE = {
    "Node",
    "Namespace",
    "StorageClass",
    "DeviceClass",
    "ResourceSlice",
    "ClusterRole",
    "ClusterRoleBinding",
    "NVIDIADriver",
    "ResourceFlavor",
    "ClusterQueue",
    "WorkloadPriorityClass",
    "MutatingWebhookConfiguration",
    "ValidatingWebhookConfiguration",
    "ValidatingAdmissionPolicy",
    "ValidatingAdmissionPolicyBinding",
    "CustomResourceDefinition",
}
_APPLY = "application/apply-patch+yaml"
_UNLIMITED = ("--kube-api-qps=5000", "--kube-api-burst=5000")


def free_port(host="127.0.0.1"):
    with socket.socket() as listener:
        listener.bind((host, 0))
        return listener.getsockname()[1]


def eventually(look, what, seconds=90):
    deadline = time.monotonic() + seconds
    while not (found := look()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.1)
    return found


class ControlPlane(contextlib.ExitStack):
    def __init__(self, folder, admission=AKS_ADMISSION, address=None, schedules=True):
        super().__init__()
        self.folder, self.admission, self.kubeconfig = folder, admission, folder / "kubeconfig"
        self.host, self.port = address or ("127.0.0.1", free_port())
        self.token, self.schedules, self.flags = secrets.token_hex(), schedules, []
        self._processes = {}
        self.server = f"https://{self.host}:{self.port}"
        self.http = requests.Session()
        self.http.trust_env, self.http.verify = False, str(folder / "apiserver.crt")
        self.http.headers["Authorization"] = f"Bearer {self.token}"

    def __enter__(self):
        try:
            self._start_api_server()
            if self.schedules:
                self.start_controllers()
        except BaseException:
            self.close()
            raise
        return self

    def start_controllers(self, *more):
        self._start_client("kube-scheduler")
        self._start_client("kube-controller-manager", f"--controllers={','.join([_CONTROLLERS, *more])}")

    def restart_scheduler(self):
        self._processes["kube-scheduler"].kill()
        self._start_client("kube-scheduler")

    def _start_client(self, name, *flags):
        shared = (f"--kubeconfig={self.kubeconfig}", "--leader-elect=false", "--secure-port=0", *_UNLIMITED)
        self._start(name, *shared, *flags)

    def _start(self, name, *flags):
        log = self.enter_context((self.folder / f"{name}.log").open("w"))
        process = self.enter_context(subprocess.Popen([conda_tool(name), *flags], stdout=log, stderr=log, env={}))
        self.callback(process.kill)
        self._processes[name] = process

    def _start_api_server(self):
        folder, (etcd, peer) = self.folder, (f"http://{self.host}:{free_port(self.host)}" for _ in range(2))
        self.etcd = etcd
        formats = serialization.Encoding.PEM, serialization.PrivateFormat.TraditionalOpenSSL
        key = rsa.generate_private_key(65537, 2048).private_bytes(*formats, serialization.NoEncryption())
        (folder / "sa.key").write_bytes(key)
        (folder / "tokens").write_text(f"{self.token},admin,1,system:masters\n{self.token}-nobody,nobody,2\n")
        self.write_kubeconfig(self.kubeconfig)
        shutil.rmtree(folder / "etcd", ignore_errors=True)  # so that a second start is a new cluster
        self._start(
            "etcd",
            *(f"--data-dir={folder}/etcd", f"--listen-client-urls={etcd}", f"--advertise-client-urls={etcd}"),
            *(
                f"--listen-peer-urls={peer}",
                f"--initial-advertise-peer-urls={peer}",
                f"--initial-cluster=default={peer}",
            ),
            "--unsafe-no-fsync",
        )
        self._start(
            "kube-apiserver",
            *(f"--etcd-servers={etcd}", f"--cert-dir={folder}", f"--token-auth-file={folder}/tokens"),
            *(f"--bind-address={self.host}", f"--advertise-address={self.host}", f"--secure-port={self.port}"),
            *(f"--service-account-key-file={folder}/sa.key", f"--service-account-signing-key-file={folder}/sa.key"),
            *("--service-account-issuer=https://127.0.0.1", "--service-cluster-ip-range=10.96.0.0/16"),
            *("--endpoint-reconciler-type=none", "--authorization-mode=RBAC", "--allow-privileged"),
            *(f"--enable-admission-plugins={self.admission}", "--enable-priority-and-fairness=false"),
            "--disable-admission-plugins=TaintNodesByCondition,ServiceAccount",
            *self.flags,
        )
        eventually(self._is_ready, f"the API server; see {folder}")

    def write_kubeconfig(self, path, server=None, token=None):
        cluster = {"server": server or self.server, "certificate-authority": self.http.verify}
        config = {"apiVersion": "v1", "kind": "Config", "current-context": "test"}
        config |= {"clusters": [{"name": "test", "cluster": cluster}]}
        config |= {"users": [{"name": "test", "user": {"token": token or self.token}}]}
        config |= {"contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}]}
        path.write_text(yaml.safe_dump(config))

    def _runs(self, name):
        return name in self._processes and self._processes[name].poll() is None

    def _is_ready(self):
        for name in ("etcd", "kube-apiserver"):
            assert self._runs(name), (self.folder / f"{name}.log").read_text()[-600:]
        with contextlib.suppress(OSError):
            return self.http.get(f"{self.server}/readyz").ok and self.send("GET", "/api/v1/namespaces/default").ok

    def send(self, method, path, **options):
        return self.http.request(method, self.server + path, timeout=120, **options)

    @staticmethod
    def path_of(manifest):
        version, kind = manifest["apiVersion"], manifest["kind"]
        scope = "" if kind in _CLUSTER_WIDE else f"/namespaces/{manifest['metadata'].get('namespace', 'default')}"
        plural = {"s": f"{kind}es", "y": f"{kind[:-1]}ies"}.get(kind[-1], f"{kind}s").lower()
        return f"/{'apis' if '/' in version else 'api'}/{version}{scope}/{plural}"

    def try_create(self, manifest, **query):
        return self.send("POST", self.path_of(manifest), json=manifest, params={"fieldValidation": "Strict", **query})

    def create(self, *manifests):
        for manifest in manifests:
            response = self.try_create(manifest)
            assert response.ok or (response.status_code == 409 and manifest["kind"] in _NEVER_CLEARED), response.text

    def patch(self, path, change):
        response = self.send("PATCH", path, json=change, headers={"Content-Type": "application/merge-patch+json"})
        assert response.ok, response.text

    def apply(self, manifest):
        """Sets these fields of an object, as Pulumi does for a patch."""
        path, headers = f"{self.path_of(manifest)}/{manifest['metadata']['name']}", {"Content-Type": _APPLY}
        response = self.send("PATCH", path, json=manifest, headers=headers, params={"fieldManager": "pulumi"})
        assert response.ok, response.text

    def items(self, path, **query):
        return self.send("GET", path, params=query).json()["items"]

    def pods(self, **query):
        return self.items("/api/v1/pods", **query)

    def add_nodes(self, nodes):
        """Returns once the scheduler has seen them all: it learns of nodes in order, and a last one takes a pod."""
        name = f"canary-{secrets.token_hex(4)}"
        metadata = {"name": name, "labels": {"canary": name}}
        taint = {"key": "canary", "effect": "NoSchedule"}
        canary = {"apiVersion": "v1", "kind": "Node", "metadata": metadata, "spec": {"taints": [taint]}}
        self.create(*nodes, canary | {"status": {"capacity": {"pods": "99"}}})
        spec = {"nodeSelector": {"canary": name}, "tolerations": [taint], "containers": [{"name": "c", "image": "c"}]}
        self.create({"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": spec})
        path = f"/api/v1/namespaces/default/pods/{name}"
        eventually(lambda: self.send("GET", path).json()["spec"].get("nodeName"), "the scheduler")
        self.send("DELETE", path, params={"gracePeriodSeconds": 0})
        self.send("DELETE", f"/api/v1/nodes/{name}")

    def settled_pods(self):
        """Every pod, once the controllers have made them all and the scheduler has ruled on each."""

        def settled():
            wanted = len([pod for pod in self.pods() if not pod["metadata"].get("ownerReferences")])
            for daemon_set in self.items("/apis/apps/v1/daemonsets"):
                if not daemon_set["status"].get("observedGeneration"):
                    return None
                wanted += daemon_set["status"]["desiredNumberScheduled"]
            wanted += sum(each["spec"]["replicas"] for each in self.items("/apis/apps/v1/deployments"))
            wanted += sum(each["spec"]["parallelism"] for each in self.items("/apis/batch/v1/jobs"))
            pods = self.pods()
            ruled = all(pod["spec"].get("nodeName") or pod["status"].get("conditions") for pod in pods)
            return [pods] if ruled and len(pods) == wanted else None

        return eventually(settled, "every pod's verdict")[0]

    def placement(self):
        """By each pod's owner, or its own name: the nodes, with None for a pod that stays Pending."""
        placed = {}
        for pod in self.settled_pods():
            (owner,) = pod["metadata"].get("ownerReferences") or [pod["metadata"]]
            name = owner["name"].rpartition("-")[0] if owner.get("kind") == "ReplicaSet" else owner["name"]
            placed.setdefault(name, []).append(pod["spec"].get("nodeName"))
        return {name: sorted(nodes, key=str) for name, nodes in placed.items()}

    def clear(self):
        now = {"gracePeriodSeconds": 0, "propagationPolicy": "Background"}
        owners = [("apis/apps/v1", kind) for kind in ("deployments", "replicasets", "daemonsets")]
        core = [("api/v1", kind) for kind in ("pods", "configmaps", "secrets", "services", "events")]

        def is_clear():
            for group, kind in [*owners, ("apis/batch/v1", "jobs"), ("apis/policy/v1", "poddisruptionbudgets"), *core]:
                for namespace in {each["metadata"]["namespace"] for each in self.items(f"/{group}/{kind}")}:
                    self.send("DELETE", f"/{group}/namespaces/{namespace}/{kind}", params=now)
            if self._runs("kube-controller-manager"):
                time.sleep(0.2)  # it may be in the middle of making one more
            return not self.pods()

        self.send("DELETE", "/apis/storage.k8s.io/v1/storageclasses")
        eventually(is_clear, "an empty cluster")
        self.send("DELETE", "/api/v1/nodes")
