"""Tells when the GPU Operator has restarted MPS's daemons for the last time after a change of its release.

Helm is done before the operator has acted, and no status says which settings the operator has seen. But it writes a
DaemonSet again whose hash is wrong. So we spoil the hash, which restarts nothing, and take its return for an answer.
"""

from gpupools.addons import gpu_operator
from gpupools.kubernetes.api import Api
from gpupools.nested import value_at
from gpupools.plan.addon import Manifest

_DAEMONS = f"/apis/apps/v1/namespaces/{gpu_operator.NAMESPACE}/daemonsets/nvidia-device-plugin-mps-control-daemon"
_HASH, _SPOILED = "nvidia.com/last-applied-hash", "gpupools"
_QUESTIONS = 2  # the first may be answered by a pass of the operator's that began before the change


class MpsRollout:
    def __init__(self, api: Api) -> None:
        self._api, self._asked = api, 0

    def what_is_left(self) -> str:
        """What there is to wait for, or nothing once no daemon is due to restart."""
        daemons = self._send("GET")
        if daemons is None or value_at(daemons, "spec.updateStrategy.type") == "OnDelete":
            return ""
        if self._has_two_operators():
            return "the old GPU Operator has not stopped yet"
        is_answered = daemons["metadata"].get("annotations", {}).get(_HASH) != _SPOILED
        if is_answered and self._asked >= _QUESTIONS:
            return _not_restarted(daemons)
        if is_answered:
            self._send("PATCH", {"metadata": {"annotations": {_HASH: _SPOILED}}})
            self._asked += 1
        return "the GPU Operator has not updated their DaemonSet yet"

    def _has_two_operators(self) -> bool:
        """The old one would answer with its own idea of the DaemonSet."""
        path = f"/api/v1/namespaces/{gpu_operator.NAMESPACE}/pods"
        pods = self._api.items(path, labelSelector="app=gpu-operator", fieldSelector="status.phase=Running")
        return len({pod["metadata"]["labels"].get("pod-template-hash") for pod in pods}) > 1

    def _send(self, method: str, body: Manifest | None = None) -> Manifest | None:
        answer = self._api.send(method, _DAEMONS, body)
        if not answer.ok and answer.status != 404:
            raise answer.error(f"get and patch DaemonSets in {gpu_operator.NAMESPACE}")
        return answer.body if answer.ok else None


def _not_restarted(daemons: Manifest) -> str:
    status = daemons["status"]
    if status.get("observedGeneration", 0) < daemons["metadata"]["generation"]:
        return "none has restarted yet"
    done, due = status.get("updatedNumberScheduled", 0), status["desiredNumberScheduled"]
    return f"{done} of the cluster's {due} have restarted" if done < due else ""
