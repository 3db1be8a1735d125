"""YAML documents, read within limits and with the line of every key.

libyaml parses, as its Go port does inside the Pulumi CLI. Values are built here from its events, because
that is the only place to stop deep nesting and alias expansion before they cost anything.
"""

import codecs
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any

import yaml

from gpupools.config.scalars import resolve, resolve_for_kubernetes
from gpupools.findings import InputError, show

MIB = 2**20
MAX_DEPTH = 64

_TOO_DEEP = f"is nested deeper than the limit of {MAX_DEPTH} levels. Flatten it."
# kubectl refuses a manifest whose aliases repeat 99 values for each that is written, and one takes about 4 characters.
_REPEATS_PER_CHARACTER = 25
_Parser = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_TYPED_TAGS = {f"tag:yaml.org,2002:{name}" for name in ("int", "float", "bool", "null", "timestamp")}

Steps = tuple[str | int, ...]
_UNNAMED = ("?",)  # a step of a path where only its depth counts


@dataclass(slots=True)
class Document:
    value: Any = None
    line: int = 1
    lines: dict[Steps, int] = field(default_factory=dict)
    unquoted: dict[Steps, str] = field(default_factory=dict)  # as typed, such as 010, which YAML reads as 8
    anchor_holders: set[str | int] = field(default_factory=set)  # top-level keys with an anchor at or under them
    duplicates: list[tuple[str, int]] = field(default_factory=list)  # keys that a manifest repeats, with their lines


def read_file(path: Path, limit: int) -> bytes:
    try:
        with path.open("rb") as stream:
            return read_stream(stream, str(path), limit)
    except OSError as failure:
        raise InputError(f"cannot be read: {failure.strerror}. Check the path.", str(path)) from None
    except ValueError:
        raise InputError("is not a name that a file can have. Check the path.", str(path)) from None


def read_stream(stream: IO[bytes], name: str, limit: int) -> bytes:
    data = stream.read(limit + 1)
    if len(data) > limit:
        raise InputError(f"is larger than the limit of {limit // MIB} MiB. Make it smaller.", name)
    return data


def load_documents(data: bytes, name: str, limit: int, *, with_lines: bool = False) -> Iterator[Document]:
    yield from _load(decode(data, name), name, limit, with_lines=with_lines)


def load_manifests(data: bytes, name: str, limit: int) -> Iterator[Document]:
    """Documents as Kubernetes reads them: dates stay text, and of a repeated key the last counts."""
    text = _json_as_yaml(decode(data, name).replace("\r\n", "\n"))
    return _load(text, name, limit, is_manifest=True)


def _json_as_yaml(text: str) -> str:
    """JSON is YAML, but for surrogate escapes, which no constraint holds, and objects in a row, as jq prints them."""
    if not text.lstrip().startswith(("{", "[")):
        return text
    return re.sub(r"(}\n)(?={)", r"\1--- ", re.sub(r"\\u[dD][89a-fA-F]", r"\\uf0", text))


def _load(text: str, name: str, limit: int, with_lines: bool = False, is_manifest: bool = False) -> Iterator[Document]:
    try:
        yield from _Builder(text, name, limit, with_lines, is_manifest).documents()
    except yaml.MarkedYAMLError as failure:
        raise _syntax_error(failure, text, name) from None
    except yaml.reader.ReaderError as failure:
        line = text.encode()[: failure.position].count(b"\n") + 1
        raise InputError("has a control character, which YAML forbids. Remove it.", f"{name}:{line}") from None


def decode(data: bytes, name: str) -> str:
    encoding = "utf-16" if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig"
    try:
        return data.decode(encoding)
    except UnicodeDecodeError as failure:
        line = data[: failure.start].count(b"\n") + 1
        raise InputError("is not UTF-8 text. Save the file as UTF-8.", f"{name}:{line}") from None


def _syntax_error(failure: yaml.MarkedYAMLError, text: str, name: str) -> InputError:
    line = failure.problem_mark.line + 1 if failure.problem_mark else 1
    if "nesting depth" in str(failure.problem):  # libyaml reads ahead, and may reach its own limit first
        return InputError(_TOO_DEEP, f"{name}:{line}")
    source = "".join(text.splitlines()[line - 1 : line])
    if "\t" in source[: len(source) - len(source.lstrip())]:
        remedy = "Indent with spaces, not tabs."
    elif source.startswith(("<<<<<<<", "=======", ">>>>>>>")):
        remedy = "Resolve the merge conflict."
    elif "\xa0" in text or source.startswith("```"):
        remedy = "Remove what came with pasting: no-break spaces, or Markdown's ``` lines."
    else:
        start = f" from line {failure.context_mark.line + 1} on" if failure.context_mark else ""
        remedy = f"Check the indentation, quotes and brackets{start}."
    return InputError(f"is not valid YAML: {failure.problem}. {remedy}", f"{name}:{line}")


class _Builder:
    def __init__(self, text: str, name: str, limit: int, with_lines: bool, is_manifest: bool) -> None:
        self.is_manifest = is_manifest
        self.resolve: Callable[[str], Any] = resolve_for_kubernetes if is_manifest else resolve
        self.next_event: Any = _Parser(text).get_event
        self.name, self.limit, self.with_lines = name, limit, with_lines
        self.size = 0  # with every alias written out
        self.values = 0  # in maps and lists, likewise
        self.deepest = 0
        self.anchors: dict[str, tuple[Any, int, int, int]] = {}  # value, size, values, height
        self.document = Document()

    def documents(self) -> Iterator[Document]:
        while not isinstance(event := self.next_event(), yaml.StreamEndEvent):
            if isinstance(event, yaml.NodeEvent):
                self.document = Document(line=event.start_mark.line + 1)  # type: ignore[union-attr]
                self.document.value = self.node(event, ())
                yield self.document

    def node(self, event: Any, path: Steps) -> Any:
        kind = type(event)
        if event.anchor:
            return self.alias(event, path) if kind is yaml.AliasEvent else self.anchored(event, path)
        if kind is yaml.ScalarEvent:
            text = event.value
            self.size += len(text) + 1
            if not (event.implicit[0] or event.tag in _TYPED_TAGS):
                return text
            if self.with_lines:
                self.document.unquoted[path] = text
            return self.resolve(text)
        if (depth := len(path)) >= self.deepest:
            if depth >= MAX_DEPTH:
                raise self.problem(event, _TOO_DEEP)
            self.deepest = depth + 1
        self.size += 1
        value = self.mapping(path) if kind is yaml.MappingStartEvent else self.sequence(path)
        self.values += len(value)
        return value

    def anchored(self, event: Any, path: Steps) -> Any:
        """Builds the node, and notes what each alias of it will cost."""
        name, event.anchor = event.anchor, None
        size, values, deepest, self.deepest = self.size, self.values, self.deepest, len(path)
        value = self.node(event, path)
        self.anchors[name] = (value, self.size - size, self.values - values, self.deepest - len(path))
        self.document.anchor_holders.update(path[:1])
        self.deepest = max(self.deepest, deepest)
        return value

    def alias(self, event: Any, path: Steps) -> Any:
        if event.anchor not in self.anchors:
            raise self.problem(event, f"*{event.anchor} names no anchor that ends above it. Define the anchor first.")
        value, size, values, height = self.anchors[event.anchor]
        self.size += size
        self.values += values
        if self.is_manifest and self.values > _REPEATS_PER_CHARACTER * event.end_mark.index:
            raise self.problem(event, "aliases repeat far more values than the file holds. Use fewer.")
        self.deepest = max(self.deepest, len(path) + height)
        if self.size > self.limit:
            raise self.problem(event, f"aliases expand past the limit of {self.limit // MIB} MiB. Use fewer.")
        if self.deepest > MAX_DEPTH:
            raise self.problem(event, _TOO_DEEP)
        return value

    def sequence(self, path: Steps) -> list[Any]:
        items: list[Any] = []
        while type(event := self.next_event()) is not yaml.SequenceEndEvent:
            items.append(self.node(event, self.step(event, path, len(items)) if self.with_lines else path + _UNNAMED))
        return items

    def mapping(self, path: Steps) -> dict[str, Any]:
        entries: dict[str, Any] = {}
        keys: dict[str, Any] = {}  # their events, for the line numbers
        inner, next_event, resolve = path + _UNNAMED, self.next_event, self.resolve
        while (kind := type(event := next_event())) is not yaml.MappingEndEvent:
            # Half of all nodes are keys that resolve to themselves. The cached copy is shared by every map.
            if kind is yaml.ScalarEvent and not event.anchor and (key := resolve(event.value)) == event.value:
                self.size += len(key)
            else:
                key = self.unusual_key(event, inner)
            if key in keys:
                self.duplicate(key, keys[key], event, path)
            keys[key] = event
            entries[key] = self.node(next_event(), self.step(event, path, key) if self.with_lines else inner)
        if "<<" in entries:
            sources = entries.pop("<<")
            for source in sources if isinstance(sources, list) else [sources]:
                if not isinstance(source, dict):
                    raise self.problem(keys["<<"], "<< merges maps only. Point it at a map's anchor.")
                entries = source | entries
        return entries

    def duplicate(self, key: str, first: Any, second: Any, path: Steps) -> None:
        if not (self.is_manifest and path):  # at the top, a missing --- would hide a whole object
            line = first.start_mark.line + 1
            raise self.problem(second, f"duplicate key {show(key)}, first on line {line}. Keep one.")
        self.document.duplicates.append((key, second.start_mark.line + 1))

    def unusual_key(self, event: Any, path: Steps) -> str:
        key = self.node(event, path)
        if isinstance(key, dict | list):
            raise self.problem(event, "has a map or list as a key. Quote it, or fill in the template.")
        return key if isinstance(key, str) else show(key)

    def step(self, event: Any, path: Steps, step: str | int) -> Steps:
        path = (*path, step)
        self.document.lines[path] = event.start_mark.line + 1
        return path

    def problem(self, event: Any, message: str) -> InputError:
        return InputError(message, f"{self.name}:{event.start_mark.line + 1}")
