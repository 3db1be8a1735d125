"""Has the next `up` write again what Azure accepted and then failed to make.

Pulumi marks such a resource for another try, but a refresh erases the mark (pulumi/pulumi#17949). `up` would then pass
over it, delete the pool that it was to replace, and report success. So the resource counts its retries in an input.
The count is read back from Azure, and stays once a try has worked.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from typing import Protocol, TypeVar

import pulumi

_TAG = "gpupools-retries"
UNFINISHED = ("Failed", "Canceled", "Creating")  # the last, if Pulumi was interrupted

Found = TypeVar("Found")


class Live(Protocol):
    @property
    def name(self) -> str: ...
    @property
    def provisioning_state(self) -> str: ...
    @property
    def tags(self) -> Mapping[str, str] | None: ...


def look_up(get: Callable[..., Found], parent: pulumi.Resource, **names: str) -> Found | None:
    try:
        # Blocking, because a resource's options cannot be Outputs.
        return get(**names, opts=pulumi.InvokeOptions(parent=parent))
    except Exception as failure:  # the SDK has no narrower type
        if re.search(r"NotFound|\b404\b", str(failure)):
            return None
        problem = f"Azure did not say what state {'/'.join(names.values())} is in. Try again. {failure}"
        raise pulumi.RunError(problem) from None


def retry_count(live: Live, so_far: str | None) -> str | None:
    retry_was_interrupted = so_far and live.provisioning_state == "Updating"
    if live.provisioning_state not in UNFINISHED and not retry_was_interrupted:
        return so_far
    pulumi.log.warn(f"Azure reports {live.name} as {live.provisioning_state}, so `pulumi up` sends it again.")
    return str(int(so_far) + 1) if so_far and so_far.isdecimal() else "1"


def with_retry_count(tags: Mapping[str, str], live: Live | None) -> dict[str, str]:
    count = retry_count(live, (live.tags or {}).get(_TAG)) if live else None
    return {**tags, _TAG: count} if count else dict(tags)
