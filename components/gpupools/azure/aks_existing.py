"""A handle on an AKS cluster made elsewhere."""

from __future__ import annotations

import pulumi
from pulumi_azure_native import containerservice
from pydantic import TypeAdapter, ValidationError

from gpupools import versions
from gpupools.azure import aks_drift
from gpupools.azure.aks_access import user_kubeconfig
from gpupools.azure.aks_live import live_pool, refuse_impossible_upgrades
from gpupools.azure.aks_pool import AksPool
from gpupools.azure.host import Host
from gpupools.azure.retries import with_retry_count
from gpupools.config.cluster import ClusterId
from gpupools.plan.model import ClusterPlan, PoolPlan


class ExistingAksCluster(Host):
    def __init__(self, name: str, plan: ClusterPlan, opts: pulumi.ResourceOptions) -> None:
        super().__init__("gpupools:index:ExistingAksCluster", name, opts)
        given = pulumi.Output.from_input(plan.settings.existing or "").apply(_cluster_id)
        self._live = live = containerservice.get_managed_cluster_output(
            resource_group_name=given.apply(lambda id_: id_.split("/")[4]),
            resource_name=given.apply(lambda id_: id_.split("/")[8]),
            opts=pulumi.InvokeOutputOptions(parent=self),
        )
        # Everything else derives from the checked ID, so nothing is created if the check fails.
        checked = pulumi.Output.all(given, live).apply(lambda found: _checked(found[0], found[1], plan))
        self.identifier = checked.apply(str.lower)
        self.resource_group = checked.apply(lambda id_: id_.split("/")[4])
        self.cluster_name = checked.apply(lambda id_: id_.split("/")[8])
        self.kubeconfig = user_kubeconfig(self.resource_group, self.cluster_name, self)
        self.ready = []
        self.register_outputs({"clusterName": self.cluster_name})

    def add_pool(self, name: str, pool: PoolPlan, opts: pulumi.ResourceOptions) -> pulumi.Resource:
        tags = self._live.apply(lambda live: with_retry_count(pool.tags, live_pool(pool, live)))
        own = pulumi.ResourceOptions(ignore_changes=aks_drift.ignored_by_pool(pool, pool.tags, None))
        return AksPool(name, pool, self, pool.settings.subnet_id, tags, opts.merge(own)).resource


def _cluster_id(given: str) -> str:
    """An Output's value escaped the settings' own check."""
    try:
        return TypeAdapter(ClusterId).validate_python(given)
    except ValidationError as failure:
        raise pulumi.RunError(f"cluster.existing: {failure.errors()[0]['msg'].removeprefix('Value error, ')}") from None


def _checked(given: str, live: containerservice.GetManagedClusterResult, plan: ClusterPlan) -> str:
    if live.id and live.id.lower() != given.lower():
        raise pulumi.RunError(
            f"cluster.existing: names {given}, but the Azure provider found {live.id}. "
            "Set azure-native:subscriptionId to the cluster's subscription."
        )
    refuse_impossible_upgrades(plan, live)
    running, skew = live.current_kubernetes_version, versions.POOL_SKEW["aks"]
    for pool in plan.pools.values():
        if running and versions.is_newer(pool.kubernetes_version, running):
            raise pulumi.RunError(
                f'cluster.kubernetesVersion: pool {pool.name} would run "{pool.kubernetes_version}", which is newer '
                f"than the control plane's {running}. Upgrade the cluster first, or write its version."
            )
        if running and versions.minor(pool.kubernetes_version)[1] < versions.oldest_pool_minor(running, "aks"):
            raise pulumi.RunError(
                f'cluster.kubernetesVersion: pool {pool.name} would run "{pool.kubernetes_version}", which is over '
                f"{skew} minors behind the control plane's {running}. Write its version."
            )
    return given
