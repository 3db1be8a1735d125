"""The Pulumi program: read the stack's config, make one GpuCluster, export its outputs."""

import pulumi
from pulumi.runtime import config as runtime_config

from gpupools.cluster import GpuCluster, refusal
from gpupools.config.parse import LOCATION_KEY, PROJECT
from gpupools.config.stackfile import settings_from_config
from gpupools.plan.cluster import review


def main() -> None:
    config = _config()
    settings = settings_from_config(config, [key for key in config if runtime_config.is_config_secret(key)])
    result = review(settings, pulumi.get_stack())
    if result.plan is None:
        raise refusal(result.findings)
    cluster = GpuCluster(
        PROJECT, location=settings.location or None, cluster=result.plan.settings, pools=settings.pools
    )
    for name, value in cluster.outputs().items():
        pulumi.export(name, value)


def _config() -> dict[str, str]:
    # Every key is listed, which pulumi.Config cannot do, so that a misspelt one is an error.
    expected = (LOCATION_KEY, *(f"{PROJECT}:{key}" for key in ("cluster", "pools", "workloads")))
    keys = {*expected, *runtime_config.get_config_env(), *runtime_config.CONFIG.get()}
    return {key: value for key in sorted(keys) if (value := runtime_config.get_config(key)) is not None}
