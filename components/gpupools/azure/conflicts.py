"""Retries a write that Azure turned away because another operation was running. AKS starts some of its own."""

import asyncio
import re

import pulumi

_CONFLICT = re.compile(r"in.?progress|operation is ongoing|concurrent|EtagMismatch|OperationPreempted", re.IGNORECASE)
_TRIES = 20  # about half an hour


def retry_conflicts(name: str) -> pulumi.ResourceHookBinding | None:
    if pulumi.runtime.is_dry_run():  # a preview writes nothing, and a hook needs a server
        return None
    return pulumi.ResourceHookBinding(on_error=[pulumi.ErrorHook(f"{name}-retry-conflicts", _should_retry)])


async def _should_retry(failure: pulumi.ErrorHookArgs) -> bool:
    # Also by its wording, since Azure also answers 409 OperationNotAllowed to a lack of quota.
    is_conflict = "409" in failure.errors[0] and _CONFLICT.search(failure.errors[0])
    if not is_conflict or len(failure.errors) >= _TRIES:
        return False
    await asyncio.sleep(min(2 ** len(failure.errors), 120))
    return True
