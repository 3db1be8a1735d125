"""Which pool a job runs on, and as how many pods."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from gpupools.addons import nvlink
from gpupools.catalog.prices import prices_in
from gpupools.config.pool import MAX_NODES
from gpupools.findings import InputError, show
from gpupools.plan import mig
from gpupools.plan.model import ClusterPlan, PoolPlan
from gpupools.plan.queues import amount_of
from gpupools.workloads.job.queue import Queue


@dataclass(frozen=True)
class Layout:
    pool: PoolPlan
    pods: int
    gpus_per_pod: int
    nodes: int
    has_nvlink: bool  # between the pool's nodes

    @property
    def gpus(self) -> int:
        return self.pods * self.gpus_per_pod

    @property
    def resource(self) -> str:
        (name,) = self.pool.gpu_resources
        return name

    @property
    def may_span_nodes(self) -> bool:
        """Whether its pods may land on several nodes. The scheduler spreads even pods that one node could hold."""
        return self.pods > 1 and self.pool.max_count > 1

    @property
    def uses_nvlink(self) -> bool:
        """Whether its pods claim NVLink to other nodes. Only one pod on a node can."""
        return self.has_nvlink and self.pods == self.nodes > 1

    @property
    def is_one_rack(self) -> bool:
        """Whether NVLink joins all of its nodes."""
        return self.uses_nvlink and self.nodes <= nvlink.RACK_NODES

    @property
    def needs_network(self) -> bool:
        return self.nodes > 1 and not self.is_one_rack

    @property
    def share_of_node(self) -> float:
        """The fraction of a node's GPUs that one pod takes."""
        if profile := mig.profile_in(self.resource):
            return mig.size_of(profile)[0] / mig.SEVENTHS / (self.pool.size.gpus or 1)
        return self.gpus_per_pod / self.pool.gpus_per_node


def choose_layout(
    plan: ClusterPlan, gpus: int, pool: PoolPlan | None, queue: Queue | None, profile: str | None = None
) -> Layout:
    if pool and not pool.size.has_gpu:
        raise InputError(f"{pool.name} has no GPUs. Name a GPU pool with --pool.", path="--gpus", id="job-does-not-fit")
    pools = [pool] if pool else _default_pools(plan)
    if not pools:
        remedy = "Add one, or name a pool with --pool."
        problem = f"the stack has no NVIDIA pool, and no AMD pool with its software. {remedy}"
        raise InputError(problem, path="--gpus", id="job-does-not-fit")
    if queue:
        pools = queue.open_pools(pools)
    pools = _with_one_slice(pools, profile)
    layouts = [layout for each in pools for layout in _layouts(each, gpus, plan) if layout.nodes <= each.max_count]
    if not layouts:
        raise _too_large(pools, gpus, plan, hint="" if pool or queue else _amd_hint(gpus, plan))
    best = best_of(layouts, queue, plan.location, is_pool_named=pool is not None)
    _refuse_tcp_beside_infiniband(best, plan)
    return best


def best_of(layouts: Sequence[Layout], queue: Queue | None, region: str, *, is_pool_named: bool) -> Layout:
    if queue:
        layouts = _within_quota(layouts, queue)
    allowed = layouts if is_pool_named else _without_spread_over_spot(layouts, region)
    return min(allowed, key=lambda layout: _preference(layout, region))


def _default_pools(plan: ClusterPlan) -> list[PoolPlan]:
    """The pools of one GPU maker, NVIDIA first. An image built for one maker's GPUs cannot move to another's."""
    nvidia = [each for each in plan.pools.values() if each.size.is_nvidia]
    return nvidia or [each for each in plan.pools.values() if each.gpu_stack == "device-plugin"]


def _with_one_slice(pools: Sequence[PoolPlan], profile: str | None) -> list[PoolPlan]:
    """The pools that have this profile, each as if it had no other. Without one, a job takes a pool's largest."""
    if profile is not None and not any(profile in each.slices for each in pools):
        offered = sorted({name for each in pools for name in each.slices}, key=mig.size_of)
        remedy = f"Write one of {', '.join(offered)}." if offered else "Leave it out, or set mig on a pool."
        problem = f"{show(profile)} is no MIG slice of {' or '.join(each.name for each in pools)}. {remedy}"
        raise InputError(problem, path="--slice", id="job-does-not-fit")

    def narrowed(pool: PoolPlan) -> PoolPlan:
        name = profile or max(pool.slices, key=mig.size_of)
        return replace(pool, settings=pool.settings.model_copy(update={"mig": {name: pool.slices[name]}}))

    return [narrowed(each) if each.is_mixed else each for each in pools if profile in (None, *each.slices)]


def _within_quota(layouts: Sequence[Layout], queue: Queue) -> list[Layout]:
    """The layouts that the queue can admit. Kueue would keep any other waiting for ever."""

    def most(layout: Layout) -> int:
        return amount_of(layout.resource, queue.most_gpus[layout.pool.name], layout.pool)

    if allowed := [each for each in layouts if each.gpus <= most(each)]:
        return allowed
    nearest = max(layouts, key=most)
    pool = nearest.pool.name
    raise InputError(
        f"{nearest.gpus} GPUs would wait for ever: {queue.name} can get {most(nearest)} on {pool}, counting "
        f"all that it may borrow from other queues. Ask for fewer, or raise {queue.quota_path(pool)}.",
        path="--gpus",
        id="job-over-quota",
    )


def _without_spread_over_spot(layouts: Sequence[Layout], region: str) -> list[Layout]:
    if safe := [each for each in layouts if not (each.may_span_nodes and each.pool.settings.spot)]:
        return safe
    best = min(layouts, key=lambda layout: _preference(layout, region))
    raise InputError(
        f"{best.gpus} GPUs are available only as {best.pods} pods on spot nodes, and the whole run stops "
        f"whenever Azure takes one back. To accept that, add --pool {best.pool.name}. Otherwise make room in a pool "
        "that is not spot.",
        path="--gpus",
        id="job-spans-spot-nodes",
    )


def _refuse_tcp_beside_infiniband(layout: Layout, plan: ClusterPlan) -> None:
    pool = layout.pool
    if layout.needs_network and pool.size.infiniband and "rdma" not in pool.settings.stated():
        from gpupools.workloads.fit import infiniband  # slow to import, and only a refusal needs it

        raise InputError(
            f"is not set, so this run's {layout.nodes} nodes would talk over TCP and leave their InfiniBand idle. "
            f"{infiniband.advice(pool, plan)} To accept TCP, write rdma: false.{_why_not_nvlink(layout, plan)}",
            path=f"{pool.path}.rdma",
            id="infiniband-needs-rdma",
        )


def _why_not_nvlink(layout: Layout, plan: ClusterPlan) -> str:
    pool = layout.pool
    if not pool.size.is_in_racks:
        return ""
    if layout.uses_nvlink:
        cause = f"a rack holds {nvlink.RACK_NODES}"
    else:
        cause = nvlink.obstacle(pool, plan) or f"it takes one pod on each. Ask for a multiple of {_usable(pool)} GPUs"
    return f" NVLink cannot join these nodes, since {cause}."


def _preference(layout: Layout, region: str) -> tuple[bool, int, bool, float, bool, int]:
    """A layout's sort key, of which the lowest is the best."""
    settings = layout.pool.settings
    splits_shared_gpus = layout.pool.is_mixed or (layout.pods > 1 and layout.pool.shares_gpus)
    talks_over_tcp = layout.needs_network and not settings.rdma
    size = layout.pool.size
    hourly = size.usd_per_hour_linux or prices_in(region).find(size.size).on_demand or float("inf")
    return splits_shared_gpus, layout.nodes, talks_over_tcp, hourly, not settings.spot, layout.pods


def _amd_hint(gpus: int, plan: ClusterPlan) -> str:
    """A sentence that names an AMD pool that holds the job, since beside NVIDIA's none is chosen unasked."""
    for pool in plan.pools.values():
        is_served = pool.gpu_stack == "device-plugin" and not pool.size.is_nvidia
        if is_served and any(layout.nodes <= pool.max_count for layout in _layouts(pool, gpus, plan)):
            return f" If your image is built for AMD's GPUs, add --pool {pool.name}."
    return ""


def _too_large(pools: Sequence[PoolPlan], gpus: int, plan: ClusterPlan, *, hint: str) -> InputError:
    from gpupools.workloads.fit.edits import new_errors  # slow to import, and only a refusal needs it

    largest = max(pools, key=lambda each: _usable(each) * each.max_count)
    needed = math.ceil(gpus / _usable(largest))
    can_grow = needed <= MAX_NODES and not new_errors(plan, [(largest.max_count_path, needed)])
    remedy = (
        f"raise {largest.max_count_path} to {needed}" if can_grow else "ask for fewer, or use a size with more GPUs"
    )
    holds = f"{largest.name} holds {_usable(largest) * largest.max_count} for one job"
    problem = f"{gpus} GPUs do not fit in one pool. {holds}: {remedy}.{hint}"
    return InputError(problem, path="--gpus", id="job-does-not-fit")


def _usable(pool: PoolPlan) -> int:
    """The separate devices that one job can be sure of on a node."""
    return 1 if pool.pods_per_device > 1 else min(pool.devices_per_node, pool.room.pods)


def _layouts(pool: PoolPlan, gpus: int, plan: ClusterPlan) -> list[Layout]:
    """Each split into equal pods, as launchers expect. A process uses only one MIG instance, so a pod gets one."""
    usable = _usable(pool)
    sizes = [each for each in range(1, (1 if pool.settings.mig else usable) + 1) if gpus % each == 0]
    has_nvlink = nvlink.joins_nodes(pool, plan)
    return [
        Layout(pool, gpus // each, each, math.ceil((gpus // each) / (usable // each)), has_nvlink) for each in sizes
    ]
