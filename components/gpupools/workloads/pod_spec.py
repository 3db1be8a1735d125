"""The parts of a pod's spec that decide where it can run. Everything else is ignored."""

import difflib
import math
import re
from decimal import Decimal
from functools import lru_cache
from typing import Annotated, Any, ClassVar, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, PlainValidator, model_validator
from pydantic.alias_generators import to_camel

from gpupools.findings import letters_of, show

_QUANTITY = re.compile(r"\+?(\d{1,30}\.?\d{0,30}|\.\d{1,30})([eE][-+]?\d{1,2}|[KMGTPE]i|[numkMGTPE]?)", re.ASCII)
_SUFFIXES = {
    **{suffix: Decimal(10) ** (3 * power) for power, suffix in enumerate(["n", "u", "m", "", *"kMGTPE"], -3)},
    **{f"{letter}i": Decimal(1024) ** power for power, letter in enumerate("KMGTPE", 1)},
}
# The fewest and most values that each operator of a selector takes.
_VALUES = {
    **dict.fromkeys(("In", "NotIn"), (1, math.inf, "List its values.")),
    **dict.fromkeys(("Exists", "DoesNotExist"), (0, 0, "Remove its values.")),
    **dict.fromkeys(("Gt", "Lt"), (1, 1, "Give it one value.")),
}


def thousandths(value: object) -> int:
    """A Kubernetes quantity, in the thousandths that the API server rounds it up to."""
    if not isinstance(value, (str, int, float)) or (amount := _parsed(str(value))) is None:
        raise ValueError(f"{show(value)} is not a quantity. Write one such as 2, 500m or 16Gi.")
    return amount


@lru_cache(4096)
def _parsed(text: str) -> int | None:
    if not (match := _QUANTITY.fullmatch(text.strip())):
        return None
    scale = _SUFFIXES.get(match[2]) or Decimal(f"1{match[2]}")
    return math.ceil(Decimal(match[1]) * scale * 1000)


@lru_cache(1024)
def _resource_name(name: str) -> str:
    if not name.isprintable():
        raise ValueError("is not the name of a resource. Remove its control characters.")
    return name


Amounts = dict[Annotated[str, AfterValidator(_resource_name)], Annotated[int, PlainValidator(thousandths)]]


class MisspeltError(ValueError):
    pass


@lru_cache(4096)
def meant_key(key: str, choices: tuple[str, ...]) -> str | None:
    """The choice that a key is, or is a slip of the pen for."""
    by_letters = {letters_of(choice): choice for choice in choices}
    nearest = difflib.get_close_matches(letters_of(key)[:100], by_letters, n=1, cutoff=0.85)
    return by_letters[nearest[0]] if nearest else None


@lru_cache(4096)
def _refuse_misspelt(keys: tuple[str, ...], choices: tuple[str, ...]) -> None:
    for key in keys:
        if (meant := meant_key(key, choices)) and meant != key and key != "resource":
            raise MisspeltError(f"{show(key)} is misspelt, so it would be ignored. Write {meant}.")


class Part(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, defer_build=True)
    deciding: ClassVar[tuple[str, ...]] = ()  # keys whose misspelling would change the verdict unnoticed

    @model_validator(mode="before")
    @classmethod
    def _as_written(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        # Charts render `tolerations:` with nothing under it.
        if None in data.values():
            data = {key: value for key, value in data.items() if value is not None}
        _refuse_misspelt(tuple(data), cls.deciding)
        return data


class Resources(Part, extra="forbid"):  # or a misplaced request would pass for none
    requests: Amounts = Field(default_factory=dict)
    limits: Amounts = Field(default_factory=dict)
    claims: Any = None

    @property
    def asked(self) -> dict[str, int]:
        """The requests, with a limit standing in for each missing one."""
        return self.limits | self.requests


class Port(Part):
    deciding = ("hostPort",)
    host_port: int = 0
    container_port: int = 0
    protocol: str = "TCP"
    host_ip: str = Field("", alias="hostIP")


class Mount(Part):
    mount_path: Any = None


class Container(Part):
    deciding = ("resources", "requests", "limits", "restartPolicy", "nodeSelector", "affinity", "tolerations")
    resources: Resources | None = None
    restart_policy: str = ""
    ports: tuple[Port, ...] = ()
    volume_mounts: tuple[Mount, ...] = ()
    # These are here only when misspelt, or when their indentation slipped.
    resource: None = None
    requests: None = None
    limits: None = None
    node_selector: None = None
    affinity: None = None
    tolerations: None = None


class Toleration(Part):
    model_config = ConfigDict(frozen=True)
    deciding = ("operator", "value", "effect")

    key: str = ""
    operator: Literal["Equal", "Exists", "", "Gt", "Lt"] = "Equal"
    value: str = ""
    effect: Literal["", "NoSchedule", "PreferNoSchedule", "NoExecute"] = ""
    toleration_seconds: int | None = None

    @model_validator(mode="after")
    def _is_accepted(self) -> "Toleration":
        if not self.key and self.operator != "Exists":
            raise ValueError("has no key. Add one, or write operator: Exists to tolerate every taint.")
        if self.value and self.operator == "Exists":
            raise ValueError("has both a value and operator: Exists. Remove one.")
        return self


class Requirement(Part):
    key: str
    operator: Literal["In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt"]
    values: tuple[str, ...] = ()

    @model_validator(mode="after")
    def _is_accepted(self) -> "Requirement":
        least, most, remedy = _VALUES[self.operator]
        if not least <= len(self.values) <= most:
            raise ValueError(f"has operator: {self.operator}. {remedy}")
        return self


class NodeTerm(Part, extra="forbid"):
    match_expressions: tuple[Requirement, ...] = ()
    match_fields: tuple[Requirement, ...] = ()


class NodeTerms(Part, extra="forbid"):
    node_selector_terms: tuple[NodeTerm, ...] = ()


class NodeAffinity(Part, extra="forbid"):
    preferred_during_scheduling_ignored_during_execution: Any = None
    required_during_scheduling_ignored_during_execution: NodeTerms | None = None


class LabelSelector(Part):
    deciding = ("matchLabels", "matchExpressions")
    match_labels: dict[str, str] = {}
    match_expressions: tuple[Requirement, ...] = ()


class PodTerm(Part):
    topology_key: str
    label_selector: LabelSelector | None = None


class PodAffinity(Part, extra="forbid"):
    preferred_during_scheduling_ignored_during_execution: Any = None
    required_during_scheduling_ignored_during_execution: tuple[PodTerm, ...] = ()


class Affinity(Part, extra="forbid"):
    node_affinity: NodeAffinity | None = None
    pod_affinity: PodAffinity | None = None
    pod_anti_affinity: PodAffinity | None = None


class PodSpec(Part):
    deciding = (
        *("containers", "initContainers", "resources", "nodeSelector", "affinity", "tolerations"),
        *("topologySpreadConstraints", "hostNetwork", "nodeName", "runtimeClassName", "resourceClaims"),
    )
    containers: tuple[Container, ...] = Field(min_length=1)
    init_containers: tuple[Container, ...] = ()
    resources: Resources | None = None
    overhead: Amounts = Field(default_factory=dict)
    node_selector: dict[str, str] = Field(default_factory=dict)
    affinity: Affinity | None = None
    tolerations: tuple[Toleration, ...] = ()
    topology_spread_constraints: tuple[dict[str, Any], ...] = ()
    host_network: bool = False
    node_name: str = ""
    scheduler_name: str = ""
    runtime_class_name: str = ""
    scheduling_gates: tuple[Any, ...] = ()
    resource_claims: tuple[Any, ...] = ()
    volumes: tuple[dict[str, Any], ...] = ()
    # These are here only when their indentation slipped.
    requests: None = None
    limits: None = None
    node_affinity: None = None
