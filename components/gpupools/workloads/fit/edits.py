"""Edits of a pod or of the stack, as data, and what comes of applying them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal, TypeVar

from pydantic import BaseModel, ValidationError

from gpupools import rules
from gpupools.addons import with_addons
from gpupools.config.parse import StackSettings
from gpupools.config.pool import PoolSettings
from gpupools.findings import Finding, errors_in
from gpupools.plan.assemble import plan_cluster
from gpupools.plan.model import ClusterPlan
from gpupools.rules import dates
from gpupools.workloads.fit.daemon_sets import DaemonSets
from gpupools.workloads.fit.demand import Demand
from gpupools.workloads.fit.nodes import node_groups
from gpupools.workloads.fit.obstacles import Match, Matcher
from gpupools.workloads.fit.outcome import RoleOutcome, assess
from gpupools.workloads.pod_spec import Toleration, thousandths

Model = TypeVar("Model", bound=BaseModel)


@dataclass(frozen=True)
class Edit:
    """One step of a fix, which changes a pod or the stack.

    docs/guides/workloads.md says what each action does. `repair` is for a live node, and so only `doctor` offers it.
    """

    action: Literal["set", "select", "drop-affinity", "tolerate", "request", "drop-port", "replicas", "repair"]
    key: str
    value: Any
    words: str  # empty if another edit's words cover it
    role: int | None = None  # None for the stack

    def to_json(self) -> dict[str, Any]:
        return {"action": self.action, "role": self.role, "key": self.key, "value": self.value}


class Trials:
    """Judges a workload as it would be after some edits. Without a plan, no edit of the stack passes."""

    def __init__(self, matcher: Matcher, plan: ClusterPlan | None = None, daemon_sets: Sequence[Demand] = ()) -> None:
        self.matcher, self.plan, self._daemon_sets = matcher, plan, DaemonSets(daemon_sets)
        self.rdma_advice: dict[str, str] = {}  # by pool, once it has been tried
        self.rankings: dict[object, list[tuple[float, Match]]] = {}  # of pools, for pods that are alike
        self._matchers: dict[str, Matcher | None] = {"[]": matcher}

    def run(self, demands: Sequence[Demand], edits: Sequence[Edit]) -> list[RoleOutcome] | None:
        """Each role's outcome after the edits, or None if `check` would refuse the edited stack."""
        if (matcher := self.matcher_after(edits)) is None:
            return None
        edited = list(demands)
        for edit in edits:
            if edit.role is not None:
                edited[edit.role] = _edited_pod(edited[edit.role], edit)
        return assess(edited, matcher)

    def matcher_after(self, edits: Sequence[Edit]) -> Matcher | None:
        settings = [(edit.key, edit.value) for edit in edits if edit.action == "set"]
        if (key := repr(settings)) not in self._matchers:
            self._matchers[key] = self._checked(self.plan, settings) if self.plan else None
        return self._matchers[key]

    def _checked(self, plan: ClusterPlan, settings: Sequence[tuple[str, Any]]) -> Matcher | None:
        try:
            edited = _edited_plan(plan, settings)
        except ValidationError:
            return None
        if _errors(edited).keys() - self._known_errors:
            return None
        matcher, stuck = self._beside_daemon_sets(edited)
        return None if stuck - self._known_stuck else matcher

    @cached_property
    def _known_errors(self) -> set[tuple[str, str]]:
        return set(_errors(self.plan)) if self.plan else set()

    @cached_property
    def _known_stuck(self) -> set[int]:
        return self._beside_daemon_sets(self.plan)[1] if self.plan else set()

    def _beside_daemon_sets(self, plan: ClusterPlan) -> tuple[Matcher, set[int]]:
        settled = [self._daemon_sets.on(group) for group in node_groups(plan)]
        matcher = Matcher([group for group, _ in settled], admitted=self.matcher.admitted)
        return matcher, {index for _, stuck in settled for index in stuck}


def new_errors(plan: ClusterPlan, settings: Sequence[tuple[str, Any]]) -> list[Finding]:
    """What `check` would refuse after these edits of the stack, and does not now."""
    known = _errors(plan)
    return [finding for key, finding in _errors(_edited_plan(plan, settings)).items() if key not in known]


def _errors(plan: ClusterPlan) -> dict[tuple[str, str], Finding]:
    return {(each.id, each.path): each for each in errors_in([*rules.check(plan), *dates.check(plan, None)])}


def _edited_plan(plan: ClusterPlan, settings: Sequence[tuple[str, Any]]) -> ClusterPlan:
    cluster, pools = plan.settings, {name: pool.settings for name, pool in plan.pools.items()}
    for path, value in settings:
        match path.split("."):
            case ["cluster", "system", key]:
                cluster = cluster.model_copy(update={"system": _with_setting(cluster.system, key, value)})
            case ["cluster", "queues", team, "gpus", name]:
                queue = cluster.queues[team].model_copy(update={"gpus": cluster.queues[team].gpus | {name: value}})
                cluster = cluster.model_copy(update={"queues": cluster.queues | {team: queue}})
            case ["pools", name]:
                pools[name] = PoolSettings.model_validate(value)
            case ["pools", name, "labels", key]:
                pools[name] = _with_setting(pools[name], "labels", pools[name].labels | {key: value})
            case ["pools", name, key]:
                pools[name] = _with_setting(pools[name], key, value)
    return with_addons(plan_cluster(StackSettings(plan.location, cluster, pools), cluster, plan.name))


def _with_setting(settings: Model, key: str, value: object) -> Model:
    """A copy of the settings with this value, which is validated as a stack file's would be."""
    model = type(settings)
    name = next(name for name, field in model.model_fields.items() if field.alias == key)
    stated = model.model_validate({"vmSize": dict(settings)["vm_size"], key: value})
    return settings.model_copy(update={name: getattr(stated, name)})


def _edited_pod(demand: Demand, edit: Edit) -> Demand:
    spec = demand.role.spec
    changes: dict[str, Any]
    match edit.action:
        case "request":
            requests = {name: asked for name, asked in demand.requests.items() if name != edit.key}
            mentioned = [name for name in demand.mentioned if name != edit.key]
            if edit.value is None:
                return replace(demand, requests=requests, mentioned=mentioned)
            requests[edit.key] = thousandths(edit.value)
            return replace(demand, requests=requests, mentioned=[*mentioned, edit.key])
        case "replicas":
            return replace(demand, role=replace(demand.role, replicas=edit.value))
        case "drop-port":
            return replace(demand, host_ports=demand.host_ports - {edit.key})
        case "select":
            selector = spec.node_selector | {edit.key: edit.value}
            changes = {"node_selector": {key: value for key, value in selector.items() if value is not None}}
        case "drop-affinity":
            changes = {"affinity": spec.affinity and spec.affinity.model_copy(update={"node_affinity": None})}
        case _:  # a node that has lost a taint takes the same pods as one whose taint is tolerated
            changes = {"tolerations": (*spec.tolerations, Toleration.model_validate(edit.value))}
    return replace(demand, role=replace(demand.role, spec=spec.model_copy(update=changes)))
