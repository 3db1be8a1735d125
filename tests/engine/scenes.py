"""What the engine's tests do to a stack, and how they read the result."""

import copy
from pathlib import Path

import pytest

from tests.cluster.drain_scenes import add_pod
from tests.cluster.staging import pod
from tests.support.edits import BASES, put

RELEASED = Path(__file__).parent / "released"

POOL_KINDS = ("AgentPool", "VirtualMachineScaleSet")
POOL_KIND = dict(zip(BASES, POOL_KINDS, strict=True))

BUSY = 'Status=409 Code="OperationNotAllowed" Message="Operation is not allowed because there\'s an in progress update"'
REFUSED = 'Status=400 Code="BadRequest"'
NO_QUOTA = 'Status=409 Code="OperationNotAllowed" Message="It results in exceeding approved Cores quota"'

both_kinds = pytest.mark.parametrize("kind", BASES)
# For what the kinds share, where each pair would cost a run.
one_kind_with_refresh = pytest.mark.parametrize(
    ("kind", "refresh"), [("aks", "--refresh=true"), ("vmss", "--refresh=false")]
)
with_and_without_refresh = pytest.mark.parametrize("refresh", ["--refresh=false", "--refresh=true"])


def edited(settings, changes):
    settings = copy.deepcopy(settings)
    for path, value in changes.items():
        put(settings, path, value)
    return settings


def pool_writes(result):
    """Each write to a pool other than the system pool, with its name in the stack file."""
    writes = ((verb, name) for verb, kind, name in result.log if kind in POOL_KINDS)
    return [(verb, name[:-4]) for verb, name in writes if not name.startswith("system")]


def live_pools(engine, system=False):
    """By Azure name, so an old pool and its replacement are both there."""
    pools = (pool for kind in POOL_KINDS for pool in engine.cloud.all(kind))
    return {pool["name"]: pool for pool in pools if (pool.get("mode") == "System") == system}


def count_of(pool):
    return pool.get("sku", pool).get("capacity", pool.get("count"))


def autoscale(engine, count, name=None, **also):
    """Scales a pool behind Pulumi's back: the one with this Azure name, or else "gpu"."""
    pool = (live_pools(engine) | live_pools(engine, system=True))[name] if name else engine.pools()["gpu"]
    with engine.meddle() as cloud:
        live = cloud.get(pool["id"])
        live.get("sku", live)["capacity" if "sku" in live else "count"] = count
        live.update(also)


def fails(engine, words, *flags):
    result = engine.attempt("up", *flags)
    assert not result.ok, result.text
    assert words in result.text, result.text
    return result


def up_fails_in_azure(engine, settings, fault, *flags):
    engine.configure(settings)
    with engine.meddle() as cloud:
        cloud.faults = [fault]
    fails(engine, fault[-1], *flags)


def kill_during(engine, kind):
    """Kills the CLI once Azure has carried out the next write of this kind."""
    with engine.meddle() as cloud:
        cloud.kills = [kind]
    result = engine.attempt("up")
    assert not result.ok
    assert engine.cloud.kills == [], result.text
    for attributes in engine.world.rglob(".pulumi/stacks/**/*.attrs"):  # the file backend writes these in place
        attributes.unlink()
    engine.must("cancel")


def is_settled(engine, *flags):
    return engine.must("preview", *flags).steps == set()


def run_pod(engine, name, pool="gpu", index=0, gpus=0, **metadata):
    """Puts a pod on a machine of the pool with this key, or this Azure name. Returns the node's name."""
    engine.join_nodes()
    node = f"{engine.pools()[pool]['name'] if pool in engine.pools() else pool}-{index}"
    tolerations = [{"key": "nvidia.com/gpu", "operator": "Exists"}]
    add_pod(engine.kubernetes, name, node, spec=pod(name, gpus, tolerations=tolerations)["spec"], **metadata)
    return node
