"""Which of Kubernetes' resource names stand for GPUs, or for network adapters that do RDMA."""

import re
from collections.abc import Mapping
from functools import lru_cache

from gpupools.plan.vendors import VENDOR_PREFIXES

# The makers let users rename their GPUs, so every name under their prefixes counts, unless it is other hardware's.
_ADAPTER = re.compile(r"rdma/|mellanox\.com/|(nvidia|amd)\.com/(.*(rdma|roce|sriov|mlnx|hostdev)|v?nics?$|ib(?![a-z]))")
_VIDEO_OR_FPGA = re.compile(r"amd\.com/(ama_|xilinx)")
_UNDER_ANOTHER_PREFIX = re.compile(r"[^/]+/.*(gpu|directx)")
_PORTION = re.compile(r"nvidia\.com/(gpumem|gpucores|priority)")


@lru_cache(1024)
def is_gpu(resource: str) -> bool:
    """Whether it stands for GPUs or for parts of them, whoever advertises it."""
    is_likely = resource.startswith(VENDOR_PREFIXES) or _UNDER_ANOTHER_PREFIX.match(resource)
    return bool(is_likely) and not (is_adapter(resource) or _VIDEO_OR_FPGA.match(resource))


def gpus_in(resources: Mapping[str, object]) -> list[str]:
    """The GPU resource of each request and limit in a container's `resources`, however badly that is written."""
    amounts = (asked for key in ("limits", "requests") if isinstance(asked := resources.get(key), dict))
    return [
        name for asked in amounts for name, amount in asked.items() if is_gpu(name) and amount not in (0, "0", None)
    ]


def is_device(resource: str) -> bool:
    """Whether a maker's plugin counts it in things that a pod can be given: GPUs, slices, shares or partitions."""
    return resource.startswith(VENDOR_PREFIXES) and is_gpu(resource) and not is_portion(resource)


def is_portion(resource: str) -> bool:
    """Whether it only tells HAMi's scheduler how much of a GPU a pod wants. No node need advertise it."""
    return bool(_PORTION.match(resource))


@lru_cache(1024)
def is_adapter(resource: str) -> bool:
    return bool(_ADAPTER.match(resource))
