"""The findings that `cluster.acknowledge` can name. docs/reference/findings.md is generated from these tables."""

from collections.abc import Collection, Iterable, Iterator

from gpupools.findings import Finding, did_you_mean, show, warning
from gpupools.plan.model import ClusterPlan

DATE_ERRORS = {
    "os-sku-version": "AKS does not offer the pool's `osSku` for its Kubernetes version.",
    "size-retired": "Azure has retired the VM size.",
    "size-withdrawn": "AKS no longer makes pools of the VM size.",
    "version-long-term-only": "AKS offers the Kubernetes version only on the Premium tier.",
    "version-out-of-support": "AKS no longer offers the Kubernetes version.",
}

LOSSES = {
    "adopted-pool-deleted": "The stack file no longer names an adopted pool, so `pulumi up` would delete it.",
    "metrics-operator-missing": "A new cluster has no Prometheus Operator, so its first `pulumi up` would fail.",
    "metrics-workspace-deleted": "The edit would delete the Azure Monitor workspace, with its history.",
    "mig-mixed-stops-autoscaler": "On AKS, a pool with MIG slices of several sizes can stop the autoscaler of others.",
    "private-cluster-unreachable": "The API server is private and its VNet is new, so Pulumi has no route to it.",
    "quota-zero": "The subscription's quota has no room for even one node of a new pool.",
    "skip-driver-tag-sent": "A new cluster's pools would get a tag that AKS refuses.",
    "zones-unavailable": "A new cluster lists zones in a region that is not known to have any.",
}

WARNINGS = {
    "adopted-gpu-software": "An adopted pool asks for GPU software, and may have a device plugin already.",
    "adopted-marks-unstated": "An adopted pool has labels or taints that the stack file leaves out.",
    "aks-automatic": "The existing cluster is AKS Automatic, which refuses privileged GPU software by default.",
    "amd-from-zero": "AKS's autoscaler may not start an empty pool for a pod that asks for `amd.com/gpu`.",
    "amd-software": "The pool has AMD GPUs, for which gpupools cannot install a driver.",
    "authorized-ranges-egress": "Nodes in your own subnet can join only if `authorizedIpRanges` has their public "
    "address.",
    "autoscaler-size-unknown": "The autoscaler may not know the VM size, and so may not start the pool from zero.",
    "backups-stopped": "The change turns `protect` off, and with it the backups of a self-managed cluster.",
    "changed-outside": "Someone added nodes or reimaged a pool outside Pulumi. That is kept until you edit it back.",
    "control-plane-nvme": "The control plane's VM size attaches disks as NVMe, so a VM may not find etcd's disk.",
    "control-plane-upgrade": "This change upgrades a self-managed control plane, which cannot be undone.",
    "custom-data-unknown-key": "A key in `customData` is not one that cloud-init knows.",
    "delete-first-too-late": "`replace: delete-first` was set after the new pool was made, so it has no effect.",
    "dns-zone-link": "Your private DNS zone must be linked to your VNet before the cluster is made.",
    "environment-changed": "The change edits the stack's ESC environment, which may hold pools.",
    "ephemeral-disk-size": "The ephemeral OS disk may not fit the size's local disk.",
    "helm-release-resent": "A Helm release did not finish, so `pulumi up` sends it again.",
    "infiniband-pool-size": "An AKS pool can outgrow one InfiniBand network. On vmss or with `rdma` this is an error.",
    "infiniband-zones": "An AKS pool spans zones, which InfiniBand does not. On vmss or with `rdma` this is an error.",
    "manifest-key-repeated": "A manifest has a key twice in one map, and only the last counts.",
    "manifest-not-judged": "An object is not checked, because a part cannot be read or its pods are unknown.",
    "manifests-not-rendered": "`workloads` lists a chart or a kustomization, whose values and patches are not applied.",
    "metrics-pool-unmeasured": "A GPU pool gets no metrics exporter, although the stack sets `cluster.metrics`.",
    "mirror-access": "The mirror is an Azure container registry that nodes may not be allowed to pull from.",
    "mirror-control-plane": "A running self-managed control plane moves to the mirror only when it is upgraded.",
    "node-setting-range": "A kubelet or kernel setting is outside its documented range.",
    "nvlink-unavailable": "Jobs on a GB200 or GB300 pool cannot use NVLink between its nodes.",
    "operation-failed": "An operation from outside Pulumi failed. On AKS, acknowledging this lets a write resume it.",
    "operator-fallback": "The GPU Operator cannot work on the pool, so it gets the device plugin.",
    "operator-value-unused": "One of the GPU Operator's Helm values has no effect.",
    "operator-version-unknown": "The GPU Operator's version is newer than gpupools knows.",
    "os-sku-unlisted": "AKS may refuse the pool's `osSku`, which the version of its API in use does not list.",
    "other-kind-setting-ignored": "A setting that is only for AKS does nothing on a self-managed cluster.",
    "own-nfd": "The GPU Operator relies on your own Node Feature Discovery to find GPUs.",
    "parked-nodes-halt-autoscaler": "Deallocated nodes may exceed the autoscaler's limit of nodes that are not Ready.",
    "pin-may-replace": "`diff` cannot tell whether an edit of `driverVersion` would replace a protected scale set.",
    "pool-forgotten": "Azure has a pool, and bills for it, that is in neither Pulumi's state nor the stack file.",
    "pool-name-is-live": "The cluster already has a pool of this name. Without `adopt`, a second one is made.",
    "pool-version-outdated": "A pool is held at a Kubernetes version that is past its support.",
    "prices-unavailable": "Azure's price list gave `check --azure` no price, so a built-in one is shown.",
    "priority-existing-cluster": "On an existing cluster, `priority` works only once you select that expander.",
    "priority-expander-unranked": "The expander is `priority`, but no pool has a priority, so the choice is random.",
    "proxy-left-on": "The cluster has a proxy that the stack does not set, and `pulumi up` cannot turn it off.",
    "queues-removed": "The change removes the last queue, which suspends the jobs that Kueue has started.",
    "quota-below-maximum": "The quota covers this update, but not the pools at their maximum.",
    "quota-unknown": "Azure reported no quota for the size's family.",
    "rdma-feature-unknown": "Azure did not tell whether the subscription has the feature that InfiniBand needs on AKS.",
    "rdma-from-zero": "AKS's autoscaler may not start an empty pool for a pod that asks for `rdma/ib`.",
    "region-unknown": "The region is not in the catalog.",
    "reimaging-evicts": "Weekly node reimaging would evict a protected pod, because no disruption budget holds it.",
    "reimaging-stalls": "A disruption budget would keep AKS from patching nodes for longer than a job runs.",
    "reserved-tag": "A tag is one that gpupools keeps for itself, so yours is left out.",
    "running-size-unavailable": "Azure no longer offers you the size of a pool that runs, so the pool may not grow.",
    "setting-unused": "A setting does nothing in this stack.",
    "settings-unread": "The stack imports an ESC environment, whose settings only Pulumi can read.",
    "shared-gpus-from-zero": "The autoscaler counts an empty pool's GPUs, not their slices, and may add too many "
    "nodes.",
    "size-assumed-cpu": "The VM size is not in the catalog, and is taken for a CPU size.",
    "size-retiring": "Azure has announced the VM size's retirement.",
    "size-unlisted-by-aks": "AKS does not list the GPU size, and may refuse it.",
    "skip-driver-tag-sent": "The stack sends `SkipGPUDriverInstall`, which AKS refuses on new pools.",
    "skip-driver-tag-translated": "The tag `SkipGPUDriverInstall` is sent as the setting that replaced it.",
    "skip-driver-tag-unused": "The tag `SkipGPUDriverInstall` means nothing on this pool.",
    "spot-unconfirmed": "The catalog does not list the size as spot in any region, so Azure may refuse it.",
    "stock-kernel": "Self-managed nodes keep Ubuntu's own kernel, where AKS gives this GPU a special one.",
    "subnet-egress": "Your own subnet needs a way out to the internet.",
    "subscription-changed": "The change may move the stack to another subscription, which `pulumi up` refuses.",
    "system-size-small": "The system nodes have fewer vCPUs than AKS recommends.",
    "unknown-acknowledgement": "`cluster.acknowledge` lists an ID that is not on this page.",
    "unquoted-value": "Pulumi reads an unquoted value as something other than what is written.",
    "version-support-ended": "By AKS's calendar, support for the Kubernetes version has ended since this release.",
    "version-unknown": "The Kubernetes version is newer than gpupools knows.",
    "workload-cannot-wake-pool": "The autoscaler would never start a pool from zero for this workload.",
    "workload-defeats-priority": "A pod's selector or tolerations keep it from following the pools' priorities.",
    "workload-does-not-fit": "A workload fits no pool. This is an error unless `workloadCheck` is `warn`, or the "
    "workload's controller may still make it fit.",
    "workload-hides-shared-memory": "A pod mounts its own `/dev/shm` over the one through which it would reach MPS.",
    "workload-lacks-nvlink": "A run spans GB200 or GB300 nodes, and its pods neither claim NVLink nor turn it off.",
    "workload-may-get-mig-slice": "A pod that selects no pool may get a MIG slice in place of a whole GPU.",
    "workload-not-modelled": "Whether a workload fits depends on something that gpupools does not model.",
    "workload-not-queued": "Kueue would ignore a workload's queue, or would not start its pods together.",
    "workload-queue-unsure": "A queued workload may never start, depending on its namespace or the pool that it gets.",
    "workload-rollout-deadlock": "A rolling update would never finish, because a new pod has no room until an "
    "old one stops.",
    "workload-shares-gpu": "A pod asks for several GPUs on a pool that shares them, and gets only slices.",
    "workload-spans-infiniband": "The pods of one job may land in different pools, which InfiniBand does not connect.",
    "workload-uses-tcp": "A run spans nodes that have InfiniBand, and its pods do not ask for it.",
    "write-resent": "A write to Azure did not finish, so `pulumi up` sends it again.",
    "zones-unavailable": "The region is not known to have the availability zones that are listed.",
}


def unacknowledged_errors(findings: Iterable[Finding], acknowledged: Collection[str]) -> list[Finding]:
    """Without the refusals of a loss that the stack has accepted."""
    return [each for each in findings if not (each.id in LOSSES and each.id in acknowledged)]


def check_cluster(plan: ClusterPlan) -> Iterator[Finding]:
    known = DATE_ERRORS | LOSSES | WARNINGS
    for index, listed in enumerate(plan.settings.acknowledge):
        if listed not in known:
            # IDs share whole words, and to acknowledge the wrong one can lift a refusal.
            near_miss = did_you_mean(listed, known, cutoff=0.85)
            hint = near_miss or " Remove it; docs/reference/findings.md lists those that can be."
            problem = f"{show(listed)} is not the ID of a finding that can be acknowledged.{hint}"
            yield warning("unknown-acknowledgement", f"cluster.acknowledge[{index}]", problem)
