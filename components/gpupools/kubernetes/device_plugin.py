"""NVIDIA's device plugin for one pool."""

from __future__ import annotations

import pulumi
import pulumi_kubernetes as k8s

from gpupools.plan import gpu_software
from gpupools.plan.model import PoolPlan


class DevicePlugin(pulumi.ComponentResource):
    def __init__(
        self, name: str, pool: PoolPlan, namespace: str, after: pulumi.Resource, opts: pulumi.ResourceOptions
    ) -> None:
        super().__init__("gpupools:index:DevicePlugin", name, None, opts)
        config = k8s.core.v1.ConfigMap(
            name,
            **gpu_software.plugin_config_map(pool, namespace),
            opts=pulumi.ResourceOptions(parent=self, depends_on=[after]),
        )
        self.resource = k8s.apps.v1.DaemonSet(
            name,
            **gpu_software.plugin_daemon_set(pool, namespace),
            opts=pulumi.ResourceOptions(parent=self, depends_on=[config]),
        )
        self.register_outputs({})
