"""One edit for every setting, and the stack that it is made on. Imports no product code."""

import copy
from dataclasses import dataclass, field

from tests.support import A10, A100, CPU, EXISTING, GROUP, PLACEMENT, REGISTRY, RESERVATION, SUBNET, T4
from tests.support.stacks import config, vmss


@dataclass(frozen=True)
class Edit:
    path: str  # under cluster, or under the pool "gpu"
    value: object
    given: dict = field(default_factory=dict)  # what the stack needs beforehand
    only: str = ""  # a kind of cluster

    def stacks(self, base):
        before = copy.deepcopy(base)
        for path, value in self.given.items():
            put(before, path, value)
        after = copy.deepcopy(before)
        put(after, self.path, self.value)
        return before, after


def put(settings, path, value):
    section, *keys = path.split(".")
    home = {"cluster": ["gpupools:cluster"], "pool": ["gpupools:pools", "gpu"], "location": ["azure-native:location"]}
    *parents, last = home[section] + keys
    for key in parents:
        settings = settings.setdefault(key, {})
    settings[last] = copy.deepcopy(value)


_POOLS = {"cpu": {"vmSize": CPU}, "gpu": {"vmSize": A100}, "other": {"vmSize": T4, "gpuStack": "device-plugin"}}
BASES = {"aks": config(_POOLS), "vmss": vmss(_POOLS)}

_OPERATOR = {"pool.gpuStack": "operator"}
_AUTOSCALED = {"pool.minCount": 1, "pool.maxCount": 3}
_OWN_SUBNET = {"cluster.network.subnetId": SUBNET}
_WINDOW = {"cluster.maintenanceWindow.day": "Monday"}

EDITS = [
    Edit("location", "westus3"),
    Edit("cluster.name", "renamed"),
    Edit("cluster.kubernetesVersion", "1.36", {"cluster.kubernetesVersion": "1.35"}),
    Edit("cluster.gpuStack", "operator"),
    Edit("cluster.system.vmSize", CPU),
    Edit("cluster.system.count", 3),
    Edit("cluster.system.zones", ["1"]),
    Edit("cluster.system.dedicated", True, only="aks"),
    Edit("cluster.network.vnetCidr", "10.8.0.0/16"),
    Edit("cluster.network.subnetCidr", "10.0.32.0/20"),
    Edit("cluster.network.podCidr", "10.240.0.0/16"),
    Edit("cluster.network.serviceCidr", "10.100.0.0/16"),
    Edit("cluster.network.outboundType", "userAssignedNATGateway", only="aks"),
    Edit("cluster.network.subnetId", SUBNET),
    Edit("cluster.access.authorizedIpRanges", ["198.51.100.0/24"]),
    Edit("cluster.access.private", True, only="aks"),
    Edit("cluster.access", {"private": True}, only="vmss"),
    Edit("cluster.access.adminGroups", [GROUP], only="aks"),
    Edit("cluster.existing", EXISTING, {"cluster.installGpuSoftware": True}, only="aks"),
    Edit("cluster.installGpuSoftware", False),
    Edit("cluster.protect", False),
    Edit("cluster.smokeTest", False),
    Edit("cluster.operator.version", "v26.7.1", _OPERATOR),
    Edit("cluster.operator.values", {"dcgmExporter": {"enabled": False}}, _OPERATOR),
    Edit("cluster.sendSkipDriverTag", True, _OPERATOR, only="aks"),
    Edit("cluster.tags", {"team": "ml"}),
    Edit("cluster.tier", "Premium", only="aks"),
    Edit("cluster.nodeOsUpgradeChannel", "SecurityPatch", only="aks"),
    Edit("cluster.maintenanceWindow.day", "Friday", only="aks"),
    Edit("cluster.maintenanceWindow.start", "03:30", _WINDOW, only="aks"),
    Edit("cluster.maintenanceWindow.hours", 8, _WINDOW, only="aks"),
    Edit("cluster.maintenanceWindow.utcOffset", "-05:00", _WINDOW, only="aks"),
    Edit("cluster.registries", [REGISTRY], only="aks"),
    Edit("cluster.autoscaler.expander", "most-pods", _AUTOSCALED),
    Edit("cluster.autoscaler.maxNodeProvisionTime", "45m", _AUTOSCALED),
    Edit("cluster.autoscaler.scaleDownUnneededTime", "5m", _AUTOSCALED),
    Edit("cluster.autoscaler.scaleDownDelayAfterAdd", "5m", _AUTOSCALED),
    Edit("cluster.autoscaler.maxGracefulTerminationSec", 1800, _AUTOSCALED),
    Edit("cluster.autoscaler.balanceSimilarNodeGroups", True, _AUTOSCALED),
    Edit("cluster.autoscaler.skipNodesWithLocalStorage", True, _AUTOSCALED),
    Edit("pool.vmSize", "Standard_NC48ads_A100_v4"),
    Edit("pool.count", 2),
    Edit("pool.minCount", 2, _AUTOSCALED),
    Edit("pool.maxCount", 5, _AUTOSCALED),
    Edit("pool.spot", True),
    Edit("pool.spotMaxPrice", 1.25, {"pool.spot": True}),
    Edit("pool.zones", ["2"]),
    Edit("pool.taints", ["team=ml:NoExecute"]),
    Edit("pool.gpuTaint", False),
    Edit("pool.labels", {"team": "ml"}),
    Edit("pool.tags", {"team": "ml"}),
    Edit("pool.gpuStack", "operator"),
    Edit("pool.driverVersion", "580.173.02", _OPERATOR),
    Edit("pool.mig", "3g.40gb", only="aks"),
    Edit("pool.mig", "1g.20gb", _OPERATOR),
    Edit("pool.timeSlicing", 4),
    Edit("pool.timeSlicing", 2, _OPERATOR),
    Edit("pool.osDiskSizeGb", 200),
    Edit("pool.osDiskType", "Ephemeral"),
    Edit("pool.maxPods", 50),
    Edit("pool.osSku", "AzureLinux", only="aks"),
    Edit("pool.kubernetesVersion", "1.36", {"pool.kubernetesVersion": "1.35"}),
    Edit("pool.subnetId", f"{SUBNET}2", _OWN_SUBNET),
    Edit("pool.capacityReservationGroupId", RESERVATION),
    Edit("pool.proximityPlacementGroupId", PLACEMENT),
    Edit("pool.encryptionAtHost", True),
    Edit("pool.upgrade.maxSurge", "33%", only="aks"),
    Edit("pool.upgrade.maxUnavailable", 2, only="aks"),
    Edit("pool.kubeletConfig", {"cpuManagerPolicy": "static", "containerLogMaxSizeMB": 20}, only="aks"),
    Edit("pool.linuxOsConfig", {"sysctls": {"netCoreSomaxconn": 8192}}, only="aks"),
    Edit("pool.customData", {"packages": ["jq"]}, only="vmss"),
    Edit("pool.driverVersion", 590, only="vmss"),
    Edit("pool.gridDriver", {"url": "https://mirror.example/g.run", "sha256": "a" * 64}, {"pool.vmSize": A10}, "vmss"),
    Edit("pool.replace", "delete-first"),
    Edit("pool.protect", True),
    Edit("pool.hardware", {"gpus": 2}),
]
CASES = [(kind, edit) for kind in BASES for edit in EDITS if edit.only in ("", kind)]

# Settings that change no resource, or that need a different stack altogether; each has tests of its own.
ELSEWHERE = {"cluster.kind", "cluster.workloadCheck"}
