"""Pods, and every kind that holds pod templates: Deployment, Job, JobSet, RayCluster, PyTorchJob and the like."""

import math
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from pydantic import ValidationError

from gpupools.config.documents import Steps
from gpupools.findings import show
from gpupools.workloads.kinds import unknown
from gpupools.workloads.kinds.objects import (
    ANY_TAINT,
    MAX_WORKLOADS,
    DoubtfulError,
    MalformedError,
    Object,
    TooManyError,
    count_at,
    refuse_misspelt,
    whole,
)
from gpupools.workloads.pod_spec import MisspeltError, PodSpec, meant_key
from gpupools.workloads.workload import PodRole, Workload, gpus_asked, map_at

_MISPLACED = "is misplaced or misspelt. Write resources: {requests: {...}, limits: {...}}."
_PLACEMENT = ("nodeSelector", "affinity", "tolerations")
_NOT_IN_SPEC = "belongs in the pod's spec, beside containers. Move it there."
_COUNTS = ("replicas", "parallelism")
_BUILT_IN = ("Deployment", "StatefulSet", "DaemonSet", "ReplicaSet", "ReplicationController", "Job", "CronJob")
_KNATIVE_MINIMUM = "autoscaling.knative.dev/min-scale"
_KIND = re.compile(r"[A-Za-z0-9-]+")
_PLAIN_NAME = re.compile(r"[\w.-]*")


def read(found: Object) -> list[Workload]:
    if found.kind == "Pod":
        role = role_of(found.value, (), 1)
        _refuse_other_than_text(role.template, ())
        return [found.workload([role])]
    if "containers" in found.spec and (found.kind.lower() in ("pod", "pods") or not _KIND.fullmatch(found.kind)):
        raise MalformedError(("kind",), "is missing or misspelt. Write kind: Pod.")
    if found.kind in _BUILT_IN and "containers" in map_at(found.spec, "template"):
        _check_built_in(found, [])
    roles = list(roles_under(found.value.get("spec"), ("spec",)))
    if found.kind in _BUILT_IN:
        _check_built_in(found, roles)
        stops_no_pod_first = found.kind == "Deployment" and _stops_no_pod_first(found.spec, roles[0].replicas)
        return [found.workload(roles, stops_no_pod_first=stops_no_pod_first)]
    if roles and not found.kind:
        raise MalformedError(("kind",), "is missing. Add it.")
    return _of_unknown_kind(found, roles)


def _of_unknown_kind(found: Object, roles: list[PodRole]) -> list[Workload]:
    """Its pod templates, and one pod of its largest request for GPUs if they hold none as large."""
    body, seen = unknown.body(found), [role.template for role in roles]
    gpus, resource = unknown.largest_request(body)
    in_templates = gpus_asked(seen)
    if found.kind and gpus > unknown.largest_request(seen)[0]:
        spec = {"containers": [{"resources": {"limits": {resource: gpus}}}], **ANY_TAINT}
        pods = 0 if in_templates else 1  # the request may be for the templates' own pods
        largest = role_of({"spec": spec}, (), pods, "GPUs", ("GPU requests outside any pod template",))
        return [found.workload([*roles, largest], has_unseen_defaults=True)]
    if not roles:
        return []
    if in_templates:
        is_partial = len(gpus_asked(body)) > len(in_templates)
    else:
        is_partial = unknown.mentions_gpus(body, frozenset(map(id, seen)))
    return [found.workload(roles, is_partial=is_partial, groups=count_at(found.spec, "replicas", ("spec",)))]


def _refuse_other_than_text(template: dict[str, Any], path: Steps) -> None:
    """Raises an error for a value that Kubernetes takes only as text, and YAML reads as a number or a boolean."""
    values: list[tuple[Steps, object]] = [
        (("metadata", part, key), value)
        for part in ("labels", "annotations")
        for key, value in map_at(template, "metadata", part).items()
    ]
    for part in ("initContainers", "containers"):
        for index, container in enumerate(template["spec"].get(part) or ()):
            for key in filter(container.get, ("command", "args", "env")):
                for position, item in enumerate(container[key] if isinstance(container[key], list) else ()):
                    value = map_at(item).get("value") if key == "env" else item
                    values.append((("spec", part, index, key, position), value))
    for steps, value in values:
        if isinstance(value, int | float):
            raise DoubtfulError((*path, *steps), "has a number or a boolean where Kubernetes needs text. Quote it.")


def _check_built_in(found: Object, roles: list[PodRole]) -> None:
    if not roles:
        remedy = "Check the indentation. If it is a patch, pipe in `kustomize build` instead."
        raise MalformedError(("spec",), f"has no pod template with containers. {remedy}")
    job = ("spec", "jobTemplate", "spec") if found.kind == "CronJob" else ("spec",)
    _refuse_other_than_text(roles[0].template, (*job, "template"))
    for depth in range(len(job) + 3):
        path = (*job, "template", "spec")[:depth]
        for key in map_at(found.value, *path):
            if path[-2:] != ("template", "spec") and key in (*_PLACEMENT, "resources", "initContainers"):
                raise DoubtfulError((*path, key), _MISPLACED if key == "resources" else _NOT_IN_SPEC)
            if (count := meant_key(key, _COUNTS)) and (key != count or path != job):
                raise DoubtfulError((*path, key), f"is misplaced or misspelt. Write {'.'.join(job)}.{count}.")


def _stops_no_pod_first(spec: dict[str, Any], replicas: int) -> bool:
    if map_at(spec, "strategy").get("type") == "Recreate":
        return False

    def pods(key: str) -> float:
        value = map_at(spec, "strategy", "rollingUpdate").get(key)
        if value is None:
            value = "25%"
        if isinstance(value, str) and re.fullmatch(r"[0-9]{1,9}%", value):
            return int(value[:-1]) * replicas / 100
        if type(value) is not int or value < 0:
            problem = f"{show(value)} is not a count or a share. Write one such as 1 or 25%."
            raise DoubtfulError(("spec", "strategy", "rollingUpdate", key), problem)
        return value

    surge, unavailable = math.ceil(pods("maxSurge")), math.floor(pods("maxUnavailable"))
    # Where both round to nothing, the Deployment controller takes one pod away.
    return surge > 0 and unavailable == 0


def roles_under(value: object, path: Steps, name: str = "") -> Iterator[PodRole]:
    """A role for each pod template at any depth, with the counts above it multiplied."""
    if isinstance(value, list):
        for index, item in enumerate(value):
            yield from roles_under(item, (*path, index), name)
    elif isinstance(value, dict):
        name = str(value.get("groupName") or value.get("name") or name)
        for key, inner in value.items():
            if key.lower().endswith("template") and _has_containers(map_at(inner, "spec")):
                pods = _count(value, path) * _group_share(value, key, path)
                yield role_of(inner, (*path, key), pods, name if key == "template" else key)
            elif key == "template" and isinstance(map_at(inner).get("containers"), list):
                raise DoubtfulError((*path, key, "containers"), "belongs under the template's spec. Indent it there.")
            elif isinstance(inner, dict | list):
                for index, role in enumerate(roles_under(inner, (*path, key), _named(key, name))):
                    if index == MAX_WORKLOADS:
                        raise TooManyError
                    yield replace(role, replicas=role.replicas * _count(value, path))


def _has_containers(spec: dict[str, Any]) -> bool:
    """Whether the spec lists containers. A misspelt list counts, so that it is reported."""
    return "containers" in spec or any(
        isinstance(inner, list) and key != "initContainers" and meant_key(key, ("containers",))
        for key, inner in spec.items()
    )


def _named(key: str, name: str) -> str:
    return name if key in ("spec", "template", "jobTemplate") else key


def _count(holder: dict[str, Any], path: Steps) -> int:
    def number(*keys: str) -> int:
        return next((whole(holder[key], (*path, key)) for key in keys if holder.get(key) is not None), 1)

    refuse_misspelt(holder, ("replicas", "minReplicas", "parallelism", "completions"), path)
    at_once = min(number("parallelism"), number("completions", "parallelism"))
    least_scale = str(map_at(holder, "template", "metadata", "annotations").get(_KNATIVE_MINIMUM))
    if re.fullmatch("[1-9][0-9]{0,8}", least_scale):
        return int(least_scale)
    return (
        max(number("replicas", "instances", "minReplicas"), number("minReplicas", "replicas", "instances"))
        * number("numOfHosts")
        * at_once
    )


def _group_share(holder: dict[str, Any], key: str, path: Steps) -> int:
    """The pods of this template in one group of a LeaderWorkerSet, whose `size` counts its leader."""
    if key != "workerTemplate":
        return 1
    size = count_at(holder, "size", path) or 1
    return size - 1 if holder.get("leaderTemplate") else size


def role_of(
    template: dict[str, Any], path: Steps, replicas: int, name: str = "", unmodelled: tuple[str, ...] = ()
) -> PodRole:
    for key in (*_PLACEMENT, "initContainers"):
        if key in template:
            raise MalformedError((*path, key), _NOT_IN_SPEC)
    try:
        spec = PodSpec.model_validate(template.get("spec") or {})
    except ValidationError as failure:
        problem = failure.errors()[0]
        is_in_affinity = problem["loc"][:1] == ("affinity",)
        if problem["loc"] == ("nodeAffinity",):
            raise DoubtfulError((*path, "spec", "nodeAffinity"), "belongs under affinity. Move it there.") from None
        remedies = {
            "missing": "is required. Add it.",
            "extra_forbidden": "is no field here. Check its spelling and indentation."
            if is_in_affinity
            else _MISPLACED,
            "none_required": _NOT_IN_SPEC if set(problem["loc"]) & set(_PLACEMENT) else _MISPLACED,
            "string_type": f"{show(problem['input'])} is not text. Quote it.",
        }
        general = f"{show(problem['input'])} does not fit here. {problem['msg']}."
        cause = problem.get("ctx", {}).get("error") or remedies.get(problem["type"], general)
        is_ignored = isinstance(cause, MisspeltError) or (is_in_affinity and problem["type"] == "extra_forbidden")
        kind = DoubtfulError if is_ignored else MalformedError
        raise kind((*path, "spec", *problem["loc"]), str(cause)) from None
    return PodRole(name if _PLAIN_NAME.fullmatch(name) else show(name), replicas, spec, template, unmodelled)
