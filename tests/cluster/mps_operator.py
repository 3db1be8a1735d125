"""Plays the GPU Operator's part for MPS's DaemonSet, after `DaemonSet` in its controllers/object_controls.go."""

import threading
from contextlib import contextmanager

from tests.cluster.drain_scenes import CONTAINERS

_NAME = "nvidia-device-plugin-mps-control-daemon"
_HASH = "nvidia.com/last-applied-hash"
DAEMONS = f"/apis/apps/v1/namespaces/gpu-operator/daemonsets/{_NAME}"


def install_daemons(cluster, **spec):
    cluster.send("POST", "/api/v1/namespaces", json={"metadata": {"name": "gpu-operator"}})
    labels = {"app": _NAME}
    template = {"metadata": {"labels": labels}, "spec": {"containers": CONTAINERS}}
    metadata = {"name": _NAME, "namespace": "gpu-operator", "annotations": {_HASH: "c"}}
    spec |= {"selector": {"matchLabels": labels}, "template": template}
    cluster.create({"apiVersion": "apps/v1", "kind": "DaemonSet", "metadata": metadata, "spec": spec})


def reconcile(cluster, image="c"):
    """Writes the DaemonSet if its hash is not that of the one wanted, for which the image stands."""
    found = cluster.send("GET", DAEMONS).json()
    if found["metadata"]["annotations"].get(_HASH) != image:
        template = {"spec": {"containers": [{"name": "c", "image": image}]}}
        cluster.patch(DAEMONS, {"metadata": {"annotations": {_HASH: image}}, "spec": {"template": template}})


def report_rollout(cluster, updated, of):
    """For a cluster without the DaemonSet controller."""
    generation = cluster.send("GET", DAEMONS).json()["metadata"]["generation"]
    status = {"observedGeneration": generation, "updatedNumberScheduled": updated, "desiredNumberScheduled": of}
    cluster.patch(f"{DAEMONS}/status", {"status": status})


@contextmanager
def running_operator(cluster):
    stop = threading.Event()

    def run():
        while not stop.wait(0.1):
            reconcile(cluster)

    thread = threading.Thread(target=run)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()
