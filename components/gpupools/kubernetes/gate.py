"""The gate's three stages, as things for Pulumi's resources to depend on.

Pulumi deletes only once the program has ended well, so the program waits, and fails if it must. A stage starts when a
hook shows that its resource is part of this update. Waiting in that hook would not do, since Pulumi waits for a hook
even after Ctrl-C. Nor would a delete hook on each pool: with one in the state, a plain `destroy` is refused.
"""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable, Coroutine, Mapping, Sequence
from typing import Any

import pulumi

from gpupools import sdk
from gpupools.kubernetes.drain import Drain, DrainError, Pools
from gpupools.kubernetes.errors import ApiError
from gpupools.plan.model import ClusterPlan
from gpupools.transition import Transition
from gpupools.transition.gate import Clearance
from gpupools.transition.pools import PoolChange

Dependencies = list[pulumi.Input[pulumi.Resource]]

_HEARTBEAT_SECONDS = 1
_RUN_IN_FULL = (
    "Fix any error above, and run `pulumi up` without --target or --exclude. "
    "If this is `pulumi destroy` or `pulumi refresh`, run it again without --run-program."
)


class Gate:
    """A stack gets its resources with its first disruptive step. They are updated once for each round."""

    def __init__(
        self,
        prefix: str,
        plan: ClusterPlan,
        decided: Transition,
        pools: Pools,
        recorded: pulumi.Resource,
        parent: pulumi.Resource,
        *,
        is_mocked: bool,
    ) -> None:
        self._prefix, self._plan, self._pools, self._parent, self._recorded = prefix, plan, pools, parent, recorded
        self._gate, self._round = decided.gate, decided.record.gate.round
        self._acts = plan.drain_seconds() > 0 and not (pulumi.runtime.is_dry_run() or is_mocked)
        self._entered: Dependencies | None = None
        self._in_update: set[str] = set()
        self._closed_in_this_run: set[str] = set()

    def enter(self, kubeconfig: pulumi.Output[str]) -> Dependencies:
        """The first stage. It is called early if the cluster's own write is disruptive, and then has its answer."""
        if self._entered is None:
            self._kubeconfig = kubeconfig
            self._entered = self._stage("gate", self._gate.entry, [self._recorded])
        return self._entered

    def before_pools(self, after: Dependencies) -> dict[str, Dependencies]:
        """Returns what to wait for, by the name of each pool that gives up nodes."""
        emptied = self._stage("handover-first", self._gate.before_pools, after)
        return {each.pool: emptied for each in self._gate.before_pools.departures}

    def after_pools(self, after: Dependencies) -> None:
        async def reopen() -> None:  # in the hook, so that the round counts as done only if this succeeds
            staying = [pool.azure_name for pool in self._plan.all_pools]
            await (await self._drain()).reopen(staying, self._plan.settings.queues, must=self._acts)

        self._stage("handover", self._gate.after_pools, after, reopen)

    def await_daemons(self, pool: str, software: Sequence[pulumi.Resource]) -> Dependencies:
        """For the pool's own write to wait for, since the pool is opened after that, whether or not it succeeds."""
        if not (self._acts and pool in self._gate.entry.restarting):
            return []
        installed = pulumi.Output.all(*(each.urn for each in software))

        async def wait() -> None:
            await installed.future()
            await (await self._drain()).await_daemons(pool)

        return [self._after(self._first_stash, "gate", wait)]

    def attend(self, change: PoolChange, working: Sequence[pulumi.Resource]) -> Dependencies:
        """Sees a pool through its own write: tests it, proves its new driver, and opens it to pods."""
        name, driver = change.running.name, self._gate.drivers.get(change.running.name)
        is_closed = self._acts and (change.is_on_trial or self._gate.entry.keeps_closed(name))
        must_run = change.write.brings_it_up and bool(self._gate.departures)
        if pulumi.runtime.is_dry_run() or not (is_closed or driver or must_run):
            return []
        written = pulumi.Output.all(*(each.urn for each in working))

        async def attend() -> None:
            drain = await self._drain()
            try:
                await see_through(drain)
            except DrainError:
                if is_closed:
                    await drain.reopen([name], must=False)
                raise
            if is_closed:
                await drain.reopen([name])

        async def see_through(drain: Drain) -> None:
            if change.is_on_trial:
                await drain.keep_closed(name, until=written.future())
            await written.future()
            # To a program, a pool that was left out of the update looks like one that was written.
            if must_run and await self._pools.count(name) is None:
                raise DrainError(
                    f"The pool {name} is not running in Azure, so nothing more is drained or deleted. It failed, or "
                    f"was left out of this update. {_RUN_IN_FULL}"
                )
            if driver:
                await drain.prove_driver(name, driver)

        return [self._after(self._first_stash, "gate", attend)]

    async def on_failure(self, inputs: Mapping[str, Any]) -> None:
        """Opens the pools that were closed for a write which has failed: the pool's own, or the cluster's."""
        name = inputs.get("agentPoolName") or inputs.get("vmScaleSetName")
        # If the gate comes after the cluster's write, none is closed yet, and the kubeconfig would wait for this hook.
        if "dnsPrefix" in inputs and self._closed_in_this_run:
            await (await self._drain()).reopen(self._closed_in_this_run, must=False)
        elif name and self._acts and self._gate.entry.keeps_closed(name):
            await (await self._drain()).reopen([name], must=False)

    def _stage(
        self, name: str, clearance: Clearance, after: Dependencies, begin: Callable[[], Awaitable[None]] | None = None
    ) -> Dependencies:
        if self._round == 0:
            return []

        async def note(_: pulumi.ResourceHookArgs) -> None:
            if begin:
                await begin()
            self._in_update.add(name)

        async def clear() -> None:
            self._closed_in_this_run.update(await (await self._drain()).clear(clearance))

        full_name, within = f"{self._prefix}-{name}", pulumi.ResourceOptions(parent=self._parent)
        component = pulumi.ComponentResource("gpupools:index:Handover", full_name, None, within)
        hooks = sdk.hooks(full_name, note, "before_create", "before_update")
        options = pulumi.ResourceOptions(parent=component, depends_on=after, hooks=hooks)
        stash = pulumi.Stash(full_name, input={"round": self._round}, opts=options)
        component.register_outputs({})
        if name == "gate":
            self._first_stash = stash
        return [self._after(stash, name, clear)] if clearance and self._acts else []

    def _after(
        self, stash: pulumi.Resource, stage: str, work: Callable[[], Coroutine[Any, Any, None]]
    ) -> pulumi.Output[pulumi.Resource]:
        """A dependency that is met once the work is done."""

        async def run(urn: str) -> pulumi.Resource:
            if stage not in self._in_update:
                raise sdk.failure(
                    "Running pods have not been seen to, so nothing more is changed or deleted. That step, or one "
                    f"before it, failed or was left out of this update. {_RUN_IN_FULL}"
                )
            await _while_pulumi_runs(work(), urn)
            return stash

        return stash.urn.apply(run)

    async def _drain(self) -> Drain:
        kubeconfig = await self._kubeconfig.future() or ""
        return Drain(kubeconfig, self._plan, self._pools, lambda text: pulumi.log.info(text, self._parent))


async def _while_pulumi_runs(work: Coroutine[Any, Any, None], urn: str) -> None:
    """Cancels the work when the engine stops answering, which is all that a program learns of a Ctrl-C."""
    task = asyncio.create_task(work)
    try:
        while not (await asyncio.wait([task], timeout=_HEARTBEAT_SECONDS))[0]:
            await pulumi.runtime.invoke_async("pulumi:pulumi:getResource", {"urn": urn})
        await task
    except (DrainError, ApiError) as failure:
        raise sdk.failure(str(failure)) from None
    finally:
        task.cancel()
        await asyncio.wait([task])
