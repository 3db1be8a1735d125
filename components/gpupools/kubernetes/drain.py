"""Carries out the gate's moves until the way is clear, or its time is up."""

import asyncio
import time
from collections import Counter
from collections.abc import Awaitable, Callable, Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import ParamSpec, Protocol, TypeVar

from gpupools.addons import smoke_test
from gpupools.findings import counted
from gpupools.kubernetes import eviction
from gpupools.kubernetes.api import Api
from gpupools.kubernetes.errors import ApiError, ForbiddenError
from gpupools.kubernetes.mps_rollout import MpsRollout
from gpupools.plan.model import ClusterPlan
from gpupools.transition.gate import Clearance
from gpupools.transition.moves import Moves, next_moves, unproved_driver
from gpupools.workloads.live import Cluster, Node

_PAUSE_SECONDS = 5.0
_REMINDER_SECONDS = 60
_OUTAGE_SECONDS = 300
_SCHEDULING_SECONDS = 60
_LINES_IN_PROGRESS = 3
_LINES_IN_ERROR = 20
_SKIP = "To go ahead at once, which ends those pods, set cluster.drainTimeout to `0s`."

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")


class Pools(Protocol):
    """Azure's side, by a pool's Azure name. A write returns whether it was made."""

    async def count(self, name: str) -> int | None: ...
    async def grow(self, name: str, count: int, least: int) -> bool: ...
    async def cap(self, name: str, keep: int) -> bool: ...
    async def delete(self, name: str, nodes: Sequence[Node]) -> bool: ...


class DrainError(Exception):
    """Its text is shown to the user as it is."""


class Drain:
    def __init__(self, kubeconfig: str, plan: ClusterPlan, pools: Pools, report: Callable[[str], None]) -> None:
        self._api, self._plan, self._pools, self._report = Api(kubeconfig), plan, pools, report
        # One thread, so that a cordon under way when the task is cancelled is set before it is lifted.
        self._thread = ThreadPoolExecutor(1, "drain")
        self._deadline = 0.0
        self._first_pods: dict[str, set[str]] = {}  # by node, the pods that were there once it was cordoned
        self._expected_since: dict[str, float] = {}  # by pending pod, since when there has been room for it
        self._most_nodes: Counter[str] = Counter()  # that each pool was raised to
        self._moves = Moves()
        self._last_report, self._reminder_due = "", 0.0

    async def clear(self, clearance: Clearance) -> set[str]:
        """Returns the pools to open again if the update goes no further. Departing nodes stay cordoned, to empty."""
        names, to_reopen = ", ".join(clearance.subjects), set(clearance.closed)
        try:
            for pool in clearance.restarting:
                if await self._run(eviction.is_closed, self._api, pool):  # by an earlier run, for daemons still due
                    to_reopen.discard(pool)
            for departure in (each for each in clearance.departures if each.keep):  # it may be small enough only now
                await self._pools.cap(departure.pool, departure.keep)
            if clearance.queues:
                await self._run(eviction.set_holds, self._api, clearance.queues, wanted=True)
            waits = await self._until_clear(partial(self._sweep, clearance), self._plan.drain_seconds(), names)
            if waits:
                heading = f"After {self._plan.settings.drain_timeout}, the update was still waiting for {names}:"
                listed = _some(waits, _LINES_IN_ERROR, "\n  ")
                raise DrainError(f"{heading}\n  {listed}\n{self._advice(clearance)}")
        except BaseException as failure:
            if to_reopen or clearance.queues:
                await self.reopen(to_reopen, clearance.queues, must=False)
            if isinstance(failure, ApiError):
                raise DrainError(f"Cannot see or move the pods of {names}. {failure}\n{_SKIP}") from None
            raise
        for departure in clearance.departures:
            self._report(f"Drained {departure.pool}.")
        if clearance.closed:
            closed = ", ".join(clearance.closed)
            self._report(f"If this update is cut short, {closed} may stay cordoned until the next `pulumi up`.")
        return to_reopen

    async def prove_driver(self, pool: str, image: str) -> None:
        async def sweep() -> list[str] | None:
            reason = unproved_driver(pool, image, await self._run(eviction.look, self._api))
            if "not found" in reason:  # containerd's words for a tag that the registry lacks
                self._deadline = 0
            return [reason] if reason else None

        if waits := await self._until_clear(sweep, smoke_test.SECONDS, f"the new driver of {pool}"):
            advice = "Correct or revert the edit, or run `pulumi up` again to go on waiting."
            raise DrainError(f"The new driver of {pool} has not worked on any node: {waits[0]}.\n{advice}")

    async def await_daemons(self, pool: str) -> None:
        """The pool stays closed if this fails, since a daemon that restarts later would end the pods on its node."""
        rollout = MpsRollout(self._api)

        async def sweep() -> list[str] | None:
            if not await self._run(eviction.is_closed, self._api, pool):  # it is empty, or an earlier run saw to it
                return None
            await self._run(eviction.set_cordons, self._api, [pool], wanted=True)  # the autoscaler adds nodes meanwhile
            left = await self._run(rollout.what_is_left)
            return [left] if left else None

        if waits := await self._until_clear(sweep, self._plan.drain_seconds(), f"MPS's daemons on {pool}"):
            raise DrainError(
                f"After {self._plan.settings.drain_timeout}, MPS's daemons were still due to restart: {waits[0]}.\n"
                f"That ends the pods that use them, so {pool} stays cordoned. Run `pulumi up` again to go on waiting, "
                "or `gpupools doctor` to see what holds them up. To open it at once, set cluster.drainTimeout to `0s`."
            )

    async def keep_closed(self, pool: str, until: Awaitable[object]) -> None:
        """Cordons each node as it joins, which is well before it offers a GPU."""
        done = asyncio.ensure_future(until)
        while not done.done():
            try:
                await self._run(eviction.set_cordons, self._api, [pool], wanted=True)
            except ApiError as failure:
                self._progress(f"Cannot keep other pods off {pool} during its test. {failure}")
            await asyncio.wait([done], timeout=_PAUSE_SECONDS)
        await done

    async def reopen(self, pools: Collection[str], queues: Collection[str] = (), *, must: bool = True) -> None:
        try:
            await self._run(eviction.set_cordons, self._api, pools, wanted=False)
            if queues:
                await self._run(eviction.set_holds, self._api, queues, wanted=False)
        except ApiError as failure:
            problem = f"Cannot lift the cordons that gpupools may have set. {failure} The next `pulumi up` lifts them."
            if must:
                raise DrainError(problem) from None
            self._report(problem)

    async def _until_clear(
        self, sweep: Callable[[], Awaitable[list[str] | None]], seconds: int, what: str
    ) -> list[str]:
        """Returns what is left to wait for. A sweep answers None when it is done, and nothing if it made headway."""
        self._deadline, last_answer = time.monotonic() + seconds, None
        while True:
            try:
                waits, last_answer = await sweep(), time.monotonic()
                if waits is None or (waits and time.monotonic() >= self._deadline):
                    return waits or []
                if waits:
                    self._progress(f"Waiting for {what}. {_some(waits, _LINES_IN_PROGRESS, '; ')}")
            except ApiError as failure:
                is_hopeless = last_answer is None or isinstance(failure, ForbiddenError)
                if is_hopeless or time.monotonic() >= min(self._deadline, (last_answer or 0) + _OUTAGE_SECONDS):
                    raise
                self._progress(f"Waiting for {what}: trying again. {failure}")
            await asyncio.sleep(_PAUSE_SECONDS)

    async def _sweep(self, clearance: Clearance) -> list[str] | None:
        names = [*clearance.closed, *(each.pool for each in clearance.departures)]
        names += (pool.azure_name for pool in self._plan.all_pools if clearance.departures)
        counts = {name: await self._pools.count(name) for name in dict.fromkeys(names)}
        cluster = self._without_latecomers(await self._run(eviction.look, self._api))
        self._moves = moves = next_moves(clearance, self._plan, self._without_stuck_pods(cluster), counts)
        if moves.is_clear:
            return None
        for nodes, wanted in ((moves.cordon, True), (moves.uncordon, False)):
            for node in nodes:
                await self._run(eviction.set_cordon, self._api, node, wanted=wanted)
        if moves.cordon or moves.uncordon:
            return moves.waits if time.monotonic() > self._deadline + _OUTAGE_SECONDS else []
        refusals = {pod: await self._run(eviction.evict, self._api, pod) for pod in moves.evict}
        waits = [*moves.waits, *(f"{pod} on {pod.node}: {why}" for pod, why in refusals.items() if why)]
        has_changed = await self._change_pools(clearance, moves) or "" in refusals.values()
        return [] if has_changed else sorted(waits) or ["a pool that has to change is busy in Azure, or has failed"]

    async def _change_pools(self, clearance: Clearance, moves: Moves) -> bool:
        """Returns whether a pool gained or lost a node. Azure's own time does not count against the deadline."""
        has_changed = False
        for departure in clearance.departures if moves.leaving else ():
            left, idle = self._deadline - time.monotonic(), [n for n in moves.delete if n.pool == departure.pool]
            await self._pools.cap(departure.pool, max(departure.keep, departure.floor))
            if idle and await self._pools.delete(departure.pool, idle):
                self._report(f"Deleted {counted(len(idle), 'empty node')} of {departure.pool}.")
                for node in idle:
                    await self._run(eviction.forget, self._api, node)
                await self._pools.cap(departure.pool, max(departure.keep, departure.floor))
                has_changed = True
            self._deadline = time.monotonic() + left
        for pool in (pool for pool in self._plan.all_pools if pool.azure_name in moves.grow):
            if await self._pools.grow(pool.azure_name, moves.grow[pool.azure_name], pool.min_count):
                self._report(f"Raised {pool.azure_name} to {counted(moves.grow[pool.azure_name], 'node')}.")
                # To buy back a node that the autoscaler found idle is no headway.
                if moves.grow[pool.azure_name] > self._most_nodes[pool.azure_name]:
                    self._most_nodes[pool.azure_name] = moves.grow[pool.azure_name]
                    self._deadline, has_changed = time.monotonic() + self._plan.drain_seconds(), True
        return has_changed

    def _without_stuck_pods(self, cluster: Cluster) -> Cluster:
        """A pod that stays pending beside free room waits for something else, and has no claim on that room."""
        now, since = time.monotonic(), self._expected_since
        stuck = {uid: start for uid, start in since.items() if now - start > _SCHEDULING_SECONDS}
        self._expected_since = stuck | {pod.uid: since.get(pod.uid, now) for pod in self._moves.expected}
        cluster.pods = [pod for pod in cluster.pods if pod.node or pod.uid not in stuck]
        return cluster

    def _without_latecomers(self, cluster: Cluster) -> Cluster:
        """To evict a pod that came in spite of the cordon would only bring the next one, for ever."""
        for node in (node for node in cluster.nodes if node.is_cordoned):
            first = self._first_pods.setdefault(node.name, {pod.uid for pod in node.work})
            node.work = [pod for pod in node.work if pod.uid in first or pod.is_protected or not pod.tolerates_a_cordon]
        return cluster

    def _advice(self, clearance: Clearance) -> str:
        sentences = ["No busy node was removed or changed."]
        if leaving := Counter(node.pool for node in self._moves.leaving):
            cost = f", and cost {hourly}" if (hourly := clearance.cost_of_waiting(leaving)) else ""
            sentences.append(f"The nodes that are to go ({leaving.total()}) stay cordoned so that they empty{cost}.")
        if clearance.closed:
            sentences.append("An edit of one pool can come with a new `revision`, which replaces it node by node.")
        return " ".join([*sentences, "Run `pulumi up` again to carry on, or revert the edit and run it.", _SKIP])

    def _progress(self, text: str) -> None:
        if text != self._last_report or time.monotonic() >= self._reminder_due:
            self._last_report, self._reminder_due = text, time.monotonic() + _REMINDER_SECONDS
            self._report(text)

    async def _run(
        self, step: Callable[_Arguments, _Result], *args: _Arguments.args, **kwargs: _Arguments.kwargs
    ) -> _Result:
        return await asyncio.get_running_loop().run_in_executor(self._thread, partial(step, *args, **kwargs))


def _some(items: Sequence[str], limit: int, separator: str) -> str:
    more = [f"and {len(items) - limit} more"] if len(items) > limit else []
    return separator.join([*items[:limit], *more])
