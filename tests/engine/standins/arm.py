"""What Azure Resource Manager refuses, and what it fills in."""

import base64
import copy
import re
import uuid
from ipaddress import ip_network

from tests.engine.standins.cloud import RefusedError, at, is_within

_PROFILE = "virtualMachineProfile"
_POOL = """vmSize gpuInstanceProfile gpuProfile availabilityZones maxPods osDiskSizeGB osDiskType osType vnetSubnetID
    scaleSetPriority scaleSetEvictionPolicy spotMaxPrice enableEncryptionAtHost kubeletConfig linuxOSConfig type
    proximityPlacementGroupID capacityReservationGroupID"""
IMMUTABLE = {
    "AgentPool": _POOL,
    "ManagedCluster": "enableRBAC apiServerAccessProfile.enablePrivateCluster",
    "VirtualMachine": "osProfile storageProfile.imageReference zones",
    "VirtualMachineScaleSet": f"""zones orchestrationMode singlePlacementGroup proximityPlacementGroup
        {_PROFILE}.priority {_PROFILE}.osProfile.computerNamePrefix
        {_PROFILE}.storageProfile.osDisk {_PROFILE}.capacityReservation""",
    "Disk": "zones creationData",
    "PublicIPAddress": "zones",
    "RoleAssignment": "roleDefinitionId",
}


def refuse(condition, code):
    if condition:
        raise RefusedError(f'Status=400 Code="{code}"')


def accept(cloud, kind, id_, new):
    """The resource as Azure would hold it after this PUT."""
    old, new = cloud.get(id_), copy.deepcopy(new)
    if old:
        _unchanged(old, new, IMMUTABLE.get(kind, ""))
    for reference in re.findall(r"/subscriptions/[^']*/resourceGroups/[^']*/providers/[^']*", str(new)):
        known = any(
            is_within(reference, other) for other, each in cloud.resources.items() if each["kind"] != "ResourceGroup"
        )
        refuse(
            not (known or is_within(reference, id_) or "/theirs/" in reference), f"InvalidResourceReference {reference}"
        )
    new |= {"id": id_, "name": id_.rpartition("/")[2], "provisioningState": "Succeeded"}
    return new | (_RULES.get(kind, lambda *_: {})(cloud, old or {}, new) or {})


def may_delete(cloud, id_):
    for other, each in cloud.resources.items():
        in_use = f"'{id_}'" in str(each["properties"]) and each["kind"] != "RoleAssignment"
        refuse(in_use and not is_within(other, id_), f"InUseCannotBeDeleted by {other}")


def as_read(cloud, kind, id_):
    """A GET: without the secrets, and for a cluster with all its pools."""
    found = _without_secrets(cloud.get(id_))
    if found and kind == "ManagedCluster":
        pools = [pool for pool in cloud.all("AgentPool") if is_within(pool["id"], id_)]
        found["agentPoolProfiles"] += [{k: v for k, v in pool.items() if k != "id"} for pool in pools]
    if found and "identity" in found:
        found["identity"]["userAssignedIdentities"] = {each: {} for each in found["identity"]["userAssignedIdentities"]}
    return found


def _without_secrets(value):
    if isinstance(value, dict):
        return {k: _without_secrets(v) for k, v in value.items() if k not in ("protectedSettings", "customData")}
    return [_without_secrets(inner) for inner in value] if isinstance(value, list) else value


def _unchanged(old, new, paths):
    for path in paths.split():
        refuse(at(old, path) != at(new, path), f"PropertyChangeNotAllowed {path}")


def _minor(version):
    return int(version.split(".")[1])


def _agent_pool(cloud, old, new):
    cluster = cloud.get(new["id"].rsplit("/", 2)[0])
    refuse(not re.fullmatch("[a-z][a-z0-9]{0,11}", new["name"]) or new["name"] == "system", "InvalidPoolName")
    refuse(not old and "skipgpudriverinstall" in map(str.lower, new.get("tags", {})), "RetiredTag")
    refuse(new.get("scaleSetPriority") == "Spot" and "upgradeSettings" in new, "SpotCannotSurge")
    refuse(_minor(new["orchestratorVersion"]) > _minor(cluster["kubernetesVersion"]), "NodePoolMcVersionIncompatible")
    refuse(new["enableAutoScaling"] != ("minCount" in new), "InvalidAutoScaling")
    return {"count": new.get("count", old.get("count", max(new.get("minCount", 0), 1)))}


def _cluster(cloud, old, new):
    system, *others = new["agentPoolProfiles"]
    if old:
        _unchanged(old["agentPoolProfiles"][0], system, _POOL)
        refuse(_minor(new["kubernetesVersion"]) - _minor(old["kubernetesVersion"]) not in (0, 1), "InvalidUpgrade")
        upgrading = new["kubernetesVersion"] != old["kubernetesVersion"]
        refuse(upgrading and others, "NotAllAgentPoolOrchestratorVersionSpecifiedAndUnchanged")
    for profile in others:  # a pool that the list names is written too, stale count and all
        pool = cloud.get(f"{new['id']}/agentPools/{profile['name']}")
        refuse(pool is None, "AddingAgentPoolsNotAllowed")
        pool["count"] = profile["count"]
    kubelet = old.get("identityProfile") or {"kubeletidentity": {"objectId": str(uuid.uuid4())}}
    return {
        "agentPoolProfiles": [system],
        "identityProfile": kubelet,
        "currentKubernetesVersion": new["kubernetesVersion"],
    }


def _subnet(cloud, old, new):
    (space,) = cloud.get(new["id"].rsplit("/", 2)[0])["addressSpace"]["addressPrefixes"]
    refuse(not ip_network(new["addressPrefix"]).subnet_of(ip_network(space)), "NetcfgSubnetRangeOutsideVnet")
    if old and old["addressPrefix"] != new["addressPrefix"]:
        may_delete(cloud, new["id"])


def _vnet(cloud, old, new):
    (space,) = new["addressSpace"]["addressPrefixes"]
    for subnet in cloud.all("Subnet"):
        outside = is_within(subnet["id"], new["id"]) and not ip_network(subnet["addressPrefix"]).subnet_of(
            ip_network(space)
        )
        refuse(outside, "NetcfgSubnetRangeOutsideVnet")


def _grant(cloud, old, new):
    keys = ("scope", "principalId", "roleDefinitionId")
    refuse(
        not old and any(all(each[k] == new[k] for k in keys) for each in cloud.all("RoleAssignment")),
        "RoleAssignmentExists",
    )
    refuse(new["principalId"] == "deployer" and new.get("principalType") == "User", "UnmatchedPrincipalType")


def _extension(cloud, old, new):
    """The control plane keeps the version that it booted with, and its script fails on any other."""
    script = base64.b64decode(new["protectedSettings"]["script"]).decode()
    asked = re.search(r"^KUBERNETES_VERSION=(.*)", script, re.MULTILINE)[1]
    reruns = any(old.get(key) != new.get(key) for key in ("protectedSettings", "forceUpdateTag"))
    outcome = "Succeeded" if old.get("runs", asked) == asked else "Failed"
    return {"runs": old.get("runs", asked), "provisioningState": outcome if reruns else old["provisioningState"]}


def _private_addresses(key):
    return lambda cloud, old, new: {key: [{"privateIPAddress": "10.9.0.4"} | each for each in new[key]]}


_RULES = {
    "AgentPool": _agent_pool,
    "ManagedCluster": _cluster,
    "Subnet": _subnet,
    "VirtualNetwork": _vnet,
    "RoleAssignment": _grant,
    "VirtualMachineExtension": _extension,
    "UserAssignedIdentity": lambda _, old, new: {
        k: old.get(k) or str(uuid.uuid4()) for k in ("principalId", "clientId")
    },
    "PublicIPAddress": lambda *_: {"ipAddress": "203.0.113.7"},
    "LoadBalancer": _private_addresses("frontendIPConfigurations"),
    "NetworkInterface": _private_addresses("ipConfigurations"),
}
