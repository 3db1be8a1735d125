"""What GpuCluster needs from either kind of cluster."""

from __future__ import annotations

from abc import ABC, abstractmethod

import pulumi

from gpupools import catalog
from gpupools.azure.conflicts import retry_conflicts
from gpupools.plan.model import PoolPlan


class Host(pulumi.ComponentResource, ABC):
    cluster_name: pulumi.Output[str]
    resource_group: pulumi.Output[str]
    kubeconfig: pulumi.Output[str]
    identifier: pulumi.Output[str]  # changes only when the cluster is replaced
    owner: pulumi.Resource | None = None  # deleting it takes everything in Kubernetes along
    ready: list[pulumi.Resource]  # what must exist before anything is deployed

    def __init__(self, token: str, name: str, opts: pulumi.ResourceOptions) -> None:
        super().__init__(token, name, None, opts)
        self.hooks = retry_conflicts(name)

    @abstractmethod
    def add_pool(self, name: str, pool: PoolPlan, opts: pulumi.ResourceOptions) -> pulumi.Resource: ...


def respelt_size(pool: PoolPlan, path: str) -> list[str]:
    """A path to ignore. Azure takes a size in any letter case, but the provider would replace the pool for it.

    The hash in the pool's name covers a real change, and a replacement is sent the new size.
    """
    known = catalog.find(pool.size.size)
    return [] if known and known.size == pool.settings.vm_size else [path]


def pool_options(
    pool: PoolPlan, parent: pulumi.Resource, owner: pulumi.Resource | None, opts: pulumi.ResourceOptions
) -> pulumi.ResourceOptions:
    return opts.merge(
        pulumi.ResourceOptions(
            parent=parent,
            protect=pool.settings.protect or None,
            deleted_with=owner,
            # Stated either way: for a named resource the provider would always delete first.
            delete_before_replace=pool.settings.replace == "delete-first",
        )
    )
