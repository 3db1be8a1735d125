"""Sharing NVIDIA's GPUs only where it can work."""

from collections.abc import Iterator

from gpupools import catalog
from gpupools.findings import Finding, error, show, warning
from gpupools.nested import value_at
from gpupools.plan import mig
from gpupools.plan.model import ClusterPlan, PoolPlan
from gpupools.rules.operator import variable_in

_OLD_GPUS = ("K80", "M60", "P40", "P100", "V100")  # below compute capability 7.5
_MPS_SHARES_ON_OLD_GPUS = 16


def check_pool(pool: PoolPlan, plan: ClusterPlan) -> Iterator[Finding]:
    settings = pool.settings
    if problems := [problem for profile in pool.slices for problem in _profile(pool, profile)]:
        yield problems[0]
    elif pool.is_mixed:
        yield from _mixed(pool, plan)
    if settings.mps and (problem := _against_mps(pool)):
        yield error("mps-impossible", f"{pool.path}.mps", problem)
    if settings.time_slicing and not pool.gpu_software:
        message = f"{would_do_nothing(pool)} Configure it in your own plugin instead."
        yield error("time-slicing-unused", f"{pool.path}.timeSlicing", message)
    elif (
        pool.gpus_per_node != pool.size.gpus
        and pool.autoscaled
        and pool.min_count == 0
        and plan.is_aks
        and not pool.is_mixed
    ):
        yield warning(
            "shared-gpus-from-zero",
            f"{pool.path}.{way.key if (way := pool.way_of_sharing) else 'mig'}",
            f"while the pool has no nodes, AKS's autoscaler counts physical GPUs ({pool.size.gpus} per node, not "
            f"{pool.gpus_per_node}), so it may start more nodes than the pods need. Set minCount: 1 to avoid that.",
        )


def would_do_nothing(pool: PoolPlan) -> str:
    if not pool.settings.governs("gpuStack"):
        return "would do nothing, because an adopted pool gets GPU software only if it states gpuStack."
    cause = "gpuStack is none" if pool.gpu_stack == "none" else "cluster.installGpuSoftware is false"
    return f"would do nothing, because {cause}."


def _mig_unused(pool: PoolPlan) -> Finding:
    problem = f"{would_do_nothing(pool)} Partition the GPUs with your own software instead."
    return error("mig-unused", f"{pool.path}.mig", problem)


def _against_mps(pool: PoolPlan) -> str | None:
    settings, model = pool.settings, pool.size.gpu_model or ""
    if settings.mig or settings.time_slicing:
        other = "mig" if settings.mig else "timeSlicing"
        return f"cannot go with {other}, since NVIDIA's device plugin refuses the pair. Remove one of the two."
    if pool.size.quirks.host_enables_mig:
        return f"does not work on a MIG instance, and Azure hands out the {model} as one. Use timeSlicing."
    if pool.is_adopted:
        return (
            "needs new nodes, and an adopted pool keeps its own. Remove it, or remove adopt, which replaces the pool."
        )
    if not pool.gpu_software:
        return f"{would_do_nothing(pool)} Configure it in your own plugin instead."
    if model.startswith(_OLD_GPUS) and pool.pods_per_device > _MPS_SHARES_ON_OLD_GPUS:
        return (
            f"is more than the {_MPS_SHARES_ON_OLD_GPUS} that NVIDIA's device plugin allows on the {model}. Lower it."
        )
    return None


def _mixed(pool: PoolPlan, plan: ClusterPlan) -> Iterator[Finding]:
    path, model, values = f"{pool.path}.mig", pool.size.gpu_model, plan.settings.operator.values
    if pool.slices not in mig.layouts(model):
        nearest = mig.as_text(mig.nearest(pool.slices, model))
        yield error(
            "mig-layout", path, f"one {model} has no room for these slices. The nearest that fits is {nearest}."
        )
    if not pool.gpu_software:
        yield _mig_unused(pool)
    if pool.settings.time_slicing:
        problem = "does not go with slices of several sizes. Remove it, or write one profile under mig."
        yield error("mig-mixed-shared", f"{pool.path}.timeSlicing", problem)
    stated = [f"{part}.env" for part in ("devicePlugin", "gfd") if variable_in(values, part, "MIG_STRATEGY")]
    for key in [*stated, *(["migManager.config"] if value_at(values, "migManager.config") else [])]:
        problem = f"is refused with {path}, for which gpupools sets the layouts and MIG_STRATEGY itself. Remove yours."
        yield error("operator-value-locked", f"cluster.operator.values.{key}", problem)
    if plan.is_aks:
        yield from _unseen_by_the_autoscaler(pool, plan)


def _unseen_by_the_autoscaler(pool: PoolPlan, plan: ClusterPlan) -> Iterator[Finding]:
    cause = "AKS labels these nodes as having GPUs, and the autoscaler does not count slices of several sizes as GPUs"
    others = [each.path for each in plan.all_pools if each.autoscaled]
    if pool.autoscaled:
        remedy = "Write a fixed count, without spot. Or use a pool for each profile, or kind: vmss."
        yield error("mig-mixed-autoscaled", f"{pool.path}.mig", f"{cause}, so it would delete them as broken. {remedy}")
    elif (others or plan.is_existing) and "mig-mixed-stops-autoscaler" not in plan.settings.acknowledge:
        which = others[0] if others else "any pool of this cluster"
        yield error(
            "mig-mixed-stops-autoscaler",
            f"{pool.path}.mig",
            f"{cause}. One such node can stop it from scaling {which}. Use a pool for each profile, a cluster where "
            "nothing autoscales, or kind: vmss. To try anyway, add mig-mixed-stops-autoscaler to cluster.acknowledge.",
        )


def _profile(pool: PoolPlan, asked: str) -> Iterator[Finding]:
    path, model = f"{pool.path}.mig", pool.size.gpu_model
    profiles = catalog.mig_profiles(model) if pool.size.mig else {}
    on_aks = [name for name, profile in profiles.items() if profile.on_aks]
    if not profiles and pool.settings.hardware and catalog.mig_profiles(model):
        message = (
            f"this size is not known to allow MIG (Multi-Instance GPU). If its {model} does, write hardware.mig: true."
        )
        yield error("mig-unknown", path, message)
    elif not profiles:
        sizes = catalog.cheapest(lambda size: size.mig and asked in catalog.mig_profiles(size.gpu_model))
        names = ", ".join(size.size for size in (sizes or catalog.cheapest(lambda size: size.mig))[:3])
        message = (
            f"the {model or 'GPU'} of this VM size cannot be partitioned. Use timeSlicing, or a size such as {names}."
        )
        yield error("mig-unsupported", path, message)
    elif asked not in profiles:
        names = ", ".join(on_aks if pool.driver_owner == "aks" and on_aks else profiles)
        yield error("mig-profile", path, f"{show(asked)} is not a profile of the {model}. Write one of {names}.")
    elif pool.gpu_stack == "none" and pool.settings.governs("gpuStack"):
        yield _mig_unused(pool)
    elif pool.is_mixed and pool.gpu_stack != "operator":
        yield error(
            "mig-needs-operator", path, "only the GPU Operator makes slices of several sizes. Use gpuStack: operator."
        )
    elif pool.driver_owner == "custom-data":
        message = (
            "does not work with gpuStack: device-plugin on vmss, because partitioning a GPU can need a reboot while "
            "the node is joining. Use gpuStack: operator."
        )
        yield error("mig-needs-operator", path, message)
    elif pool.driver_owner == "aks" and not profiles[asked].on_aks:
        others = f", or one of {', '.join(on_aks)}" if on_aks else ""
        message = f"AKS cannot partition GPUs with the profile {show(asked)}. Use gpuStack: operator{others}."
        yield error("mig-needs-operator", path, message)
