"""Lets users unit-test a cluster with the usual mocks, which echo a resource's inputs as its outputs."""

from typing import Any, TypeVar, cast

import pulumi

R = TypeVar("R", bound=type[pulumi.CustomResource])


def with_untyped_identity(resource_class: R) -> R:
    """`userAssignedIdentities` goes in as a list and comes out as a map; given the list back, the SDK crashes."""

    def identity(self: pulumi.Resource) -> pulumi.Output[Any]:
        return cast(pulumi.Output[Any], pulumi.get(self, "identity"))

    return cast(R, type(resource_class.__name__, (resource_class,), {"identity": property(pulumi.getter(identity))}))
