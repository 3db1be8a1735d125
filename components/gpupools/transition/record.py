"""What one `pulumi up` tells the next, because Azure cannot. All of it is a stored format.

It is kept in components' outputs, which a refresh does not touch. docs/maintainers/architecture.md has the reasons.
"""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from gpupools.config.outputs import is_deferred
from gpupools.plan.mirror import image_prefix
from gpupools.plan.model import ClusterPlan
from gpupools.transition.settings_tag import SettingsTag

CLUSTER = "(cluster)"
OWNER_VALUE = "gpupoolsOwner"  # a Helm value that no chart reads. Helm records values before it installs
AN_OUTPUT = "<an Output>"


@dataclass(frozen=True)
class Ask:
    """What one write asked for, of the settings that can cost nodes."""

    most: int | None = None  # nodes. None for an adopted pool that states no size
    reimaging: Mapping[str, Any] = field(default_factory=dict)  # by Azure's paths


@dataclass(frozen=True)
class Writes:
    """Our writes to one cluster or pool."""

    finished: str = ""  # the settings tag of the last one that succeeded
    asks: tuple[Ask, ...] = ()  # of that one, and of each one since
    is_new: bool = False  # we set out to make it, and have not seen it come up


@dataclass(frozen=True)
class PoolEntry:
    rebuilds: int = 0  # how often it was found missing in Azure
    is_proved: bool = False  # it has, or had, to prove itself before it could take over from a busy pool
    is_protected: bool = False
    is_gated: bool = False  # the gate may have changed its size, which Pulumi's state does not show
    driver: str = ""  # the version that gpupools installs on it. Its name holds only a hash of that


@dataclass(frozen=True)
class GateEntry:
    round: int = 0  # each new number opens the gate once more
    leaving: tuple[str, ...] = ()  # the pools and queues that it removes, which may be left cordoned or on hold
    proving: tuple[str, ...] = ()  # the pools whose new driver it proves
    restarting: tuple[str, ...] = ()  # the pools that stay closed until the operator has restarted their daemons
    changing: tuple[str, ...] = ()  # the pools whose nodes all change together


@dataclass(frozen=True)
class StatedKeys:
    """An adopted pool's labels, taints and tags that are the stack file's to remove. Its others are left alone."""

    labels: tuple[str, ...] = ()
    taints: tuple[str, ...] = ()  # key:effect
    tags: tuple[str, ...] = ()  # in lower case


@dataclass(frozen=True)
class AdoptionEntry:
    id: str = ""
    is_complete: bool = False  # an earlier run saw the takeover through
    marks: StatedKeys = StatedKeys()


@dataclass(frozen=True)
class Software:
    """The Kubernetes objects that were last asked for, by kind and name. See software.py."""

    digests: Mapping[str, str] = field(default_factory=dict)
    revisions: Mapping[str, int] = field(default_factory=dict)  # of those that were asked for anew
    serial: int = 0  # the highest so far


@dataclass(frozen=True)
class Record:
    """Stored before a run writes anything, so that it outlasts a kill."""

    owner: str = ""  # the stack's random mark. Empty until its first `up`
    writes: Mapping[str, Writes] = field(default_factory=dict)  # by a pool's Azure name, or under CLUSTER
    pools: Mapping[str, PoolEntry] = field(default_factory=dict)  # every pool that may exist, by Azure name
    gate: GateEntry = GateEntry()
    adopted: Mapping[str, AdoptionEntry] = field(default_factory=dict)  # by Azure name, also once they are let go
    software: Software = Software()
    asked: tuple[str, ...] = ()  # the settings of defaults.py that the stack file states, or has just stopped stating

    def with_receipt(self, name: str, tag: str) -> "Record":
        """The record, told that the write with this settings tag has succeeded. It may know that already."""
        last = self.writes.get(name, Writes())
        if last.finished and SettingsTag.parse(tag).serial <= SettingsTag.parse(last.finished).serial:
            return self
        return replace(self, writes={**self.writes, name: Writes(tag, last.asks[-1:])})

    def is_new(self, name: str) -> bool:
        return self.writes.get(name, Writes()).is_new


@dataclass(frozen=True)
class Built:
    """The settings that a cluster was last built with. Stored once it is up, so a failed attempt binds nobody."""

    identity: Mapping[str, Any]  # those that only a new cluster can take up
    is_protected: bool = False
    image_prefix: str = ""

    @staticmethod
    def of(plan: ClusterPlan) -> "Built":
        existing = plan.settings.existing
        fixed = plan.immutable_settings
        if existing is not None:
            fixed = {"existing": existing if is_deferred(existing) else existing.lower()}
        identity = json.loads(json.dumps({"kind": plan.settings.kind, **fixed}, default=lambda _: AN_OUTPUT))
        return Built(identity, plan.settings.protect, image_prefix(plan.settings) or "")
