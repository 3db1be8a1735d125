"""Kubernetes objects as manifests hold them, and the ways of reading one that every kind shares."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from gpupools.config.documents import Steps
from gpupools.config.parse import path_text
from gpupools.findings import escaped, show
from gpupools.workloads.pod_spec import meant_key
from gpupools.workloads.workload import Account, Outcome, PodRole, Workload, map_at

MAX_WORKLOADS = 50_000
# For pods whose tolerations cannot be seen: if they do not fit even so, they do not fit.
ANY_TAINT = {"tolerations": [{"operator": "Exists"}]}


class MalformedError(Exception):
    def __init__(self, path: Steps, problem: str) -> None:
        super().__init__(f"{path_text(path)}: {problem}")


class DoubtfulError(MalformedError):
    """Kubernetes may still run the object, by ignoring this part or once a tool has filled it in."""


class TooManyError(Exception):
    """The manifests pass `MAX_WORKLOADS`."""


@dataclass(slots=True)
class Object:
    value: dict[str, Any]
    place: str
    kind: str
    name: str
    namespace: str
    scaled_by: str = ""  # the field of another object that sets its count

    @classmethod
    def of(cls, value: dict[str, Any], place: str) -> "Object":
        metadata = map_at(value, "metadata")
        name = metadata.get("name") or metadata.get("generateName") or ""
        return cls(value, place, str(value.get("kind") or ""), str(name), str(metadata.get("namespace") or ""))

    @property
    def spec(self) -> dict[str, Any]:
        return map_at(self.value, "spec")

    @property
    def path(self) -> str:
        return f"workloads.{escaped(self.kind)}/{escaped(self.name)}"

    def is_in_group(self, group: str) -> bool:
        return str(self.value.get("apiVersion") or group).partition("/")[0] == group

    def account(self, outcome: Outcome, reason: str = "") -> Account:
        return Account(escaped(self.kind), escaped(self.name), self.namespace, self.place, outcome, reason)

    def workload(self, roles: Iterable[PodRole], part: str = "", **facts: Any) -> Workload:
        name = escaped(f"{self.name}/{part}" if part else self.name)
        if self.scaled_by:
            roles = (replace(role, scaled_by=self.scaled_by) for role in roles)
        return Workload(
            escaped(self.kind),
            name,
            self.place,
            tuple(roles),
            namespace=self.namespace,
            api_version=str(self.value.get("apiVersion") or ""),
            metadata=map_at(map_at(self.spec, "jobTemplate") if self.kind == "CronJob" else self.value, "metadata"),
            spec=self.spec,
            **facts,
        )


class Index:
    """Finds the object that another refers to."""

    def __init__(self, objects: Iterable[Object]) -> None:
        self._named: dict[tuple[str, str], dict[str, list[Object]]] = defaultdict(lambda: defaultdict(list))
        for each in objects:
            self._named[each.kind, each.name][each.namespace].append(each)

    def find_all(self, kind: object, name: object, user: Object) -> list[Object]:
        """Those in the user's namespace, or else those that may be. An object without one may be applied to any."""
        by_namespace = self._named.get((str(kind), str(name)), {})
        if user.namespace:
            return by_namespace.get(user.namespace) or by_namespace.get("", [])
        return by_namespace.get("") or [each for some in by_namespace.values() for each in some]

    def find(self, kind: object, name: object, user: Object) -> Object | None:
        """The object that `user` refers to. Of several, it is the one applied last."""
        found = self.find_all(kind, name, user)
        return found[-1] if found else None


def whole(value: object, path: Steps) -> int:
    if type(value) is not int or value < 0:
        raise MalformedError(path, f"{show(value)} is not a count. Write a whole number, without quotes.")
    return value


def count_at(holder: dict[str, Any], key: str, path: Steps, default: int = 1) -> int:
    if holder.get(key) is None:
        refuse_misspelt(holder, (key,), path)
        return default
    return whole(holder[key], (*path, key))


def refuse_misspelt(holder: dict[str, Any], counts: tuple[str, ...], path: Steps) -> None:
    """Raises an error for a count under a slightly wrong key, which would otherwise pass for 1."""
    for key, value in holder.items():
        is_a_slip = type(value) is int and key not in counts and not key.startswith("max")
        if is_a_slip and (meant := meant_key(key, counts)) and meant[:3].lower() == key[:3].lower():
            raise DoubtfulError(
                (*path, key), f"is misspelt, so it would be ignored. Write {path_text((*path, meant))}."
            )


def maps_at(holder: dict[str, Any], key: str, path: Steps) -> list[dict[str, Any]]:
    items = holder.get(key) or []
    if not (isinstance(items, list) and all(isinstance(item, dict) for item in items)):
        raise MalformedError((*path, key), "is not a list of maps. Start each item with a dash.")
    return items


def merged(base: Any, patch: Any) -> Any:
    """The base with the patch laid over it. Maps merge by key, and named items by name; the rest is replaced."""
    if isinstance(base, dict) and isinstance(patch, dict):
        return base | {key: merged(base.get(key), value) for key, value in patch.items()}
    if isinstance(base, list) and isinstance(patch, list) and all("name" in map_at(item) for item in base + patch):
        old, new = ({str(item["name"]): item for item in items} for items in (base, patch))
        return list(merged(old, new).values())
    return base if patch is None else patch
