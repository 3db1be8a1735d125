"""Every pinned version, and what each is known to work with (vendors' sources, 2026-08)."""

from typing import NamedTuple

Version = tuple[int, ...]

RECOMMENDED_KUBERNETES = "1.36"

# AKS's release calendar on 2026-12-25.
AKS_OLDEST_LONG_TERM = (1, 32)
AKS_LEAVING_STANDARD = (1, 34)
AKS_NEWEST = (1, 37)

DEVICE_PLUGIN_IMAGE = "nvcr.io/nvidia/k8s-device-plugin:v0.20.0"
SMOKE_TEST_IMAGE = "nvcr.io/nvidia/k8s/cuda-sample:vectoradd-cuda12.5.0-ubuntu22.04"

# The long-term branch, and the last that drives V100 and older GPUs.
LONG_TERM_DRIVER = "580.173.02"

OPERATOR_REPOSITORY = "https://helm.ngc.nvidia.com/nvidia"
OPERATOR_VERSION = "v26.7.0"


class OperatorRelease(NamedTuple):
    since: Version
    latest: str
    oldest_kubernetes: Version
    newest_kubernetes: Version
    driver: str


OPERATOR_RELEASES = (  # newest first
    OperatorRelease((26, 7, 0), "v26.7.0", (1, 33), (1, 36), "595.91.07"),
    OperatorRelease((26, 3, 2), "v26.3.3", (1, 32), (1, 36), "580.126.20"),
    OperatorRelease((26, 3, 0), "v26.3.1", (1, 32), (1, 35), "580.126.20"),
    OperatorRelease((25, 10, 0), "v25.10.1", (1, 30), (1, 35), "580.105.08"),
    OperatorRelease((25, 3, 0), "v25.3.4", (1, 29), (1, 33), "580.82.07"),
    OperatorRelease((24, 9, 0), "v24.9.2", (1, 24), (1, 31), "550.144.03"),
    OperatorRelease((24, 3, 0), "v24.6.2", (1, 22), (1, 30), "550.90.07"),
)


def numbers(version: str) -> Version:
    return tuple(int(part) for part in version.removeprefix("v").split("."))


def minor(version: str) -> Version:
    return numbers(version)[:2]


def dotted(version: Version) -> str:
    return ".".join(map(str, version))


def is_newer(version: str, than: str) -> bool:
    """Patches count only when both have one: "1.36" stands for the newest patch."""
    one, other = numbers(version), numbers(than)
    depth = min(len(one), len(other))
    return one[:depth] > other[:depth]


def operator_release(version: str) -> OperatorRelease | None:
    return next((release for release in OPERATOR_RELEASES if numbers(version) >= release.since), None)
