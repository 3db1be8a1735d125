"""Which files hold manifests, and their bytes."""

import glob
import os
import sys
from pathlib import Path

from gpupools.config.documents import MIB, read_file, read_stream
from gpupools.findings import InputError

MAX_BYTES = 64 * MIB  # of all manifests together
STANDARD_INPUT = Path("-")
KUSTOMIZE = "kubectl kustomize"

_SUFFIXES = (".yaml", ".yml", ".json")
_RENDERERS = {
    "Chart.yaml": "helm template",
    **dict.fromkeys(("kustomization.yaml", "kustomization.yml", "Kustomization"), KUSTOMIZE),
}


def matching_files(pattern: str, root: Path) -> list[Path]:
    """The file that a pattern names, or the manifests in its folder, or those that it matches as a glob."""
    found = [root / pattern]
    if not os.path.lexists(found[0]):  # pathlib raises an error for a name that is too long
        found = [root / name for name in sorted(glob.glob(pattern, root_dir=root, recursive=True))]  # noqa: PTH207
        found = [path for path in found if path.is_dir() or _is_manifest(path) or Path(pattern).suffix]
    return list(dict.fromkeys(file for path in found for file in (_files_under(path) if path.is_dir() else [path])))


def _files_under(folder: Path) -> list[Path]:
    """Its manifests, and any folder that cannot be listed, so that reading that reports it."""
    files: list[Path] = []
    unlisted: list[OSError] = []
    for parent, folders, names in os.walk(folder, onerror=unlisted.append):
        folders[:] = [name for name in folders if not _is_passed_over(Path(parent, name))]
        files += filter(_is_manifest, (Path(parent, name) for name in names))
    return sorted([*files, *(Path(failure.filename) for failure in unlisted)])


def _is_passed_over(folder: Path) -> bool:
    return folder.name.startswith(".") or os.path.lexists(folder / "pyvenv.cfg")


def _is_manifest(path: Path) -> bool:
    return (path.suffix in _SUFFIXES and not path.name.startswith("Pulumi.")) or path.name in _RENDERERS


def renderer_of(file: Path) -> str | None:
    """The command that makes manifests of this file's folder, if the file marks a chart or a kustomization."""
    return _RENDERERS.get(file.name)


def name_of(file: Path) -> str:
    if file == STANDARD_INPUT:
        return "standard input"
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in str(file))


def read_bytes(file: Path, limit: int) -> bytes:
    if file == STANDARD_INPUT:
        return read_stream(sys.stdin.buffer, name_of(file), limit)
    if os.path.isdir(file):  # noqa: PTH112
        try:
            os.scandir(file).close()
        except OSError as failure:
            raise InputError(f"cannot be read: {failure.strerror}. Check its permissions.", name_of(file)) from None
        raise InputError(f"holds no {', '.join(_SUFFIXES)} file. Check the path.", name_of(file))
    try:
        return read_file(file, limit)
    except InputError as failure:
        raise InputError(failure.finding.message, name_of(file)) from None
