"""NVIDIA's GPU Operator: one release, and a driver for each pool."""

from __future__ import annotations

import pulumi
import pulumi_kubernetes as k8s

from gpupools import versions
from gpupools.config.cluster import ClusterSettings
from gpupools.kubernetes.helm import release
from gpupools.plan import gpu_software, operator
from gpupools.plan.model import PoolPlan


class GpuOperator(pulumi.ComponentResource):
    def __init__(
        self, name: str, cluster: ClusterSettings, after: list[pulumi.Resource], opts: pulumi.ResourceOptions
    ) -> None:
        super().__init__("gpupools:index:GpuOperator", name, None, opts)
        self._cluster = cluster
        namespace = k8s.core.v1.Namespace(
            name,
            **gpu_software.namespace(operator.NAMESPACE),
            opts=pulumi.ResourceOptions(parent=self, depends_on=after),
        )
        configs = k8s.core.v1.ConfigMap(
            name,
            **operator.plugin_configs(),
            opts=pulumi.ResourceOptions(parent=self, depends_on=[namespace]),
        )
        self._release = release(
            name,
            versions.OPERATOR._replace(version=cluster.operator.version),
            operator.NAMESPACE,
            operator.helm_values(cluster),
            pulumi.ResourceOptions(parent=self, depends_on=[configs]),
            disable_openapi_validation=True,  # the chart upgrades its CRDs in a hook, after Helm validates
        )
        self.register_outputs({})

    def add_driver(self, name: str, pool: PoolPlan) -> pulumi.Resource:
        return k8s.apiextensions.CustomResource(
            name,
            api_version="nvidia.com/v1alpha1",
            kind="NVIDIADriver",
            **operator.nvidia_driver(pool, self._cluster),
            opts=pulumi.ResourceOptions(parent=self, depends_on=[self._release]),
        )
