"""What going from one plan to another does. It compares what the components are built from."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any, Literal

from gpupools.addons.sharing import has_mixed_layouts
from gpupools.config.values import stated_values
from gpupools.nested import differences
from gpupools.plan.addon import Addon
from gpupools.plan.autoscaler import UNREADY_NODES, autoscaler_values, expander, priorities
from gpupools.plan.in_place import mutable_settings
from gpupools.plan.mirror import IMAGES_KEY, image_prefix
from gpupools.plan.model import ClusterPlan, PoolPlan
from gpupools.plan.naming import short_hash
from gpupools.plan.proxy import proxy_config
from gpupools.plan.vmss import machines
from gpupools.plan.vmss.custom_data import custom_data
from gpupools.transition import cluster_edits
from gpupools.transition.gate import GatePlan
from gpupools.transition.pinned_drivers import differs_only_by_pin
from gpupools.transition.record import Built

Disruption = Literal["removes-nodes", "restarts-pods", "none"]
Action = Literal["delete", "replace", "update", "create"]

_WORST_FIRST = ("removes-nodes", "restarts-pods", "none")
_DESTRUCTIVE_FIRST = ("delete", "replace", "update", "create")
# Settings that show as changes of the pools, or as a new cluster.
_NOT_THE_CLUSTERS = {
    "name",
    "kind",
    "existing",
    "system",
    "network",
    "gpu_stack",
    "send_skip_driver_tag",
    "disk_encryption_set_id",
}
# Settings that steer gpupools, Pulumi or an add-on, and are never sent to the cluster.
_NOT_SENT = {
    "mirror",
    "acknowledge",
    "workloadCheck",
    "drainTimeout",
    "protect",
    "smokeTest",
    "installGpuSoftware",
    "operator",
}
_SILENT = {"protect", "replace", "hardware"}


@dataclass(frozen=True)
class Change:
    pool: str
    action: Action
    disruption: Disruption
    reasons: list[str]

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


def pool_changes(old: ClusterPlan | None, new: ClusterPlan | None, gate: GatePlan) -> list[Change]:
    before, after = ({pool.name: pool for pool in plan.all_pools} if plan else {} for plan in (old, new))
    rebuilt = rebuild_reasons(old, new)
    changes = []
    renamed = {} if rebuilt else _renamed_adoptions(before, after)
    before = {name: pool for name, pool in before.items() if name not in renamed.values()} | {
        name: before[former] for name, former in renamed.items() if name not in before or name in renamed.values()
    }
    for name in before | after:
        if name not in after:
            changes.append(Change(name, "delete", "removes-nodes", ["it is no longer in the stack"]))
        elif name not in before and after[name].is_adopted:
            reason = f"it takes over the live pool {after[name].azure_name}, whose nodes stay"
            changes.append(Change(name, "update", "none", [reason]))
        elif name not in before:
            changes.append(Change(name, "create", "none", ["it is new"]))
        elif rebuilt:
            changes.append(Change(name, "replace", "removes-nodes", [f"a new cluster, for {each}" for each in rebuilt]))
        elif before[name].azure_name != after[name].azure_name:
            changes.append(_replacement(before[name], after[name]))
        elif old and new and (edits := list(_edits(before[name], after[name], old, new))):
            disruption = _disruption(before[name], after[name], gate)
            changes.append(Change(name, "update", disruption, list(dict.fromkeys(edits))))
    return sorted(changes, key=lambda c: (_WORST_FIRST.index(c.disruption), _DESTRUCTIVE_FIRST.index(c.action), c.pool))


def _disruption(old: PoolPlan, new: PoolPlan, gate: GatePlan) -> Disruption:
    may_be_larger = new.has_stated_size and not old.has_stated_size
    if may_be_larger or any(each.pool == new.azure_name for each in gate.departures):
        return "removes-nodes"
    return "restarts-pods" if new.azure_name in gate.entry.closed else "none"


def _renamed_adoptions(before: Mapping[str, PoolPlan], after: Mapping[str, PoolPlan]) -> dict[str, str]:
    """The former key of each adopted pool that has a new one. Unlike other pools, it stays the same pool."""
    keys = {pool.azure_name: name for name, pool in before.items() if pool.is_adopted}
    found = {name: keys.get(pool.azure_name, name) for name, pool in after.items() if pool.is_adopted}
    return {name: former for name, former in found.items() if former != name}


def rebuild_reasons(old: ClusterPlan | None, new: ClusterPlan | None) -> list[str]:
    """The edits that need a new cluster."""
    return cluster_edits.rebuild_reasons(Built.of(old), new) if old and new else []


def cluster_changes(old: ClusterPlan, new: ClusterPlan) -> list[str]:
    """Edits to the cluster itself that are made in place."""
    if rebuild_reasons(old, new):
        return []
    sent = _sent_to_cluster(old, new)
    before, after = (_cluster_settings(plan) for plan in (old, new))
    edits = differences({key: before[key] for key in sent}, {key: after[key] for key in sent})
    return [*edits, *differences(_priorities(old), _priorities(new))]


def _priorities(plan: ClusterPlan) -> dict[str, int]:
    """They are written to the cluster's autoscaler, and no pool is touched."""
    return {f"pools.{name}.priority": priority for name, priority in priorities(plan).items()}


def _cluster_settings(plan: ClusterPlan) -> dict[str, Any]:
    values = plan.settings.model_dump(mode="json", by_alias=True, exclude=_NOT_THE_CLUSTERS)
    values["registries"] = sorted(values["registries"])  # each is a grant of its own
    values["autoscaler"]["expander"] = expander(plan)
    values["autoscaler"][UNREADY_NODES] = autoscaler_values(plan).get(UNREADY_NODES)
    values["backup"] = plan.backup and plan.backup.model_dump(mode="json", by_alias=True)
    if proxy := values["proxy"]:
        proxy["noProxy"] = sorted(set(proxy["noProxy"]))
        proxy["trustedCa"] = proxy["trustedCa"] and f"certificates {short_hash(proxy['trustedCa'], 8)}"
    return values


def _sent_to_cluster(old: ClusterPlan, new: ClusterPlan) -> list[str]:
    """The keys of the settings whose change updates the cluster, or one of its own add-ons."""
    keys = (
        [key for key in _cluster_settings(new) if key not in _NOT_SENT]
        if new.system
        else ["queues", "metrics", "health"]
    )
    kept = {addon.name for addon in old.addons}
    keys += (key for addon in new.addons if addon.name in kept for key in addon.settings)
    keys += ("mirror" for addon in new.addons if addon.name in kept and (addon.images or addon.users_images))
    return list(dict.fromkeys(keys))


def silent_changes(
    old: ClusterPlan, new: ClusterPlan, old_workloads: Sequence[str], new_workloads: Sequence[str]
) -> list[str]:
    """Edits that no resource need show."""
    sent, ranked = _sent_to_cluster(old, new), priorities(old) | priorities(new)

    def settings(plan: ClusterPlan, patterns: Sequence[str]) -> dict[str, Any]:
        pools = {
            name: plan.pools[name].settings.model_dump(
                mode="json", by_alias=True, include=_SILENT if name in ranked else {*_SILENT, "priority"}
            )
            for name in old.pools
            if name in new.pools
        }
        cluster = {key: value for key, value in _cluster_settings(plan).items() if key not in sent}
        return {"cluster": cluster, "pools": pools, "workloads": list(patterns)}

    return list(differences(settings(old, old_workloads), settings(new, new_workloads)))


def _replacement(old: PoolPlan, new: PoolPlan) -> Change:
    before, after = (
        {"adopt": pool.settings.adopt, **pool.immutable_settings, "vmSize": pool.size.size, "gpuStack": pool.gpu_stack}
        | ({"mig": pool.settings.mig} if "mig" in old.immutable_settings | new.immutable_settings else {})
        for pool in (old, new)
    )
    first = "the old pool is deleted first" if new.settings.replace == "delete-first" else "the new pool is made first"
    if new.is_adopted:
        first = f"the live pool {new.azure_name} is taken over first"
    if differs_only_by_pin(old, new):
        first += ", unless it was made without driverVersion, and this is the driver that it runs or the default"
    return Change(new.name, "replace", "removes-nodes", [*differences(before, after), first])


def _edits(old: PoolPlan, new: PoolPlan, was: ClusterPlan, now: ClusterPlan) -> Iterator[str]:
    yield from differences(mutable_settings(old, was), mutable_settings(new, now))
    if proxy_config(now) and proxy_config(now) != proxy_config(was):
        yield "the proxy changes, so AKS drains and reimages every node"
    if old.gpu_software == new.gpu_software == "operator" and has_mixed_layouts(was) != has_mixed_layouts(now):
        edit = "gets the first" if has_mixed_layouts(now) else "loses the last"
        yield f"the operator {edit} pool with slices of several sizes, so its software restarts on every node"
    old_addons, new_addons = ({each.name: each for each in pool.addons if not each.is_on_demand} for pool in (old, new))
    moved = list(differences({IMAGES_KEY: image_prefix(was.settings)}, {IMAGES_KEY: image_prefix(now.settings)}))
    for name in old_addons | new_addons:
        yield from _addon_edits(name, old_addons.get(name), new_addons.get(name), moved)
    if not now.is_aks and old.size != new.size and _machine(old) != _machine(new):
        yield from differences(stated_values(old.settings.hardware), stated_values(new.settings.hardware), "hardware.")


def _machine(pool: PoolPlan) -> dict[str, Any]:
    """The parts of a scale set's model that `hardware` shapes."""
    return {
        "customData": custom_data(pool),
        "image": machines.image(pool.size),
        "acceleratedNetworking": machines.accelerated_networking(pool.size),
    }


def _addon_edits(name: str, old: Addon | None, new: Addon | None, moved: list[str]) -> list[str]:
    """`moved` tells of a change in where images come from."""
    reasons = list(differences(old.settings if old else {}, new.settings if new else {}))
    if old and new and (new.images or new.users_images):
        reasons += moved
    old_objects, new_objects = (list(addon.objects()) if addon else [] for addon in (old, new))
    if not reasons and old_objects != new_objects:
        reasons = [f"the add-on {name} {'changes' if old and new else 'is added' if new else 'is removed'}"]
    return reasons
