"""The GPU Operator's Helm values and per-pool drivers.

The values name no pool, so no pool edit upgrades the release or restarts anything on another pool.
"""

from collections.abc import Mapping
from typing import Any

from gpupools import versions
from gpupools.config.cluster import ClusterSettings
from gpupools.config.values import as_text
from gpupools.nested import value_at
from gpupools.plan import marks
from gpupools.plan.gpu_software import plugin_config
from gpupools.plan.model import Manifest, PoolPlan

NAMESPACE = "gpu-operator"
PLUGIN_CONFIGS = "gpupools-device-plugin"
NFD = "node-feature-discovery"

# Chart values under `driver` that mean the same on an NVIDIADriver, which inherits none of them.
_DRIVER_KEYS = (
    *("repository", "image", "imagePullPolicy", "imagePullSecrets", "usePrecompiled", "kernelModuleType"),
    *("rdma", "env", "args", "secretEnv", "resources", "manager", "hostNetwork"),
    *("certConfig", "kernelModuleConfig"),
)
_STARTUP_PROBE = {"initialDelaySeconds": 60, "periodSeconds": 10, "timeoutSeconds": 60, "failureThreshold": 120}


def system_placement(kind: str) -> Manifest:
    label, taint = (
        ({"kubernetes.azure.com/mode": "system"}, marks.CRITICAL_ADDONS)
        if kind == "aks"
        else ({marks.CONTROL_PLANE: ""}, marks.CONTROL_PLANE)
    )
    return {
        "nodeSelector": {"kubernetes.io/os": "linux", **label},
        "tolerations": [{"key": taint, "operator": "Exists"}],
    }


def our_values(kind: str) -> Manifest:
    return {
        "operator": system_placement(kind),
        "daemonsets": {"tolerations": marks.TOLERATE_EVERYTHING},
        "driver": {"enabled": True, "nvidiaDriverCRD": {"enabled": True, "deployDefaultCR": False}},
        # By default the toolkit writes a drop-in newer than the node's root config, and containerd stops.
        "toolkit": {"enabled": True, "env": [{"name": "RUNTIME_CONFIG_SOURCE", "value": "file"}]},
        "devicePlugin": {"enabled": True, "config": {"name": PLUGIN_CONFIGS, "default": "default"}},
        "mig": {"strategy": "single"},
        # An A100 in a VM changes its MIG mode only across a reboot.
        "migManager": {"enabled": True, "env": [{"name": "WITH_REBOOT", "value": "true"}]},
        "nfd": {"enabled": True},
        NFD: {
            "master": system_placement(kind),
            "gc": system_placement(kind),
            "worker": {
                "nodeSelector": {marks.GPU_STACK: "operator"},
                "tolerations": marks.TOLERATE_EVERYTHING,
            },
        },
    }


def helm_values(cluster: ClusterSettings) -> Manifest:
    return _merged(our_values(cluster.kind), cluster.operator.values)


def plugin_configs() -> Manifest:
    """Every entry that a pool could choose, because the operator never reloads them."""
    sliced = {marks.time_slicing_entry(replicas): plugin_config(replicas) for replicas in range(2, 65)}
    return {
        "metadata": {"name": PLUGIN_CONFIGS, "namespace": NAMESPACE},
        "data": {"default": plugin_config(None), **sliced},
    }


def nvidia_driver(pool: PoolPlan, cluster: ClusterSettings) -> Manifest:
    chart = helm_values(cluster)["driver"]
    spec = {"driverType": "gpu", "repository": "nvcr.io/nvidia", "image": "driver"}
    modules = {"no": "proprietary", "required": "open"}.get(pool.size.open_kernel_modules or "")
    if modules and versions.numbers(cluster.operator.version) >= (25, 3):
        spec["kernelModuleType"] = modules
    return {
        "metadata": {"name": f"gpupools-{pool.azure_name}"},
        "spec": {
            **spec,
            **_inherited(chart, cluster),
            "version": pool.driver_version,
            "nodeSelector": {marks.POOL_ID: pool.azure_name},
            "tolerations": marks.TOLERATE_EVERYTHING,
        },
    }


def _inherited(chart: Manifest, cluster: ClusterSettings) -> Manifest:
    spec = {key: chart[key] for key in _DRIVER_KEYS if chart.get(key) is not None}
    if name := value_at(chart, "repoConfig.configMapName"):
        spec["repoConfig"] = {"name": name}
    if isinstance(probe := chart.get("startupProbe"), Mapping):
        spec["startupProbe"] = _STARTUP_PROBE | dict(probe)
    # Before v26.7.0 the operator read this from the ClusterPolicy.
    if isinstance(policy := chart.get("upgradePolicy"), Mapping) and versions.numbers(cluster.operator.version) >= (
        26,
        7,
    ):
        renamed = {"podDeletion" if key == "gpuPodDeletion" else key: value for key, value in policy.items()}
        spec["upgradePolicy"] = {"autoUpgrade": True} | renamed
    return spec


def _merged(ours: Mapping[str, Any], theirs: Mapping[str, Any]) -> Manifest:
    """As Helm merges, except that `env` lists merge by name: adding a variable must not drop ours."""
    merged = dict(ours)
    for key, value in sorted(theirs.items()):
        mine = ours.get(key)
        if isinstance(value, Mapping):
            value = _merged(mine if isinstance(mine, Mapping) else {}, value)
        elif key == "env" and isinstance(value, list) and all(isinstance(entry, Mapping) for entry in value):
            value = list({str(entry.get("name")): _variable(entry) for entry in [*(mine or []), *value]}.values())
        merged[key] = value
    return merged


def _variable(entry: Mapping[str, Any]) -> Manifest:
    # The ClusterPolicy schema takes only text.
    value = entry.get("value")
    return {**entry, "value": as_text(value)} if isinstance(value, int) else dict(entry)
