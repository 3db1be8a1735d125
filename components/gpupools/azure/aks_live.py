"""The running AKS cluster, which knows what no setting can: how far it and its pools have got."""

from __future__ import annotations

import pulumi
from pulumi_azure_native import containerservice

from gpupools.azure.retries import look_up
from gpupools.plan.changes import upgrade_refusals
from gpupools.plan.model import ClusterPlan, PoolPlan


def live_cluster(plan: ClusterPlan, parent: pulumi.Resource) -> containerservice.GetManagedClusterResult | None:
    names = {"resource_group_name": plan.resource_group, "resource_name": plan.name}
    return look_up(containerservice.get_managed_cluster, parent, **names)


def live_pool(
    pool: PoolPlan, live: containerservice.GetManagedClusterResult | None
) -> containerservice.outputs.ManagedClusterAgentPoolProfileResponse | None:
    profiles = live.agent_pool_profiles if live else None
    return next((profile for profile in profiles or [] if profile.name == pool.azure_name), None)


def refuse_impossible_upgrades(plan: ClusterPlan, live: containerservice.GetManagedClusterResult | None) -> None:
    if live and live.current_kubernetes_version:
        pools = {
            pool.name: pool.orchestrator_version for pool in live.agent_pool_profiles or [] if pool.orchestrator_version
        }
        if problems := list(upgrade_refusals(plan, live.current_kubernetes_version, pools)):
            raise pulumi.RunError("\n".join(map(str, problems)))
