"""Reads from nested data that may lack any level: Helm values, Kubernetes objects, Azure's replies."""

from collections.abc import Mapping
from typing import Any


def value_at(values: object, dotted: str) -> Any:
    for key in dotted.split("."):
        values = values.get(key) if isinstance(values, Mapping) else None
    return values
