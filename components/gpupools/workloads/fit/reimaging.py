"""What AKS's weekly reimage does to these workloads. Its drain heeds only disruption budgets."""

import json
import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice

from gpupools.findings import Finding, warning
from gpupools.plan import budgets
from gpupools.plan.model import ClusterPlan
from gpupools.plan.node_metadata import SAFE_TO_EVICT
from gpupools.workloads.fit import queues
from gpupools.workloads.fit.budget_index import BudgetIndex
from gpupools.workloads.manifests import Manifests
from gpupools.workloads.workload import Budget, PodRole, Workload, map_at

_EVICTS = 'AKS drains and reimages every node about weekly. That evicts {} in spite of safe-to-evict: "false".'
_OFFERED = "protected-jobs"
_MOST_BUDGETS = 10  # that are followed for one pod. Two already keep it from being evicted


@dataclass
class _Pods:
    """One role of a workload, and the budgets that cover it."""

    workload: Workload
    role: PodRole
    budgets: list[Budget] = field(default_factory=list)

    @property
    def title(self) -> str:
        return f"{self.workload.kind}/{self.workload.name}"

    @property
    def ends(self) -> bool:
        if self.workload.kind == "Pod":
            return map_at(self.role.template, "spec").get("restartPolicy") in ("Never", "OnFailure")
        return "Job" in self.workload.kind or "Workflow" in self.workload.kind


def check_reimaging(plan: ClusterPlan, manifests: Manifests) -> Iterator[Finding]:
    if not plan.is_aks or plan.is_existing or plan.settings.node_os_upgrade_channel != "NodeImage":
        return
    pods = list(_covered_pods(plan, manifests))
    counts: Counter[int] = Counter()
    for each in pods:
        counts.update(dict.fromkeys(map(id, each.budgets), each.role.replicas))
    held = [each for each in pods if any(_allows_none(budget, counts[id(budget)]) for budget in each.budgets)]
    yield from _of_evictions(plan, pods, held)

    if doubly := [each for each in pods if len(each.budgets) > 1]:
        names = " and ".join(budget.name for budget in doubly[0].budgets[:2])
        remedy = f"Narrow one, or leave a queue's budget with the pod label {budgets.LABEL}: {budgets.NO_BUDGET}."
        problem = f"The budgets {names} both cover {_named(doubly)}, and Kubernetes evicts no pod that has two."
        yield warning("reimaging-stalls", *_about(doubly, f"{problem} {remedy}"))
    if services := [each for each in held if not each.ends]:
        problem = f"A budget allows no disruption of {_named(services)}, which never ends, so its nodes stay unpatched."
        yield warning("reimaging-stalls", *_about(services, f"{problem} Give the budget maxUnavailable: 1."))
    if strict := [each for each in held if each.ends and any(map(_has_amount, each.budgets))]:
        problem = f"AKS refuses to upgrade any pool while the budget of {_named(strict)} exists."
        remedy = "Remove its minAvailable or maxUnavailable. It then holds only the nodes on which the job runs."
        yield warning("reimaging-stalls", *_about(strict, f"{problem} {remedy}"))


def _of_evictions(plan: ClusterPlan, pods: Sequence[_Pods], held: Sequence[_Pods]) -> Iterator[Finding]:
    safe = set(map(id, held))
    exposed = [each for each in pods if _is_protected(each.role) and id(each) not in safe]
    if jobs := [each for each in exposed if each.ends]:
        budget = json.dumps(budgets.of_labelled_pods({"name": _OFFERED}))
        remedy = f"Label the pods {budgets.LABEL}: {_OFFERED}, and make this the only budget that covers them: {budget}"
        yield warning("reimaging-evicts", *_about(jobs, f"{_EVICTS.format(_named(jobs))} {remedy}"))
    services = [each for each in exposed if not (each.ends or each.budgets)]
    if services and not plan.settings.maintenance_window:
        remedy = "Add a PodDisruptionBudget with maxUnavailable: 1, or choose the hour with cluster.maintenanceWindow."
        yield warning("reimaging-evicts", *_about(services, f"{_EVICTS.format(_named(services))} {remedy}"))


def _about(pods: Sequence[_Pods], message: str) -> tuple[str, str, str]:
    """A finding's path, message and place."""
    return f"workloads.{pods[0].title}", message, pods[0].workload.place


def _named(pods: Sequence[_Pods]) -> str:
    others = len({id(each.workload) for each in pods}) - 1
    return f"{pods[0].title} and {others} more" if others else pods[0].title


def _covered_pods(plan: ClusterPlan, manifests: Manifests) -> Iterator[_Pods]:
    """The pods that have a budget or ask to be protected. The reimage holds no surprise for any others."""
    index, may_be_covered = BudgetIndex(manifests.budgets), manifests.budgets or plan.settings.queues
    for workload in manifests.workloads:
        for role in workload.roles if workload.kind != "DaemonSet" else ():
            covering = _budgets_of(workload, role, index, plan) if may_be_covered else []
            if covering or _is_protected(role):
                yield _Pods(workload, role, covering)


def _is_protected(role: PodRole) -> bool:
    return role.annotations.get(SAFE_TO_EVICT) == "false"


def _budgets_of(workload: Workload, role: PodRole, index: BudgetIndex, plan: ClusterPlan) -> list[Budget]:
    team, of_queue = _queue_and_budget(_Pods(workload, role), plan)
    labels = {key: str(value) for key, value in role.labels.items()} | ({budgets.QUEUED: team} if team else {})
    covering = list(islice(index.covering(workload.namespace, labels), _MOST_BUDGETS))
    if of_queue:
        covering += BudgetIndex(of_queue).covering(workload.namespace, labels)
    return list({budget.name: budget for budget in covering}.values())


def _queue_and_budget(pods: _Pods, plan: ClusterPlan) -> tuple[str, list[Budget]]:
    """The team whose queue takes these pods, and the budget of that namespace. It leaves out services."""
    workload = pods.workload
    is_a_job = pods.ends or workload.kind in ("Pod", "RayCluster")
    if is_a_job and (workload.namespace or queues.named_queues(workload)):
        for namespace in queues.namespaces_to_try(workload, plan):
            if team := queues.route(workload, pods.role, namespace, plan).team:
                budget = budgets.of_queued_jobs(namespace)
                return team, [Budget(budget["metadata"]["name"], namespace, "", budget["spec"])]
    return "", []


def _has_amount(budget: Budget) -> bool:
    return any(budget.spec.get(key) is not None for key in ("minAvailable", "maxUnavailable"))


def _allows_none(budget: Budget, pods: int) -> bool:
    if not _has_amount(budget) or budget.spec.get("maxUnavailable") in (0, "0%"):
        return True
    return 0 < pods <= _pods_kept(budget.spec.get("minAvailable"), pods)


def _pods_kept(min_available: object, pods: int) -> int:
    if isinstance(min_available, int):
        return min_available
    percent = re.fullmatch(r"(\d{1,3})%", str(min_available), re.ASCII)
    return math.ceil(pods * int(percent[1]) / 100) if percent else 0  # Kubernetes rounds up
