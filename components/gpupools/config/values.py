"""The kinds of value that settings hold, each read as people write it."""

import ipaddress
import re
import traceback
from typing import Annotated, Any, Literal, TypeVar, get_args

from pydantic import (
    AfterValidator,
    BeforeValidator,
    ValidationError,
    WithJsonSchema,
)

from gpupools.config.outputs import MayBeOutput
from gpupools.config.refusal import refusal_of
from gpupools.config.section import Section
from gpupools.findings import did_you_mean, show
from gpupools.versions import RECOMMENDED_KUBERNETES

T = TypeVar("T")
_SECONDS = {"h": 3600, "m": 60, "s": 1}


class Settings(Section):
    """A section that users may also make in Python, where bad values raise `SettingsError`."""

    def __init__(self, /, **settings: Any) -> None:
        try:
            super().__init__(**settings)
        except ValidationError as failure:
            caller = traceback.extract_stack(limit=2)[0]
            raise refusal_of(type(self), failure, f"{caller.filename}:{caller.lineno}") from None

    # Or pydantic would call it for nested settings too, and their problems would lose their paths.
    __init__.__pydantic_base_init__ = True  # type: ignore[attr-defined]


def stated_values(settings: Settings | None) -> dict[str, Any]:
    """The values that a section sets, by their keys in the stack file."""
    values = settings.model_dump(mode="json", by_alias=True, exclude_none=True) if settings else {}
    return {key: value for key, value in values.items() if value not in ({}, [])}


def as_text(value: object) -> object:
    """A boolean or a whole number as the text that was meant. Other values are left for pydantic to judge."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int):
        return str(value)
    if isinstance(value, float):
        raise ValueError(f"read as the number {value}, which drops trailing zeros. Put it in quotes.")
    if isinstance(value, str):
        # Undo what the Pulumi CLI does to an unquoted date.
        return re.sub(r"\A(\d{4}-\d\d-\d\d) 00:00:00 \+0000 UTC\Z", r"\1", value)
    return value


def _as_number(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError(f"{show(value)} is not a number. Write a number, such as 1.")
    return value


def _as_list(value: object) -> object:
    return [value] if isinstance(value, str | int) else value


def matching(pattern: str, what: str) -> AfterValidator:
    """A validator that refuses other text as "not <what>"."""

    def check(value: str) -> str:
        if not re.fullmatch(pattern, value, re.ASCII):
            raise ValueError(f"{show(value)} is not {what}.")
        return value

    return AfterValidator(check)


def any_case(literal: object) -> BeforeValidator:
    """A validator that takes a Literal's choices in any letter case, and returns our spelling."""
    choices: tuple[str, ...] = get_args(literal)

    def choose(value: object) -> str:
        text = str(as_text(value)) if isinstance(value, str | int) else ""
        for choice in choices:
            if choice.lower() == text.strip().lower():
                return choice
        hint = did_you_mean(text, choices)
        raise ValueError(f"{show(value)} is not one of {', '.join(choices)}.{hint}")

    return BeforeValidator(choose)


def _version(example: str, pattern: str, prefix: str = "") -> BeforeValidator:
    def read(value: object) -> str:
        if isinstance(value, int | float) and not isinstance(value, bool):
            raise ValueError(f'read as the number {value}. Put the version in quotes, for example "{example}".')
        text = value.strip().removeprefix("v") if isinstance(value, str) else ""
        if not re.fullmatch(pattern, text, re.ASCII):
            raise ValueError(f'{show(value)} is not a version. Write one such as "{example}".')
        return prefix + text

    return BeforeValidator(read)


def _cidr(value: str) -> str:
    try:
        network = ipaddress.IPv4Network(value.strip(), strict=False)
    except ValueError:
        raise ValueError(f'{show(value)} is not an IPv4 range. Write one such as "10.1.0.0/16".') from None
    if str(network.network_address) != value.strip().partition("/")[0]:
        raise ValueError(f'{show(value)} does not start at its range\'s first address. Write "{network}".')
    return str(network)


def seconds_in(duration: str) -> int:
    return sum(int(count) * _SECONDS[unit] for count, unit in re.findall(r"(\d+)([hms])", duration))


def resource_id(provider: str, *types: str) -> AfterValidator:
    """A validator for the Azure ID of a resource of these types, the outermost first."""
    tail = "".join(f"/{type_}/<name>" for type_ in types)
    form = f"/subscriptions/<id>/resourceGroups/<name>/providers/{provider}{tail}"
    pattern = re.sub(r"<\w+>", lambda _: r"[^/\s]+", form)
    return matching(f"(?i){pattern}", f"a resource ID of the form {form}")


def _zones(zones: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(sorted(set(zones)))


def _vm_size(value: str) -> str:
    return "Standard_" + re.sub(r"(?i)^standard_", "", value)


Text = Annotated[str, BeforeValidator(as_text), WithJsonSchema({"type": ["string", "integer", "boolean"]})]
Integer = Annotated[int, BeforeValidator(_as_number)]
Number = Annotated[float, BeforeValidator(_as_number)]
ListOf = Annotated[tuple[T, ...], BeforeValidator(_as_list)]
Cidr = Annotated[str, AfterValidator(_cidr)]
Tags = dict[str, Annotated[Text, MayBeOutput]]
SubnetId = Annotated[str, resource_id("Microsoft.Network", "virtualNetworks", "subnets")]
Zone = Annotated[Text, matching("[1-9]", 'a zone number. Write zones as a list, such as ["1", "2"]')]
Zones = Annotated[ListOf[Zone], AfterValidator(_zones)]
Duration = Annotated[
    Text,
    matching(r"0|(?=.)(\d{1,4}h)?(\d{1,5}m)?(\d{1,7}s)?", 'a duration. Write one such as "90s", "30m" or "2h"'),
]
KubernetesVersion = Annotated[str, _version(RECOMMENDED_KUBERNETES, r"1\.[1-9]\d?(\.(0|[1-9]\d{0,2}))?")]
OperatorVersion = Annotated[str, _version("v26.7.0", r"\d{1,3}\.\d{1,3}\.\d{1,3}", prefix="v")]
VmSizeName = Annotated[
    str,
    BeforeValidator(lambda value: value.strip() if isinstance(value, str) else value),
    matching(r"[A-Za-z][\w-]{1,63}", 'a VM size. Write one such as "Standard_NC4as_T4_v3"'),
    AfterValidator(_vm_size),
]

GpuStackName = Literal["device-plugin", "operator", "none"]
GpuStack = Annotated[GpuStackName, any_case(GpuStackName)]
