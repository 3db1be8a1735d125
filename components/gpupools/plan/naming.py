"""A pool's Azure name. This is a stored format: change what goes into the hash, and users' pools are replaced.

The table in `pool_fields.py` says which settings are hashed. Each is left out while at its default, so a new one
renames no pool.
"""

import hashlib
import json
import re
import string
from collections.abc import Sequence
from typing import Any

from gpupools.catalog import VmSize, size_key
from gpupools.config.cluster import ClusterSettings
from gpupools.config.pool import PoolSettings
from gpupools.plan.drivers import comes_with_the_node
from gpupools.plan.kinds import DEFAULT_OS_DISK_GIB
from gpupools.plan.overrides import fixed_in_pool, lower_case_id
from gpupools.plan.pool_fields import Edit, fields_on
from gpupools.plan.vendors import VENDORS

HASH_LENGTH = 4

_ALPHABET = string.digits + string.ascii_lowercase


def fixed_settings(
    pool: PoolSettings, size: VmSize, cluster: ClusterSettings, stack: str | None, max_pods: int | None
) -> dict[str, Any]:
    """Every effective setting that a running node cannot take up, less those at their default."""
    spellings = _spellings(pool, size, cluster, stack, max_pods)
    fixed = {}
    for row, use in fields_on(cluster.kind):
        if use.edit in (Edit.REPLACES, Edit.MAY_REPLACE):
            value = spellings[row.key] if row.key in spellings else row.value_in(pool)
            if value not in (None, row.default, {}, []):
                fixed[row.key] = lower_case_id(value)
    return fixed | fixed_in_pool(pool.overrides, cluster.kind)


def _spellings(
    pool: PoolSettings, size: VmSize, cluster: ClusterSettings, stack: str | None, max_pods: int | None
) -> dict[str, Any]:
    """The values that are not hashed as they are written. None leaves a setting out."""
    with_the_node = comes_with_the_node(stack)
    is_our_driver = with_the_node and not VENDORS[size.vendor].aks_installs_driver
    spellings: dict[str, Any] = {
        "vmSize": size_key(pool.vm_size),
        "adopt": None,  # it stands in for the whole name
        "overrides": None,  # each has a key of its own
        "gpuStack": None if with_the_node else stack,
        "spotMaxPrice": None if pool.spot_max_price == -1 else f"{pool.spot_max_price:.5f}",
        "maxPods": max_pods,
    }
    if is_our_driver:  # so that such a pool never shares a name with one whose driver is AKS's
        spellings["gpuStack"] = f"{size.vendor}-{stack}"
    if cluster.kind == "aks":  # where the operator changes a running node's partitions and driver
        # A pod names its size of slice, so other sizes need a handover, which evicts no pod that has nowhere to go.
        sizes = sorted(pool.mig) if isinstance(pool.mig, dict) else None
        return spellings | {
            "mig": pool.mig if with_the_node else sizes,
            "driverVersion": pool.driver_version if is_our_driver else None,
        }
    return spellings | {
        "kubernetesVersion": pool.kubernetes_version or cluster.kubernetes_version,
        "osDiskSizeGb": None if pool.os_disk_size_gb == DEFAULT_OS_DISK_GIB else pool.os_disk_size_gb,
        "osDiskType": None if pool.os_disk_type == "Managed" else pool.os_disk_type,
        "taints": sorted({str(taint) for taint in pool.taints}),
        "gpuTaint": None if pool.gpu_taint else "false",
    }


def azure_name(name: str, fixed: dict[str, Any]) -> str:
    return name_stem(name) + short_hash([name, fixed], HASH_LENGTH)


def without_driver(fixed: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in fixed.items() if key != "driverVersion"}


def hashed_system_name(vm_size: str, zones: Sequence[str]) -> str:
    """The name that the pool `system` of release 0.2.0 would get now. It had no other settings that are hashed."""
    return azure_name("system", {"vmSize": size_key(vm_size), **({"zones": sorted(zones)} if zones else {})})


def name_stem(name: str) -> str:
    return name[:8]  # AKS takes 12 characters


def dns_label(name: str, length: int) -> str:
    """The name in lower case and as a DNS label, with a hash in place of whatever does not fit."""
    label = re.sub(r"[^a-z0-9]+", "-", name.lower()).strip("-")
    return label if len(label) <= length else f"{label[: length - 5].rstrip('-')}-{short_hash(name, 4)}"


def short_hash(value: object, length: int) -> str:
    digest = hashlib.sha256(json.dumps(value, sort_keys=True, separators=(",", ":")).encode()).digest()
    number = int.from_bytes(digest)
    return "".join(_ALPHABET[number // 36**place % 36] for place in range(length))
