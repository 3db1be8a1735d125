"""A pool's own cloud-config, as a map or as the text of a file."""

import json
from collections.abc import Mapping
from typing import Annotated, Any

import yaml
from pydantic import BeforeValidator

from gpupools.config.documents import MIB, load_documents
from gpupools.findings import InputError


def _read(value: object) -> object:
    if isinstance(value, str):
        value = _parse(value)
    if not isinstance(value, Mapping):
        return value
    try:
        # Sorted, as the Pulumi CLI hands maps over, so that every way in gives the same bytes.
        config = json.loads(json.dumps({key: inner for key, inner in value.items() if inner is not None}))
        config = json.loads(json.dumps(config, sort_keys=True))
    except TypeError:
        raise ValueError("holds a date or binary value. Quote dates, and give files `encoding: b64`.") from None
    for key in ("write_files", "runcmd"):
        if not isinstance(config.get(key, []), list):
            raise ValueError(f"{key} is not a list. Start each entry with a dash.")
    for file in config.get("write_files", []):
        if not isinstance(file, dict) or not isinstance(file.get("path"), str):
            raise ValueError("an entry of write_files has no path. Add one.")
        if isinstance(file.get("permissions"), int) and file["permissions"] <= 0o777:  # YAML read 0644 as octal
            file["permissions"] = f"{file['permissions']:04o}"
    return config


def _parse(text: str) -> object:
    if text.lstrip().startswith(("#!", "## template", "#include", "Content-Type")):
        raise ValueError("only plain cloud-config can be merged with ours. Put commands under runcmd.")
    try:
        list(load_documents(text.encode(errors="replace"), "its line", MIB))  # for the limits
        return yaml.safe_load(text) or {}  # cloud-init reads YAML 1.1, where `yes` is true
    except InputError as failure:
        raise ValueError(f"{failure.finding.place.replace(':', ' ')} {failure.finding.message}") from None
    except (yaml.YAMLError, ValueError):
        raise ValueError("is not one plain YAML document. Remove any --- and any !tag.") from None


CloudConfig = Annotated[dict[str, Any], BeforeValidator(_read)]
