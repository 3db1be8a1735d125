"""A pinned Helm release. helm.v3.Release, because helm.v4.Chart drops the charts' hooks."""

from __future__ import annotations

from typing import Any

import pulumi
import pulumi_kubernetes as k8s

from gpupools.plan.model import Manifest
from gpupools.versions import Chart


def release(
    name: str, chart: Chart, namespace: str, values: Manifest, opts: pulumi.ResourceOptions, **extra: Any
) -> pulumi.Resource:
    return k8s.helm.v3.Release(
        name,
        name=chart.name,
        namespace=namespace,
        chart=chart.name,
        version=chart.version,
        repository_opts=k8s.helm.v3.RepositoryOptsArgs(repo=chart.repository),
        values=values,
        timeout=900,
        **extra,
        opts=opts,
    )
