"""Workloads that ask for GPUs, and GPU software, whose pods have not been made."""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from typing import NamedTuple

from gpupools.findings import Finding, counted, error, warning
from gpupools.nested import value_at
from gpupools.plan import queues
from gpupools.plan.addon import Manifest, Signature
from gpupools.plan.model import ClusterPlan
from gpupools.reports.doctor import causes
from gpupools.reports.doctor.controllers import (
    has_just_failed,
    is_creation_failure,
    is_queued,
    is_suspended,
    names_a_gpu_size,
    pod_counts,
)
from gpupools.reports.doctor.events import age_of, minutes_since
from gpupools.reports.doctor.objects import (
    Ref,
    condition,
    describe_command,
    full_name,
    is_live,
    is_new,
    is_up,
    labels_of,
    software_kind,
    status_of,
)
from gpupools.reports.doctor.snapshot import Snapshot
from gpupools.reports.doctor.words import gist, merged, quoted

_RETRY_MINUTES = 30  # Kubernetes' controllers try again within 17
_REFUSED = "cannot make its pods"


def check(snapshot: Snapshot, plan: ClusterPlan | None) -> Iterator[Finding]:
    # A Deployment and its ReplicaSets, or a job and Kueue's record of it, are one workload under the topmost's name.
    families: dict[Ref, list[Manifest]] = defaultdict(list)
    for each in snapshot.unsettled:
        families[snapshot.root_of(each)].append(each)
    families = {root: members for root, members in families.items() if any(_matters(m, snapshot) for m in members)}
    pods: dict[Ref, list[Manifest]] = defaultdict(list)
    for pod in snapshot.pods if families else ():
        pods[snapshot.root_of(pod)].append(pod)
    accounts = (_account(root, _Family(members, pods[root], snapshot), snapshot) for root, members in families.items())
    return merged(filter(None, accounts))


def _matters(raw: Manifest, snapshot: Snapshot) -> bool:
    return snapshot.asks_for_gpus(raw) or names_a_gpu_size(raw) or bool(_software(raw))


def _software(raw: Manifest) -> Signature | None:
    spec = value_at(raw, "spec.template.spec")
    return software_kind(raw, spec) if spec and pod_counts(raw) else None


class _Family:
    """One workload's objects and pods, and what the cluster says of them."""

    def __init__(self, members: list[Manifest], all_pods: list[Manifest], snapshot: Snapshot) -> None:
        self.has_failed = all(map(has_just_failed, members))
        self.members = members = [each for each in members if self.has_failed or not has_just_failed(each)]
        self.all_pods, self.pods = all_pods, [*filter(is_live, all_pods)]
        self.counts = next(filter(None, map(pod_counts, members)), None)
        is_a_workload = any(map(snapshot.asks_for_gpus, members))
        self.software = None if is_a_workload else next(filter(None, map(_software, members)), None)
        conditions, events = [each for member in members for each in causes.complaints(member)], self._events(snapshot)
        self.refusals = [
            *(each for each in conditions if str(each.get("type")).endswith("ReplicaFailure")),
            *filter(is_creation_failure, events),
        ]
        self.warnings = [e for e in events if e.get("type") == "Warning" or e.get("reason") == "Unschedulable"]
        self.said = causes.sentences([*self.refusals, *conditions, *self.warnings])
        self.said += (f"Its status says {quoted(text)}." for m in members if (text := status_of(m).get("message")))

    def _events(self, snapshot: Snapshot) -> list[Manifest]:
        events = [each for member in self.members for each in snapshot.events_about(member, _RETRY_MINUTES)]
        if self.pods and not self.counts:  # nothing else shows that a refusal is over
            newest = min(minutes_since(pod["metadata"].get("creationTimestamp")) for pod in self.pods)
            return [each for each in events if age_of(each) <= newest]
        return events


class _Trouble(NamedTuple):
    problem: str
    said: list[str]
    pod: Manifest | None = None  # to look at, in place of the workload


def _account(root: Ref, family: _Family, snapshot: Snapshot) -> tuple[Hashable, Finding] | None:
    if family.has_failed:
        trouble = _failure(family, snapshot)
    else:
        trouble = _held_back(family) or _stuck_helper(family, snapshot) or _missing_pods(family)
    if trouble is None:
        return None
    path, step = f"workloads.{'/'.join(root)}", f"Run `{describe_command(trouble.pod or family.members[-1])}`."
    message = " ".join([f"{trouble.problem}.", *(trouble.said or [causes.NO_CAUSE]), step])
    if family.software:
        finding = error("gpu-software-failing", path, f"this {family.software.name} {message}")
    elif trouble.problem == _REFUSED:
        finding = error("workload-cannot-make-pods", path, message)
    elif family.has_failed:
        finding = warning("workload-failed", path, message)
    else:
        finding = warning("workload-waiting", path, message)
    return (trouble.problem.partition(",")[0], gist(" ".join(trouble.said))), finding


def _failure(family: _Family, snapshot: Snapshot) -> _Trouble | None:
    """Nothing if one of its GPU pods has failed, since that tells more."""
    failed = (pod for pod in family.all_pods if status_of(pod).get("phase") == "Failed")
    return None if any(map(snapshot.asks_for_gpus, failed)) else _Trouble("has failed", family.said)


def _held_back(family: _Family) -> _Trouble | None:
    """What keeps its controller from making pods."""
    if any(map(is_queued, family.members)):
        said = family.said or ["Kueue gives no reason, so it may be behind others in its queue."]
        return _Trouble("waits for Kueue to admit it", said)
    if any(map(is_suspended, family.members)):
        queue = labels_of(family.members[0]).get(queues.LABEL)
        hint = [f"It names the queue {queue}, so read its Workload, and check that Kueue runs."] if queue else []
        return _Trouble("is suspended, so it makes no pods", [*family.said, *hint])
    return _Trouble(_REFUSED, family.said) if family.refusals else None


def _stuck_helper(family: _Family, snapshot: Snapshot) -> _Trouble | None:
    """Without its head or launcher, the pods that hold the GPUs can only wait."""
    for pod in () if family.software else family.pods:
        if not (is_up(pod) or _is_stopping(pod) or is_new(pod) or snapshot.asks_for_gpus(pod)):
            said = causes.of_pod(pod, snapshot.events_about(pod, _RETRY_MINUTES))
            return _Trouble(f"has a pod that is not running, {full_name(pod)}", said, pod)
    return None


def _missing_pods(family: _Family) -> _Trouble | None:
    members, counts = family.members, family.counts
    if any(not is_up(pod) or _is_stopping(pod) for pod in family.pods):
        return None  # its controller may be waiting for those, which have findings of their own
    if (family.pods and not counts) or (not family.warnings and all(map(is_new, members))):
        return None
    if counts:
        return _Trouble(f"has {counts[0]} of its {counted(counts[1], 'pod')}", family.said)
    if (family.said or not all(map(status_of, members))) and condition(members[0], "Ready").get("status") != "True":
        return _Trouble("is not running", family.said)
    return None  # its controller is content, as when it has scaled to zero


def _is_stopping(pod: Manifest) -> bool:
    return bool(pod["metadata"].get("deletionTimestamp"))
