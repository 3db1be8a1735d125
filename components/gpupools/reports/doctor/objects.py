"""Questions about one Kubernetes object."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from gpupools.addons import SIGNATURES
from gpupools.plan.addon import Manifest, Signature
from gpupools.plan.gpu_resources import gpus_in
from gpupools.reports.doctor.events import minutes_since

PULL_FAILURES = ("ErrImagePull", "ImagePullBackOff", "InvalidImageName", "ErrImageNeverPull")
GPU_ANNOTATIONS = ("gpu-fraction", "gpu-memory")  # by which a pod asks the KAI scheduler for part of a GPU
PATIENCE_MINUTES = 5  # for what is starting or stopping, if nothing complains of it
FAILED_MINUTES = 60  # what has failed stays until it is deleted, and after this long it is history

_ANY_SOFTWARE = re.compile("|".join(kind.pattern for kind in SIGNATURES))


class Ref(NamedTuple):
    kind: str
    namespace: str
    name: str


def ref_of(raw: Manifest) -> Ref:
    return Ref(raw.get("kind", "Pod"), raw["metadata"].get("namespace", ""), raw["metadata"]["name"])


def owner_of(raw: Manifest) -> Ref | None:
    owners = raw["metadata"].get("ownerReferences")
    return Ref(owners[0]["kind"], raw["metadata"].get("namespace", ""), owners[0]["name"]) if owners else None


def status_of(raw: Manifest) -> Manifest:
    return status if isinstance(status := raw.get("status"), dict) else {}


def conditions_of(raw: Manifest) -> list[Manifest]:
    return statements_in(status_of(raw).get("conditions"))


def statements_in(listed: object) -> list[Manifest]:
    """The maps in a list, with only their text. A custom resource may have anything in its status."""
    maps = (each for each in listed if isinstance(each, dict)) if isinstance(listed, list) else ()
    return [{key: value for key, value in each.items() if isinstance(value, str)} for each in maps]


def condition(raw: Manifest, kind: str) -> Manifest:
    return next((each for each in conditions_of(raw) if each.get("type") == kind), {})


def labels_of(raw: Manifest) -> dict[str, str]:
    return raw["metadata"].get("labels") or {}


def full_name(raw: Manifest) -> str:
    return f"{raw['metadata']['namespace']}/{raw['metadata']['name']}"


def is_new(raw: Manifest) -> bool:
    return minutes_since(status_of(raw).get("startTime") or raw["metadata"].get("creationTimestamp")) < PATIENCE_MINUTES


def logs_command(pod: Manifest) -> str:
    return f"kubectl logs -n {pod['metadata']['namespace']} {pod['metadata']['name']}"


def describe_command(raw: Manifest) -> str:
    kind, namespace, name = ref_of(raw)
    group = raw.get("apiVersion", "").partition("/")[0]
    is_namesake = kind == "Job" and group != "batch"
    return f"kubectl describe {kind.lower()}{f'.{group}' * is_namesake} -n {namespace} {name}"


def container_statuses(pod: Manifest) -> list[Manifest]:
    status = status_of(pod)
    return [*(status.get("initContainerStatuses") or []), *(status.get("containerStatuses") or [])]


def is_live(pod: Manifest) -> bool:
    return status_of(pod).get("phase") not in ("Succeeded", "Failed")


def is_up(pod: Manifest) -> bool:
    """Whether each of its containers is ready or has finished, on a node that still reports."""
    if status_of(pod).get("phase") != "Running":
        return False
    ready = condition(pod, "Ready")
    if ready.get("status") == "False" and ready.get("reason") not in ("ContainersNotReady", "PodCompleted"):
        return False
    return all(each.get("ready") or _has_finished(each) for each in container_statuses(pod))


def _has_finished(status: Manifest) -> bool:
    return bool(((status.get("state") or {}).get("terminated") or {}).get("exitCode") == 0)


def pinned_to(pod: Manifest) -> list[str]:
    """The nodes that the pod's affinity names, as that of a DaemonSet's pod does."""
    fields = (field for each in maps_in(pod["spec"].get("affinity")) for field in each.get("matchFields") or [])
    return [name for field in fields for name in field.get("values") or []]


def software_kind(owner: Manifest, spec: Manifest) -> Signature | None:
    text = " ".join([owner["metadata"]["name"], *(container.get("image", "") for container in spec["containers"])])
    if not _ANY_SOFTWARE.search(text):
        return None
    return next(kind for kind in SIGNATURES if re.search(kind.pattern, text))


def maps_in(value: object) -> Iterator[Manifest]:
    """Each map in a value, at any depth."""
    left = [value]
    while left:
        each = left.pop()
        if isinstance(each, dict):
            yield each
            left += each.values()
        elif isinstance(each, list):
            left += each


def names_gpus(part: Manifest) -> bool:
    """Whether this map is a container's resources, or a pod's metadata, that ask for GPUs."""
    if isinstance(annotations := part.get("annotations"), dict) and any(map(annotations.get, GPU_ANNOTATIONS)):
        return True
    return bool(gpus_in(part))
