"""A cluster of guests, booted from what the program sends to Azure."""

import datetime
import json
from contextlib import ExitStack
from functools import cache
from unittest import mock

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from gpupools import versions
from tests.boot.guest import Guest, shelf
from tests.cluster.control_plane import eventually
from tests.support import CONTAINER, SUBSCRIPTION
from tests.support.mocks import Azure, revealed, run_program
from tests.support.nodes import cloud_config, extension_script
from tests.support.stacks import vmss

_CONTROL_PLANE = "10.0.255.244"
_PEM = serialization.Encoding.PEM
_UNINITIALIZED = "node.cloudprovider.kubernetes.io/uninitialized"


@cache  # as the state keeps it from one update to the next
def _key(_name):
    return rsa.generate_private_key(65537, 3072)


@cache
def _authority(name, subject):
    key, now = _key(name), datetime.datetime.now(datetime.UTC)
    who, day = x509.Name.from_rfc4514_string(f"CN={subject}"), datetime.timedelta(days=1)
    builder = x509.CertificateBuilder(who, who, key.public_key(), 1, now - day, now + 3650 * day)
    builder = builder.add_extension(x509.BasicConstraints(ca=True, path_length=None), True)
    return builder.sign(key, hashes.SHA256()).public_bytes(_PEM).decode()


class _WithRealKeys(Azure):
    """And with no load balancer, so the API's address is its VM's."""

    def new_resource(self, args):
        identifier, outputs = super().new_resource(args)
        match args.typ.rpartition(":")[2]:
            case "PrivateKey":
                key, plain = _key(args.name), serialization.NoEncryption()
                private = key.private_bytes(_PEM, serialization.PrivateFormat.TraditionalOpenSSL, plain)
                public = key.public_key().public_bytes(_PEM, serialization.PublicFormat.SubjectPublicKeyInfo)
                outputs |= {"privateKeyPem": private.decode(), "publicKeyPem": public.decode()}
            case "SelfSignedCert":
                outputs["certPem"] = _authority(args.name, args.inputs["subject"]["commonName"])
            case "PublicIPAddress":
                outputs["ipAddress"] = _CONTROL_PLANE
        return identifier, outputs


def program(pools, release):
    """The guests run older minors than gpupools supports, since conda-forge has no newer."""
    settings = vmss(pools, kubernetesVersion=release.rpartition(".")[0], backup={"containerId": CONTAINER})
    with mock.patch.dict(versions.SELF_MANAGED, {versions.minor(release): min(versions.SELF_MANAGED.values())}):
        return run_program(settings, mocks=_WithRealKeys())


class Cluster(ExitStack):
    """One control-plane VM, and one worker for each pool."""

    def __init__(self, folder, pools, releases):
        super().__init__()
        self._shelf, self._run = shelf(releases), program(pools, releases[0])
        self._scale_sets = {pool: self._run.pool(pool) for pool in pools}
        self.control_plane = self.enter_context(Guest(folder, "control-plane-0", _CONTROL_PLANE))
        self.workers = {
            pool: self.enter_context(Guest(folder, f"{each.inputs['vmScaleSetName']}000000", f"10.0.0.{4 + index}"))
            for index, (pool, each) in enumerate(self._scale_sets.items())
        }

    def boot(self):
        first, workers = self.control_plane, self.workers
        azure = {
            "client_id": "identity-client",
            "group_id": f"{SUBSCRIPTION}/resourceGroups/{self._run.one('ResourceGroup').inputs['resourceGroupName']}",
            "scale_sets": {each.inputs["vmScaleSetName"]: each.inputs["tags"] for each in self._scale_sets.values()},
            "nodes": [guest.name for guest in workers.values()],
        }
        first.power_on(self._shelf, cloud_config(self._run.one("VirtualMachine")), azure, serves=workers.values())
        for pool, guest in workers.items():  # early, so that they install while the control plane starts
            guest.power_on(self._shelf, cloud_config(self._scale_sets[pool]), azure, joins=first)
        self.run_control_plane_extension(self._run)
        self.apply(*(revealed(each.inputs) for each in self._run.resources if _is_for_joining(each)))
        joining = []
        for pool, guest in workers.items():
            guest.run(f"date --set @{first.run('date +%s')}")  # each guest's clock runs at its own pace
            joining.append(guest.start_extension(extension_script(self._scale_sets[pool])))
        for output in joining:
            output()
        for guest in workers.values():
            self.kubectl(f"wait node/{guest.name} --for=create --timeout=1m")
        self.kubectl(f"taint nodes --all {_UNINITIALIZED}-")  # as the cloud provider would
        self.kubectl("wait nodes --all --for=condition=Ready --timeout=3m")
        eventually(lambda: "not-ready" not in self.kubectl("get nodes -o jsonpath={..taints}"), "its taint to go", 600)

    def run_control_plane_extension(self, run):
        self.control_plane.start_extension(extension_script(run.one("VirtualMachineExtension")))()

    def kubectl(self, arguments, text=""):
        return self.control_plane.run(f"kubectl --kubeconfig /etc/kubernetes/admin.conf {arguments}", text)

    def get(self, what):
        return json.loads(self.kubectl(f"get {what} -o json"))

    def apply(self, *objects):
        self.kubectl("apply -f -", json.dumps({"apiVersion": "v1", "kind": "List", "items": objects}))

    def start_pod(self, name, script, **spec):
        image = self.control_plane.run("grep -o 'registry.k8s.io/pause:[0-9.]*' /etc/containerd/config.toml")
        containers = [{"name": name, "image": image, "command": ["sh", "-ec", script]}]
        spec |= {"containers": containers, "restartPolicy": "Never"}
        self.apply({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": name}, "spec": spec})


def _is_for_joining(resource):
    """Charts and workloads are left out, since the guests do not have their images."""
    return resource.type.startswith(
        ("kubernetes:rbac", "kubernetes:admissionregistration", "kubernetes:core/v1:Secret")
    )
