"""What an update does, in the terms of the pods that run."""

from dataclasses import dataclass
from enum import Enum


class StepKind(Enum):
    CREATE = "makes it"
    TAKE_UP = "puts it in Pulumi's state"
    UPDATE = "changes it in place"
    SHRINK = "removes nodes"
    REIMAGE = "drains and reimages its nodes"
    EVICT = "evicts the pods that do not tolerate a new taint"
    RESTART = "takes its GPUs from their pods, a node at a time"
    RECONFIGURE = "takes its GPUs or disks from their pods"
    RESTART_DAEMONS = "restarts the daemons through which its pods share GPUs"
    SHRINK_QUEUE = "lowers this queue's quota"
    REMOVE_QUEUE = "deletes this queue"
    REMOVE_FIRST = "deletes it before its successor is made"
    REMOVE = "deletes it"

    @property
    def is_disruptive(self) -> bool:
        """Whether it takes a node from pods. A kind counts as disruptive until it is listed here."""
        return self not in (StepKind.CREATE, StepKind.TAKE_UP, StepKind.UPDATE)


@dataclass(frozen=True)
class Step:
    kind: StepKind
    subject: str  # the Azure name of a pool or of the cluster, or a queue's name
    cause: str = ""
    nodes: int = 0  # that a shrink leaves

    def __str__(self) -> str:
        return f"{self.subject}: this update {self.kind.value}" + (f" ({self.cause})." if self.cause else ".")
