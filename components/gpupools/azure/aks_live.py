"""The running AKS cluster, which knows what no setting can: the versions that it has reached."""

from __future__ import annotations

import pulumi
from pulumi_azure_native import containerservice

from gpupools.plan.changes import upgrade_refusals
from gpupools.plan.model import ClusterPlan


def live_cluster(plan: ClusterPlan, parent: pulumi.Resource) -> containerservice.GetManagedClusterResult | None:
    try:
        # Blocking, because a resource's options cannot be Outputs.
        return containerservice.get_managed_cluster(plan.resource_group, plan.name, pulumi.InvokeOptions(parent=parent))
    except Exception:  # the SDK has no narrower type for "not found", and knowing nothing is safe
        return None


def refuse_impossible_upgrades(plan: ClusterPlan, live: containerservice.GetManagedClusterResult | None) -> None:
    if live and live.current_kubernetes_version:
        pools = {
            pool.name: pool.orchestrator_version for pool in live.agent_pool_profiles or [] if pool.orchestrator_version
        }
        if problems := list(upgrade_refusals(plan, live.current_kubernetes_version, pools)):
            raise pulumi.RunError("\n".join(map(str, problems)))
