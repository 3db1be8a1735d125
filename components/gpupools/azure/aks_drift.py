"""Keeps a refresh from turning every pool change into a change of the cluster.

Azure lists all pools in the cluster's `agentPoolProfiles`, and a refresh copies that list into the cluster's inputs.
Always ignoring it would hide edits to the system pool, and send a stale list with any other edit. So the cluster
carries a digest of its own settings, and the list is ignored only while the live digest shows that none was edited.
"""

from __future__ import annotations

from pulumi_azure_native import containerservice

from gpupools.plan.model import ClusterPlan
from gpupools.plan.naming import short_hash, stated_values

_TAG = "gpupools-settings"


def tags(plan: ClusterPlan) -> dict[str, str]:
    return {**plan.settings.tags, _TAG: _digest(plan)}


def ignored_changes(plan: ClusterPlan, live: containerservice.GetManagedClusterResult | None) -> list[str]:
    if live is None:
        return []
    is_unedited = (live.tags or {}).get(_TAG) == _digest(plan) and live.provisioning_state != "Failed"
    return ["agentPoolProfiles"] * is_unedited


def _digest(plan: ClusterPlan) -> str:
    settings, system = plan.settings, plan.system
    assert system is not None
    own = [settings.kubernetes_version, settings.tier, settings.node_os_upgrade_channel, settings.tags]
    pool = [system.min_count, system.labels, system.tags, list(map(str, system.taints))]
    return short_hash([*own, *pool, stated_values(settings.access), stated_values(settings.autoscaler)], 10)
