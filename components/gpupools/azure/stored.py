"""What Pulumi's state says of what runs, before Azure is asked."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from gpupools import versions
from gpupools.azure import ledger, live
from gpupools.catalog import size_key
from gpupools.nested import holds, value_at
from gpupools.plan.model import ClusterPlan
from gpupools.plan.naming import azure_name, name_stem
from gpupools.plan.overrides import FIXED_SETTINGS, lower_case_id
from gpupools.plan.vmss import machines
from gpupools.resource_id import ResourceId
from gpupools.state import StoredResource, StoredState
from gpupools.transition.record import Built
from gpupools.transition.running import (
    ControlPlane,
    Group,
    Operator,
    Reply,
    Resource,
    Running,
    RunningPool,
    first_system_pool,
)
from gpupools.workloads.pod_spec import thousandths

AKS_CLUSTER = "gpupools:index:AksCluster"
KUBEADM_CLUSTER = "gpupools:index:KubeadmCluster"
EXISTING_CLUSTER = "gpupools:index:ExistingAksCluster"
AKS_POOL = "gpupools:index:AksPool"
SCALE_SET_POOL = "gpupools:index:ScaleSetPool"

GROUP = "azure-native:resources:ResourceGroup"
_IDENTITY = "azure-native:managedidentity:UserAssignedIdentity"
_VM = "azure-native:compute:VirtualMachine"
_NETWORK_KEYS = ("podCidr", "serviceCidr", "outboundType")
_RELEASE = "kubernetes:helm.sh/v3:Release"


def running_in(plan: ClusterPlan, prefix: str, state: StoredState) -> Running:
    pool_components = [each for type_ in (AKS_POOL, SCALE_SET_POOL) for each in state.all(type_)]
    writers = [each for each in pool_components if each.name.rpartition("-")[0] == prefix]
    vm_names = re.compile(rf"{re.escape(prefix)}-{machines.CONTROL_PLANE}-\d+")
    vms = [each for each in state.all(_VM) if vm_names.fullmatch(each.name)]
    # The cloud provider's image has the minor of the last upgrade that finished, in release 0.1.0 too.
    provider = state.outputs(_RELEASE, f"{prefix}-{versions.CLOUD_PROVIDER.name}")
    addons = re.match(r"v(1\.\d+)\.", str(value_at(provider, "values.cloudControllerManager.imageTag")))
    is_own = any(state.find(type_, prefix) for type_ in (AKS_CLUSTER, KUBEADM_CLUSTER))
    return Running(
        record=ledger.read(state, prefix, filter(None, [state.find(AKS_CLUSTER, prefix), *writers])),
        is_mocked=state.is_mocked,
        has_come_up=is_own and state.find("pulumi:providers:kubernetes", f"{prefix}-kubernetes") is not None,
        has_backups=state.find("azure-native:storage:BlobContainer", f"{prefix}-backup") is not None,
        built=_built(plan, prefix, state),
        namespace=value_at(state.outputs("kubernetes:core/v1:Namespace", f"{prefix}-namespace"), "metadata.name"),
        group=_group(prefix, state),
        cluster=Resource(
            stored=state.outputs(live.CLUSTER, f"{prefix}-aks") if state.find(AKS_CLUSTER, prefix) else None
        ),
        egress_ip=value_at(state.outputs("azure-native:network:PublicIPAddress", f"{prefix}-egress"), "ipAddress"),
        control_plane=ControlPlane(len(vms), addons_version=addons[1] if addons else None),
        pools={pool.name: pool for pool in _stored_pools(plan, prefix, state)},
        operator=_operator(prefix, state),
        queues=_queues(prefix, state),
        passed_round=int(value_at(state.outputs("pulumi:index:Stash", f"{prefix}-handover"), "input.round") or 0),
        has_workspace=state.find("azure-native:monitor:AzureMonitorWorkspace", f"{prefix}-metrics") is not None,
    )


def _named(state: StoredState, type_: str, pattern: str) -> dict[str, Reply]:
    """The outputs of gpupools' resources whose names match, by the pattern's group."""
    ours = (each for each in state.all(type_) if "gpupools:index:GpuCluster" in each.parent_types)
    return {found[1]: each.outputs for each in ours if (found := re.fullmatch(pattern, each.name))}


def _queues(prefix: str, state: StoredState) -> dict[str, dict[str, int]]:
    found = _named(state, "kubernetes:kueue.x-k8s.io/v1beta2:ClusterQueue", rf"{re.escape(prefix)}-queue-(.+)")
    return {
        team: {
            flavor["name"]: thousandths(flavor["resources"][0]["nominalQuota"]) // 1000
            for group in value_at(outputs, "spec.resourceGroups") or []
            for flavor in group["flavors"]
        }
        for team, outputs in found.items()
    }


def _operator(prefix: str, state: StoredState) -> Operator:
    release = state.outputs(_RELEASE, f"{prefix}-operator") or {}
    drivers = _named(state, "kubernetes:nvidia.com/v1alpha1:NVIDIADriver", rf"{re.escape(prefix)}-([a-z0-9]+)-driver")
    specs = {name: outputs["spec"] for name, outputs in drivers.items() if "spec" in outputs}
    is_unfinished = value_at(release, "status.status") not in (None, "deployed")
    return Operator(release.get("version") or "", release.get("values") or {}, specs, is_unfinished)


def _stored_pools(plan: ClusterPlan, prefix: str, state: StoredState) -> Iterator[RunningPool]:
    names = re.compile(rf"{re.escape(prefix)}-([a-z0-9]+)(?:\.([a-z0-9]+)|\.adopted\.([a-z0-9]+))?")
    for each in state.all(live.AGENT_POOL if plan.is_aks else live.SCALE_SET):
        if (found := names.fullmatch(each.name)) and {AKS_POOL, SCALE_SET_POOL} & set(each.parent_types):
            key, hash_, adopted = found.groups()
            # A cancelled write stores no outputs, and release 0.1.0 had no hash in Pulumi's name.
            planned = azure_name(key, plan.pools[key].immutable_settings) if key in plan.pools else key
            name = adopted or each.outputs.get("name") or (name_stem(key) + hash_ if hash_ else planned)
            yield RunningPool(
                name=name, stored=each.outputs, key=key, pulumi_name=each.name, urn=each.urn, is_adopted=bool(adopted)
            )


def _built(plan: ClusterPlan, prefix: str, state: StoredState) -> Built | None:
    planned = EXISTING_CLUSTER if plan.is_existing else AKS_CLUSTER if plan.is_aks else KUBEADM_CLUSTER
    hosts = (state.find(type_, prefix) for type_ in (planned, AKS_CLUSTER, KUBEADM_CLUSTER, EXISTING_CLUSTER))
    if (host := next(filter(None, hosts), None)) is None:
        return None
    if host.type == EXISTING_CLUSTER:
        last = last_existing_id(prefix, state)
        return Built({"kind": "aks", "existing": last.text.lower()}) if last else None
    return ledger.built_in(host) or _built_by_its_parts(plan, prefix, state, host)


def _built_by_its_parts(plan: ClusterPlan, prefix: str, state: StoredState, host: StoredResource) -> Built | None:
    """What the state shows of a cluster that an older release made, or that never came up. The rest is the plan's."""
    identity = state.outputs(_IDENTITY, f"{prefix}-identity")
    if not identity:
        return None
    vnet = state.outputs("azure-native:network:VirtualNetwork", f"{prefix}-vnet")
    cluster = state.outputs(live.CLUSTER, f"{prefix}-aks")
    vm = state.outputs(_VM, f"{prefix}-{machines.CONTROL_PLANE}-0") if not plan.is_aks else None
    shown = {
        "system.vmSize": vm and size_key(value_at(vm, "hardwareProfile.vmSize") or ""),
        **{f"network.{key}": value_at(cluster, f"networkProfile.{key}") for key in _NETWORK_KEYS},
        "kind": "aks" if host.type == AKS_CLUSTER else "vmss",
        "name": identity["name"].removesuffix("-identity"),
        "location": identity["location"],
        "network.vnetCidr": next(iter(value_at(vnet, "addressSpace.addressPrefixes") or []), None),
        "network.subnetCidr": value_at(
            state.outputs("azure-native:network:Subnet", f"{prefix}-nodes"), "addressPrefix"
        ),
    }
    planned = Built.of(plan)
    rest = {} if plan.is_existing else planned.identity
    known = {key: value for key, value in shown.items() if value}
    known |= _built_into(cluster, rest, has_own_network=vnet is not None) if cluster else {}
    return Built({**rest, **known}, image_prefix=planned.image_prefix)


def _built_into(cluster: Reply, planned: Reply, *, has_own_network: bool) -> dict[str, Any]:
    """The fixed settings of an AKS cluster whose absence counts too."""
    known = {
        "access.private": bool(value_at(cluster, "apiServerAccessProfile.enablePrivateCluster")),
        "network.subnetId": "" if has_own_network else str(first_system_pool(cluster).get("vnetSubnetID")).lower(),
    }
    for key in (key for key in (*planned, *FIXED_SETTINGS.values()) if key.startswith("overrides.")):
        found = lower_case_id(value_at(cluster, key.removeprefix("overrides.")))
        # Azure fills in some that nobody asked for, but never an ID.
        if not holds(found, planned[key]) if key in planned else str(found).startswith("/subscriptions/"):
            known[key] = found
    return known


def _group(prefix: str, state: StoredState) -> Group | None:
    if given := state.outputs("pulumi:index:Stash", f"{prefix}-given-rg"):
        inside = ResourceId(value_at(state.outputs(_IDENTITY, f"{prefix}-identity"), "id") or "")
        return Group(str(given["output"]), is_ours=False, subscription=inside.subscription)
    made = state.find(GROUP, f"{prefix}-rg")
    if made and made.outputs.get("id") and {AKS_CLUSTER, KUBEADM_CLUSTER} & set(made.parent_types):
        found = ResourceId(made.outputs["id"])
        return Group(found.group, is_ours=True, subscription=found.subscription)
    return None


def last_existing_id(prefix: str, state: StoredState) -> ResourceId | None:
    """What `cluster.existing` was in the last run. Release 0.1.0 had it only on the Kubernetes provider."""
    if (cluster := state.outputs(EXISTING_CLUSTER, prefix)) is None:
        return None
    provider = state.outputs("pulumi:providers:kubernetes", f"{prefix}-kubernetes")
    found = cluster.get("clusterId") or value_at(provider, "clusterIdentifier")
    return ResourceId(found) if found else None
