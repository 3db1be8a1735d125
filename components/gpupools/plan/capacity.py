"""What a node has left for workloads, after the kernel, the kubelet and the per-node add-ons."""

from typing import NamedTuple

from gpupools.catalog import VmSize
from gpupools.plan.model import Room

DEFAULT_MAX_PODS = {"aks": 250, "vmss": 110}
EVICTION_MIB = 100

_KERNEL_SHARE = 0.03  # an estimate: the kubelet never sees all of a VM's nominal memory


class Overhead(NamedTuple):
    millicores: int
    memory_mib: int
    pods: int


# Budgets for the platform's DaemonSets. AKS publishes no requests; these cover what users' nodes show.
_DAEMONS = {"aks": Overhead(400, 600, 6), "vmss": Overhead(200, 200, 4)}
_GPU_DAEMONS = {"device-plugin": Overhead(0, 0, 1), "operator": Overhead(300, 400, 9)}


def reserved_millicores(vcpus: int) -> int:
    """AKS's scale, which our own nodes use too."""
    return {1: 60, 2: 100, 3: 120}.get(vcpus, 100 + 10 * vcpus)


def reserved_mib(memory_gib: float, max_pods: int) -> int:
    return int(min(20 * max_pods + 50, memory_gib * 1024 / 4))


def room_on(size: VmSize, kind: str, max_pods: int | None, gpu_software: str | None) -> Room:
    pods = max_pods or DEFAULT_MAX_PODS[kind]
    layers = (_DAEMONS[kind], _GPU_DAEMONS.get(gpu_software or "", Overhead(0, 0, 0)))
    daemons = Overhead(*map(sum, zip(*layers, strict=True)))
    millicores = memory_mib = None
    if vcpus := size.active_vcpus:
        millicores = max(0, vcpus * 1000 - reserved_millicores(vcpus) - daemons.millicores)
    if size.memory_gib:
        seen = int(size.memory_gib * 1024 * (1 - _KERNEL_SHARE))
        memory_mib = max(0, seen - reserved_mib(size.memory_gib, pods) - EVICTION_MIB - daemons.memory_mib)
    return Room(millicores, memory_mib, max(0, pods - daemons.pods))
