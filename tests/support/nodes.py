"""Nodes as Azure would make them from the program's resources. Imports no product code."""

from dataclasses import dataclass

from tests.support.mocks import revealed


@dataclass
class Pool:
    name: str
    size: str
    labels: dict
    taints: list
    host_driver: bool  # installed before the node joins


def parse_taint(text):
    pair, _, effect = text.rpartition(":")
    key, _, value = pair.partition("=")
    return {"key": key, "value": value, "effect": effect}


def pools_of(run):
    inline = [profile for cluster in run.all("ManagedCluster") for profile in cluster.inputs["agentPoolProfiles"]]
    return [_aks_pool(revealed(each)) for each in [*inline, *(pool.inputs for pool in run.all("AgentPool"))]]


def _aks_pool(inputs):
    name = inputs.get("name") or inputs["agentPoolName"]
    labels = {
        "kubernetes.io/os": "linux",
        "kubernetes.azure.com/mode": inputs["mode"].lower(),
        "kubernetes.azure.com/agentpool": name,
        **inputs["nodeLabels"],
    }
    taints = [parse_taint(taint) for taint in inputs["nodeTaints"]]
    return Pool(name, inputs["vmSize"], labels, taints, inputs.get("gpuProfile", {}).get("driver") == "Install")


def lands_on(spec, pool):
    """Selectors and tolerations only. The real scheduler judges the same pods in tests/cluster."""

    def tolerates(toleration, taint):
        same_value = toleration.get("operator") == "Exists" or toleration.get("value", "") == taint["value"]
        return same_value and all(toleration.get(key, taint[key]) == taint[key] for key in ("key", "effect"))

    hard = [taint for taint in pool.taints if taint["effect"] != "PreferNoSchedule"]
    tolerated = all(any(tolerates(each, taint) for each in spec.get("tolerations", [])) for taint in hard)
    return tolerated and spec.get("nodeSelector", {}).items() <= pool.labels.items()
