"""Lets a scale set keep its name when the stack file only spells out the driver that the operator gives it anyway.

A stated `driverVersion` is in a scale set's hash, and released pools depend on that. So the stack file alone cannot
say which of two names such a pool has.
"""

from collections.abc import Iterable
from dataclasses import replace

from gpupools.addons import with_addons
from gpupools.findings import Finding, warning
from gpupools.nested import value_at
from gpupools.plan.drivers import driver_version
from gpupools.plan.model import ClusterPlan, PoolPlan
from gpupools.plan.pool import plan_pool, plan_system
from gpupools.transition.record import PoolEntry
from gpupools.transition.running import Running


def with_running_names(plan: ClusterPlan, running: Running) -> ClusterPlan:
    kept = {key for key, pool in plan.pools.items() if _keeps_unpinned_name(pool, plan, running)}
    if not kept:
        return plan
    pools = {
        key: plan_pool(key, pool.settings, plan.settings, plan.name, hashes_driver=key not in kept)
        for key, pool in plan.pools.items()
    }
    return with_addons(replace(plan, pools=pools, system=plan_system(plan.settings), addons=()))


def differs_only_by_pin(old: PoolPlan, new: PoolPlan) -> bool:
    """Whether a pool seems to be replaced for its `driverVersion` alone, so that only `up` can tell if it is."""
    return old.azure_name != new.azure_name and old.unpinned_name == new.unpinned_name


def without_the_state(findings: Iterable[Finding], old: ClusterPlan, new: ClusterPlan) -> list[Finding]:
    """The findings, with a warning in place of each refusal by `protect` that may not come."""
    unsure = (pool for key, pool in new.pools.items() if key in old.pools and differs_only_by_pin(old.pools[key], pool))
    paths = {f"{pool.path}.protect" for pool in unsure}
    problem = "makes `pulumi up` refuse this edit if it replaces the pool. Run `pulumi preview` to see whether it does."
    return [
        warning("pin-may-replace", each.path, problem) if each.id == "protected" and each.path in paths else each
        for each in findings
    ]


def _keeps_unpinned_name(pool: PoolPlan, plan: ClusterPlan, running: Running) -> bool:
    own = running.pool(pool.unpinned_name)
    if own.live is None or own.state == "Deleting" or pool.azure_name in running.pools:
        return False
    unpinned = pool.settings.model_copy(update={"driver_version": None})
    default = driver_version(unpinned, pool.size, pool.driver_owner, plan.settings)
    stored = value_at(running.operator.drivers.get(own.name), "version")
    last_asked = running.record.pools.get(own.name, PoolEntry()).driver  # which no refresh changes
    is_mending = own.name in running.unfinished_gate.proving  # a driver that did not work
    return is_mending or pool.driver_version in (default, stored, last_asked)
