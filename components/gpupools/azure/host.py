"""What GpuCluster needs from either kind of cluster."""

from __future__ import annotations

from abc import ABC, abstractmethod

import pulumi

from gpupools.plan.model import PoolPlan


class Host(pulumi.ComponentResource, ABC):
    cluster_name: pulumi.Output[str]
    resource_group: pulumi.Output[str]
    kubeconfig: pulumi.Output[str]
    identifier: pulumi.Output[str]  # changes only when the cluster is replaced
    owner: pulumi.Resource | None = None  # deleting it takes everything in Kubernetes along
    ready: list[pulumi.Resource]  # what must exist before anything is deployed

    @abstractmethod
    def add_pool(self, name: str, pool: PoolPlan, opts: pulumi.ResourceOptions) -> pulumi.Resource: ...
