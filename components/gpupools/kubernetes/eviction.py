"""The gate's requests to the API server."""

from collections.abc import Collection
from datetime import UTC, datetime

from gpupools.kubernetes.api import Api
from gpupools.plan import budgets
from gpupools.plan.node_metadata import CORDONED
from gpupools.workloads.live import Cluster, Node, Pod

_CONFLICT_ATTEMPTS = 5
_RIGHTS = "list, patch and delete nodes, and to list, patch and evict pods"
_QUEUES = "/apis/kueue.x-k8s.io/v1beta2/clusterqueues"


def look(api: Api) -> Cluster:
    nodes = api.items("/api/v1/nodes")
    pods = api.items("/api/v1/pods", fieldSelector="status.phase!=Succeeded,status.phase!=Failed")
    return Cluster(nodes, pods, api.items("/api/v1/persistentvolumes"), datetime.now(UTC))


def is_closed(api: Api, pool: str) -> bool:
    return any(node.pool == pool and node.has_our_cordon for node in map(Node, api.items("/api/v1/nodes")))


def set_cordons(api: Api, pools: Collection[str], *, wanted: bool) -> None:
    for node in map(Node, api.items("/api/v1/nodes")):
        if node.pool in pools:
            set_cordon(api, node, wanted=wanted)


def set_cordon(api: Api, node: Node, *, wanted: bool) -> None:
    """Changes only the version of the node that it has judged, and never lifts someone else's cordon."""
    path = f"/api/v1/nodes/{node.name}"
    for _ in range(_CONFLICT_ATTEMPTS):
        if node.is_cordoned if wanted else not node.has_our_cordon:
            return
        annotations = {CORDONED: "true" if wanted else None}
        metadata = {"resourceVersion": node.raw["metadata"]["resourceVersion"], "annotations": annotations}
        answer = api.send("PATCH", path, {"metadata": metadata, "spec": {"unschedulable": wanted}})
        if answer.ok or answer.status == 404:
            return
        if answer.status != 409:
            break
        if (latest := api.send("GET", path)).ok:
            node = Node(latest.body)
    raise answer.error(_RIGHTS)


def set_holds(api: Api, queues: Collection[str], *, wanted: bool) -> None:
    """A queue on hold lets its jobs finish and starts no more. A Kueue that refuses the change starts none either."""
    for queue in api.listing(_QUEUES).body.get("items") or []:
        metadata, is_held = queue["metadata"], queue["spec"].get("stopPolicy", "None") != "None"
        if metadata["name"] in queues and (not is_held if wanted else CORDONED in metadata.get("annotations", {})):
            mark = {"annotations": {CORDONED: "true" if wanted else None}}
            change = {"metadata": mark, "spec": {"stopPolicy": "Hold" if wanted else None}}
            api.send("PATCH", f"{_QUEUES}/{metadata['name']}", change)


def forget(api: Api, node: Node) -> None:
    """Deletes the Node of a machine that is gone. The cloud provider would take minutes."""
    answer = api.send("DELETE", f"/api/v1/nodes/{node.name}")
    if not answer.ok and answer.status != 404:
        raise answer.error(_RIGHTS)


def evict(api: Api, pod: Pod) -> str:
    """Returns why the pod was not evicted, or nothing if it was."""
    path = f"/api/v1/namespaces/{pod.namespace}/pods/{pod.name}"
    if budgets.may_cover(pod.labels):  # ours would hold a pod that is not protected
        api.send("PATCH", path, {"metadata": {"uid": pod.uid, "labels": {budgets.LABEL: budgets.NO_BUDGET}}})
    eviction = {
        "apiVersion": "policy/v1",
        "kind": "Eviction",
        "metadata": {"name": pod.name, "namespace": pod.namespace},
        "deleteOptions": {"preconditions": {"uid": pod.uid}},  # a StatefulSet's next pod has the same name
    }
    answer = api.send("POST", f"{path}/eviction", eviction)
    if answer.ok or answer.status == 404:
        return ""
    # A webhook, or a namespace that is being deleted, also answers 403, and that may pass.
    if answer.status == 403 and "cannot create resource" in answer.message:
        raise answer.error(_RIGHTS)
    return f"eviction refused: {answer.message}"
