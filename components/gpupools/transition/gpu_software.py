"""The edits of a live pool's GPU software that take its GPUs or its scratch disks from pods."""

from collections.abc import Iterator, Mapping
from typing import Any

from gpupools.addons import gpu_operator
from gpupools.nested import holds, value_at
from gpupools.plan import node_metadata
from gpupools.plan.addon import ChartRelease, KubernetesObject
from gpupools.plan.model import ClusterPlan, PoolPlan
from gpupools.plan.sharing import WAY_OF_ENTRY
from gpupools.plan.vmss.machines import label_tag
from gpupools.transition.record import OWNER_VALUE, AdoptionEntry
from gpupools.transition.running import Operator, Running, RunningPool
from gpupools.transition.steps import Step, StepKind

# The only Helm values that cannot restart a driver or repartition a GPU.
_HARMLESS = ("upgradePolicy", "dcgmExporter", "operator", gpu_operator.NFD, OWNER_VALUE)
_OWN_IMAGE = ("operator.image", "operator.version")  # which holds the templates of its DaemonSets


def planned_operator(plan: ClusterPlan) -> Operator:
    """As Pulumi's state will have it."""
    objects = (item for addon in plan.addons if addon.name == gpu_operator.NAME for item in addon.objects())
    release = next((item for item in objects if isinstance(item, ChartRelease)), None)
    drivers = {pool.azure_name: spec for pool in plan.pools.values() if (spec := _driver(pool))}
    return Operator(release.chart.version, release.values, drivers) if release else Operator()


def _driver(pool: PoolPlan) -> Mapping[str, Any] | None:
    objects = (item for addon in pool.addons if gpu_operator.NAME in addon.needs for item in addon.objects())
    drivers = (item for item in objects if isinstance(item, KubernetesObject) and item.kind == "NVIDIADriver")
    return next((item.body["spec"] for item in drivers), None)


def restarts(pool: PoolPlan, own: RunningPool, running: Running, planned: Operator) -> Iterator[Step]:
    """The steps that restart what a live pool's pods depend on."""
    labels = value_at(own.live, "nodeLabels")
    if labels is not None:  # a scale set's labels change only with a new pool
        layout = pool.labels.get(node_metadata.MIG_CONFIG)
        # An adopted pool keeps a layout that the stack file has never stated.
        was_stated = node_metadata.MIG_CONFIG in running.record.adopted.get(own.name, AdoptionEntry()).marks.labels
        if labels.get(node_metadata.MIG_CONFIG) != layout and (layout or was_stated or not pool.is_adopted):
            yield Step(StepKind.RECONFIGURE, own.name, "the MIG layout changes")
        if node_metadata.LOCAL_NVME in labels.keys() - pool.labels.keys():
            yield Step(StepKind.RECONFIGURE, own.name, "its local NVMe disks are taken away")
    old, new = running.operator.drivers.get(own.name), planned.drivers.get(own.name)
    if old is not None and new is None:
        yield Step(StepKind.RECONFIGURE, own.name, "its driver is removed")
        return
    of_the_operator = list(operator_restart(own, running, planned))
    if old and new and (not holds(old, _without_harmless(new)) or _modules(old) != _modules(new)):
        yield Step(StepKind.RESTART, own.name, "its driver changes")
        of_the_operator = [step for step in of_the_operator if step.kind is not StepKind.RESTART]
    yield from of_the_operator


def operator_restart(pool: RunningPool, running: Running, planned: Operator) -> Iterator[Step]:
    """A change of the operator reaches every pool that it serves, also one that is about to go."""
    was = running.operator
    is_changed = was.version != planned.version or not _are_alike(was.values, planned.values)
    # A driver's upgrade waits for each node's jobs. The restart of a daemon that shares the GPUs waits for nothing.
    way, kind = WAY_OF_ENTRY.get(_label(pool, node_metadata.PLUGIN_CONFIG)), StepKind.RESTART
    if way and way.daemon:
        has_new_image = any(value_at(was.values, key) != value_at(planned.values, key) for key in _OWN_IMAGE)
        # After a refresh, Pulumi never sends a failed release again, so that status may stay for good.
        is_sent_again = was.is_unfinished and running.unfinished_gate.round > 0
        kind, is_changed = StepKind.RESTART_DAEMONS, is_changed or has_new_image or is_sent_again
    if pool.name in was.drivers and planned.version and is_changed:
        yield Step(kind, pool.name, "the GPU Operator changes")


def _label(pool: RunningPool, key: str) -> str:
    """A scale set has its nodes' labels as tags."""
    labels, tags = (value_at(pool.live, each) or {} for each in ("nodeLabels", "tags"))
    return str(labels.get(key) or tags.get(label_tag(key), ""))


def driver_image(spec: Mapping[str, Any] | None) -> str:
    """The start of the image's name. The operator adds the node's system to it."""
    if spec is None:
        return ""
    separator = "@" if str(spec.get("version")).startswith("sha256:") else ":"
    return f"{spec.get('repository')}/{spec.get('image')}{separator}{spec.get('version')}"


def _modules(spec: Mapping[str, Any]) -> object:
    return spec.get("kernelModuleType", "auto")  # the API server fills that in


def _are_alike(first: Mapping[str, Any], second: Mapping[str, Any]) -> bool:
    first, second = _without_harmless(first), _without_harmless(second)
    return holds(first, second) and holds(second, first)


def _without_harmless(values: Mapping[str, Any]) -> dict[str, Any]:
    return {
        key: _without_harmless(value) if key == "driver" and isinstance(value, Mapping) else value
        for key, value in values.items()
        if key not in _HARMLESS
    }
