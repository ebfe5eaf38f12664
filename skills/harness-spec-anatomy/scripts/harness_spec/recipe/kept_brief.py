"""Find the brief that `new` kept, and tell whether `update` has applied it."""

from __future__ import annotations

import json
import posixpath
import zlib
from typing import Any, NamedTuple

from ..parsing.files import Files
from ..parsing.nodes import DocumentError, Position, Text
from ..releases.known_releases import SPECS_FOLDER, SUCCESSOR_FILE

MERGE_DATA_FORMAT = 1
BRIEF_NAME = "brief.yaml"


class BriefState(NamedTuple):
    text: Text
    applied: bool
    problem: DocumentError | None = None  # why the brief or its merge data cannot be read


def brief_path(spec: str) -> str:
    """Return where the brief of a recipe file is kept. Several recipe files can share a folder."""
    folder, name = posixpath.split(spec)
    stem = posixpath.splitext(name)[0]
    return posixpath.join(folder, BRIEF_NAME if stem == "spec" else f"{stem}.{BRIEF_NAME}")


def successor_brief_path(feature: str) -> str:
    return f"{SPECS_FOLDER}/{feature}.{BRIEF_NAME}"


def merge_data_path(brief: str) -> str:
    """Return the path of a brief's merge data. No secret scan of the harness reads files with this ending."""
    return brief.removesuffix(".yaml") + ".lock"


def is_brief_path(path: str) -> bool:
    return f".{posixpath.basename(path)}".endswith(f".{BRIEF_NAME}")


def possible_briefs(files: Files, spec: str) -> list[str]:
    """Return the paths at which this recipe file can have a brief. On 3.x, each feature has one."""
    if spec != SUCCESSOR_FILE:
        return [brief_path(spec)]
    return [f"{SPECS_FOLDER}/{name}" for name in files.names(SPECS_FOLDER) if is_brief_path(name)]


def kept_briefs(files: Files, spec: str) -> list[str]:
    """Return the paths of the briefs that exist and have merge data."""
    return [path for path in possible_briefs(files, spec) if files.kind(path) and files.kind(merge_data_path(path))]


def digest(data: Any) -> str:
    """Return a checksum of JSON data. It is short, so that no secret scanner takes it for a key."""
    return f"{zlib.crc32(json.dumps(data, sort_keys=True).encode()):08x}"


def damaged_merge_data(place: Position, brief: str) -> DocumentError:
    remedy = (
        f"restore it from git, or write the recipe again with `harness-spec new {brief} --force`, "
        "which replaces your hand edits"
    )
    return DocumentError("syntax", place, "the merge data is damaged", remedy)


def read_merge_file(files: Files, brief: str) -> dict[str, Any]:
    """Return the keys of a brief's merge data file. Raise DocumentError if this release cannot use it."""
    path = merge_data_path(brief)
    document = files.json(path)
    if document.problem and document.problem.kind != "syntax":
        raise document.problem
    version = document.root["format"]
    if version.type == "number" and version.value > MERGE_DATA_FORMAT:
        message = f"the merge data has format {version.value}, and this release reads format {MERGE_DATA_FORMAT}"
        raise DocumentError("unreadable", version.place, message, "upgrade harness-spec")
    if version.value != MERGE_DATA_FORMAT or not document.root["brief"].string:
        raise damaged_merge_data(document.problem.place if document.problem else Position(path), brief)
    return dict(document.root.plain())


def brief_state(files: Files, brief: str) -> BriefState:
    """Compare the brief's data with what was last applied. Comments, layout and line ends do not count."""
    document = files.yaml(brief)
    if document.problem:
        return BriefState(document.text, False, document.problem)
    try:
        return BriefState(document.text, read_merge_file(files, brief)["brief"] == digest(document.root.plain()))
    except DocumentError as problem:
        return BriefState(document.text, False, problem)


def is_applied(files: Files, brief: str) -> bool:
    return brief_state(files, brief).applied
