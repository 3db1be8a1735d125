"""What a pod's author meant by its selectors, and how far a pool is from that."""

import re
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from functools import cache, lru_cache

from gpupools import catalog
from gpupools.plan import mig, node_metadata
from gpupools.plan.vendors import AMD, NVIDIA, Vendor, vendor_of
from gpupools.workloads.fit.demand import Demand, is_gpu
from gpupools.workloads.fit.nodes import NodeGroup
from gpupools.workloads.fit.obstacles import required_terms

NAMES_A_POOL = (node_metadata.POOL, node_metadata.POOL_ID, "agentpool", "kubernetes.azure.com/agentpool")


@dataclass(frozen=True)
class Intent:
    pools: tuple[str, ...]
    models: frozenset[str]  # of GPU, without their memory: A100, not A100-80GB
    mig: str | None
    vendor: Vendor = field(hash=False)  # NVIDIA unless the pod names another
    selects_gpu_nodes: bool
    selects_spot: bool
    accepts_spot: bool

    def distance(self, group: NodeGroup) -> float:
        """How far the group is from what the pod meant, where a toleration costs 1 and a changed selector 10."""
        pool, distance = group.pool, 0.0
        if pool is None:
            return distance
        if self.pools:
            distance -= max(_likeness(name, pool.name, pool.azure_name) for name in self.pools)
        if self.models and family(pool.size.gpu_model) not in self.models:
            distance += 40
        if self.mig not in (pool.slices or [None]):
            distance += 12 if self.mig else 5
        if (pool.settings.spot and not self.accepts_spot) or (self.selects_spot and not pool.settings.spot):
            distance += 8
        if pool.is_system:
            distance += 15 if pool.taints else 1
        return distance


def intent_of(demand: Demand) -> Intent:
    spec = demand.role.spec
    wanted = list(spec.node_selector.items())
    for term in required_terms(spec) or ():
        positive = (each for each in term.match_expressions if each.operator in ("In", "Exists"))
        wanted += ((each.key, value) for each in positive for value in each.values or ("",))
    words = " ".join(f"{key.removeprefix('gpupools/')} {value}" for key, value in wanted).upper()
    models = _families() & set(re.split(r"[\W_]+", words))
    sizes = (catalog.find(value) for key, value in wanted if key.endswith("/instance-type"))
    models |= {family(size.gpu_model) for size in sizes if size and size.has_gpu}
    tolerated = [each.key for each in spec.tolerations]
    names_gpus = re.search("GPU|NVIDIA|ACCELERATOR|10DE", words) or any(map(is_gpu, tolerated))
    selects_spot = any(value == "spot" for _, value in wanted)
    gpu = demand.gpu or ""
    names_amd = re.search(r"\bAMD\b", words) or (AMD.resource in tolerated and NVIDIA.resource not in tolerated)
    return Intent(
        pools=tuple(value for key, value in wanted if key in NAMES_A_POOL),
        models=models,
        mig=mig.profile_in(gpu),
        vendor=vendor_of(gpu) or (AMD if names_amd else NVIDIA),
        selects_gpu_nodes=bool(models or names_gpus),
        selects_spot=selects_spot,
        accepts_spot=selects_spot or node_metadata.SPOT in tolerated,
    )


def family(gpu_model: str | None) -> str:
    return (gpu_model or "").partition("-")[0].upper()


@cache
def _families() -> frozenset[str]:
    return frozenset(family(size.gpu_model) for size in catalog.gpu_sizes() if size.gpu_model)


@lru_cache(4096)
def _likeness(written: str, name: str, azure_name: str) -> float:
    if written in (name, azure_name):
        return 60
    ratio = SequenceMatcher(None, written[:100].lower(), name).ratio()
    return 20 * ratio if ratio >= 0.6 else 0
