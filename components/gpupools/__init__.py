"""Kubernetes clusters on Azure that mix CPU and GPU nodes."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from gpupools.cluster import GpuCluster
    from gpupools.config.cluster import ClusterSettings
    from gpupools.config.pool import PoolSettings

__all__ = ["ClusterSettings", "GpuCluster", "PoolSettings"]

_HOMES = {"GpuCluster": "cluster", "ClusterSettings": "config.cluster", "PoolSettings": "config.pool"}


def __getattr__(name: str) -> Any:
    # Lazy, so that `gpupools check` never pays for importing Pulumi.
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
