"""The cause of each GPU fault in a live cluster, read from a snapshot of it."""

from gpupools.findings import Finding
from gpupools.plan.doctor import nodes, pending, pools, software
from gpupools.plan.doctor.snapshot import Snapshot
from gpupools.plan.model import ClusterPlan


def diagnose(snapshot: Snapshot, plan: ClusterPlan | None) -> list[Finding]:
    return [finding for subject in (pools, nodes, software, pending) for finding in subject.check(snapshot, plan)]
