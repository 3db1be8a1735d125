"""Keeps what a refresh finds from being taken for an edit.

Azure lists all pools in the cluster's `agentPoolProfiles`, and a refresh copies that list into the cluster's inputs.
Always ignoring it would hide edits to the system pool, and send a stale list with any other edit. So the cluster
carries a digest of its own settings, and the list is ignored only while the live digest shows that none was edited.
"""

from __future__ import annotations

from pulumi_azure_native import containerservice

from gpupools.azure.retries import UNFINISHED
from gpupools.plan.model import ClusterPlan, PoolPlan
from gpupools.plan.naming import short_hash, stated_values

_TAG = "gpupools-settings"


def tags(plan: ClusterPlan) -> dict[str, str]:
    return {**plan.settings.tags, _TAG: _digest(plan)}


def ignored_changes(plan: ClusterPlan, live: containerservice.GetManagedClusterResult | None) -> list[str]:
    if live is None:
        return []
    is_unedited = (live.tags or {}).get(_TAG) == _digest(plan) and live.provisioning_state not in UNFINISHED
    return ["agentPoolProfiles"] * is_unedited


def ignored_by_pool(
    pool: PoolPlan, tags: dict[str, str], live: containerservice.outputs.ManagedClusterAgentPoolProfileResponse | None
) -> list[str]:
    """A refresh copies the autoscaler's count into the inputs, and an update would send it back.

    An update that waits for the cluster's would do so many minutes later, so that one goes without a count.
    """
    follows_cluster = live is not None and (live.orchestrator_version, live.tags) != (pool.kubernetes_version, tags)
    return ["count"] * (pool.autoscaled and not follows_cluster)


def _digest(plan: ClusterPlan) -> str:
    settings, system = plan.settings, plan.system
    assert system is not None
    own = [settings.kubernetes_version, settings.tier, settings.node_os_upgrade_channel, settings.tags]
    pool = [system.min_count, system.labels, system.tags, list(map(str, system.taints))]
    return short_hash([*own, *pool, stated_values(settings.access), stated_values(settings.autoscaler)], 10)
