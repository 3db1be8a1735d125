"""Reads what runs, from Pulumi's state and from Azure, before the first resource is registered."""

from __future__ import annotations

import asyncio
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace

import pulumi
from pydantic import TypeAdapter, ValidationError

from gpupools import sdk
from gpupools.azure import arm, live
from gpupools.azure.stored import GROUP, last_existing_id, running_in
from gpupools.azure.user_outputs import KnownValues, outputs_in, wait_for
from gpupools.config.cluster import ClusterId
from gpupools.nested import value_at
from gpupools.plan.model import ClusterPlan
from gpupools.plan.vmss import machines
from gpupools.resource_id import ResourceId, id_in_group
from gpupools.state import StoredState, read_state
from gpupools.transition.pinned_drivers import with_running_names
from gpupools.transition.pools import to_make
from gpupools.transition.running import Reply, Resource, Running
from gpupools.transition.system_pool import with_running_system_pool

_RULES = "azure-native:network:NetworkSecurityGroup"
_SCRIPT = "azure-native:compute:VirtualMachineExtension"


@dataclass(frozen=True)
class Observation:
    state: StoredState
    known: KnownValues
    running: Running
    plan: ClusterPlan  # with the values of those Outputs that the transition compares
    their_extensions: frozenset[str]  # those of the plan that an existing cluster has, and the state does not


def observe(plan: ClusterPlan, prefix: str, former_names: list[str], parent: pulumi.Resource) -> Observation:
    state = read_state()
    for former in former_names:
        state = state.renamed(former, prefix)
    known = wait_for(list(outputs_in(plan.settings.existing)))
    given = known.fill(plan.settings.existing)
    existing = _valid_id(given) if given else last_existing_id(prefix, state)  # a preview may not know it
    azure = _Azure(plan, prefix, state, parent)
    running = sdk.wait(azure.read(running_in(plan, prefix, state), existing))
    plan = with_running_names(plan, running)
    if running.has_cluster or any(each.live for each in (running.cluster, *running.pools.values())):
        known = wait_for(_outputs_to_compare(plan))
    if not state.is_mocked and any(pool.size.has_gpu for pool in to_make(plan, running)):
        subscription = existing.subscription if existing and plan.is_existing else running.subscription
        region = value_at(running.cluster.live, "location") or plan.location
        running = replace(running, quotas=sdk.wait(arm.quotas(subscription, region, parent)) if region else {})
    plan = with_running_system_pool(plan, running)
    return Observation(state, known, running, _with_values(plan, known), frozenset(azure.their_extensions))


def _outputs_to_compare(plan: ClusterPlan) -> list[pulumi.Output[object]]:
    """The Outputs on which it depends whether a live resource needs a write."""
    settings, pool_tags = plan.settings, [pool.tags for pool in plan.all_pools]
    ids = [settings.existing, settings.disk_encryption_set_id, settings.access.private_dns_zone_id]
    compared = [settings.tags, settings.access.admin_groups, settings.registries, ids, pool_tags]
    return list(outputs_in([*compared, plan.immutable_settings]))


def _with_values(plan: ClusterPlan, known: KnownValues) -> ClusterPlan:
    settings = plan.settings
    values = {
        "existing": known.fill(settings.existing) or settings.existing,
        "tags": known.fill(settings.tags),
        "access": settings.access.model_copy(update={"admin_groups": known.fill(settings.access.admin_groups)}),
    }
    fixed = {key: known.fill(value) if known.has(value) else value for key, value in plan.immutable_settings.items()}
    return replace(plan, settings=settings.model_copy(update=values), immutable_settings=fixed)


def _valid_id(given: str) -> ResourceId:
    """An ID that may have come as an Output, and so after the settings were checked."""
    try:
        return ResourceId(TypeAdapter(ClusterId).validate_python(given))
    except ValidationError as failure:
        raise pulumi.RunError(f"cluster.existing: {failure.errors()[0]['msg'].removeprefix('Value error, ')}") from None


class _Azure:
    """Adds Azure's answers to what the state says."""

    def __init__(self, plan: ClusterPlan, prefix: str, state: StoredState, parent: pulumi.Resource) -> None:
        self._plan, self._prefix, self._state, self._parent = plan, prefix, state, parent
        self.their_extensions: list[str] = []

    async def read(self, running: Running, existing: ResourceId | None) -> Running:
        plan = self._plan
        if plan.is_existing:
            return await self._existing(running, existing) if existing else running
        running = replace(running, subscription=await live.subscription(self._parent))
        is_recorded = running.group is not None and running.group.name.lower() == plan.resource_group.lower()
        if not (is_recorded or plan.settings.resource_group):
            running = replace(running, unrecorded_group=await self._get(GROUP))
        if plan.is_aks:
            return await self._aks(running, plan.resource_group, plan.name)
        if plan.backup and plan.backup.container_id is None:
            kept = await self._get(GROUP, resourceGroupName=plan.backup_group)
            running = replace(running, has_kept_storage=kept is not None)
        return await self._self_managed(running) if is_recorded else running

    async def _get(self, type_: str, **names: str) -> Reply | None:
        return await live.get(type_, self._parent, **{"resourceGroupName": self._plan.resource_group, **names})

    async def _aks(self, running: Running, group: str, name: str) -> Running:
        """One request, since a cluster lists its pools."""
        reply = await self._get(live.CLUSTER, resourceGroupName=group, resourceName=name)
        subscription = ResourceId(value_at(reply, "id") or "").subscription
        cluster_id = id_in_group(subscription, group, f"Microsoft.ContainerService/managedClusters/{name}").text
        pools = value_at(reply, "agentPoolProfiles") or []
        running = self._with_pools(running, ((f"{cluster_id}/agentPools/{pool['name']}", pool) for pool in pools))
        return replace(running, cluster=replace(running.cluster, live=reply), lists_pools=bool(pools))

    async def _existing(self, running: Running, cluster: ResourceId) -> Running:
        type_ = "azure-native:kubernetesconfiguration:Extension"
        within = {
            "resourceGroupName": cluster.group,
            "clusterRp": "Microsoft.ContainerService",
            "clusterResourceName": "managedClusters",
            "clusterName": cluster.name,
        }
        for name in (each.name for addon in self._plan.addons for each in addon.extensions):
            if not self._state.find(type_, f"{self._prefix}-{name}") and await self._get(
                type_, **within, extensionName=name
            ):
                self.their_extensions.append(name)
        return await self._aks(running, cluster.group, cluster.name)

    async def _self_managed(self, running: Running) -> Running:
        plan, prefix = self._plan, self._prefix
        assert plan.system is not None
        node_rules, api_rules, *scripts = await asyncio.gather(
            *(self._get(_RULES, networkSecurityGroupName=name) for name in (machines.NODES, machines.CONTROL_PLANE)),
            *(
                self._get(
                    _SCRIPT, vmName=machines.control_plane_vm(index), vmExtensionName=machines.BOOTSTRAP_EXTENSION
                )
                for index in range(plan.system.min_count)
            ),
        )
        vm = f"{prefix}-{machines.CONTROL_PLANE}"
        control_plane = replace(
            running.control_plane,
            api_rules=Resource(api_rules, self._state.outputs(_RULES, vm)),
            bootstraps={
                index: Resource(reply, self._state.outputs(_SCRIPT, f"{vm}-{index}-{machines.BOOTSTRAP_EXTENSION}"))
                for index, reply in enumerate(scripts)
            },
        )
        # The provider cannot list scale sets. The nodes' security group lists the interfaces of each one that has VMs.
        interfaces = " ".join(each["id"] for each in value_at(node_rules, "networkInterfaces") or [])
        billed = re.findall(r"/virtualmachinescalesets/([^/]+)", interfaces.lower())
        names = {*billed, *running.pools, *running.record.pools, *(pool.azure_name for pool in plan.pools.values())}
        replies = await asyncio.gather(*(self._get(live.SCALE_SET, vmScaleSetName=name) for name in sorted(names)))
        found = ((live.import_id(reply, plan.resource_group), reply) for reply in replies if reply)
        return replace(self._with_pools(running, found), control_plane=control_plane, lists_pools=True)

    def _with_pools(self, running: Running, found: Iterable[tuple[str, Reply]]) -> Running:
        pools = dict(running.pools)
        for id_, reply in found:
            pool = running.pool(reply["name"])
            is_the_users = pool.stored is None and self._state.has_id(id_)
            pools[pool.name] = replace(pool, live=reply, id=id_, is_the_users=is_the_users)
        return replace(running, pools=pools)
