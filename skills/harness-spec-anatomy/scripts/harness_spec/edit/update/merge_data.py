"""Read and write the merge data: what `update` must know about the last brief that was applied.

It is compressed, so that a search and replace over the recipe cannot change it, and damage is noticed.
"""

from __future__ import annotations

import base64
import json
import zlib
from contextlib import suppress
from typing import Any, NamedTuple

from ...parsing.files import Files
from ...parsing.nodes import DocumentError, Position
from ...recipe.kept_brief import MERGE_DATA_FORMAT, damaged_merge_data, digest, merge_data_path, read_merge_file
from ...releases.known_releases import SUCCESSOR, Release, release_of
from ..generate.recipe_files import Data, json_file
from ..write.change import Change
from ..write.errors import EditError, located_message
from ..write.generated_file import GeneratedFile, Policy

_ABOUT = "Written by harness-spec for `harness-spec update`. Commit it with the brief. Do not edit it."
_MAX_UNPACKED_BYTES = 64 << 20


class MergeData(NamedTuple):
    release: Release
    brief: Data  # as written
    filled_brief: Data  # with its values filled in
    files: list[GeneratedFile]  # as generated; only a file that is merged has its text, the others have a digest
    ids: list[int | None]  # the number of each assertion of the brief, in order; None if it was never written
    last_id: int  # the highest number that was ever used
    increments_merged: bool
    facts: dict[str, Any]  # see `project/remembered.py`
    measured: dict[str, float]  # the seconds from which the time limits were chosen
    notices: list[str]  # what the user was told, so that it is not said again


def plain_text(text: str) -> str:
    """Return a file's text without what an editor or a checkout may add: a byte order mark and CRLF."""
    return text.removeprefix("\ufeff").replace("\r\n", "\n")


def stored_form(file: GeneratedFile) -> GeneratedFile:
    """Return the file as the merge data holds it."""
    return file if file.policy is Policy.MERGE else file._replace(text=digest(plain_text(file.text)))


def _to_json(data: MergeData) -> str:
    files = [{**file._asdict(), "policy": file.policy.value} for file in data.files]
    return json.dumps({**data._asdict(), "release": data.release.version, "files": files}, sort_keys=True)


def _from_json(text: bytes) -> MergeData:
    fields = json.loads(text)
    release = SUCCESSOR if fields["release"] == SUCCESSOR.version else release_of(fields["release"])
    if not release:
        raise ValueError(fields["release"])
    files = [GeneratedFile(**{**file, "policy": Policy(file["policy"])}) for file in fields["files"]]
    return MergeData(**{**fields, "release": release, "files": files})


def _unpacked(files: Files, brief: str) -> MergeData:
    keys = read_merge_file(files, brief)
    try:
        unpacker = zlib.decompressobj()
        text = unpacker.decompress(base64.b64decode(keys["data"], validate=True), _MAX_UNPACKED_BYTES)
        if unpacker.eof:  # only then was the checksum compared
            return _from_json(text)
    except (KeyError, TypeError, ValueError, zlib.error):
        pass
    packed = files.json(merge_data_path(brief)).root["data"]
    raise damaged_merge_data(packed.place if packed else Position(merge_data_path(brief)), brief)


def read_merge_data(files: Files, brief: str) -> MergeData:
    """Return the merge data of the brief at this path. Raise EditError if it is damaged or too new."""
    try:
        return _unpacked(files, brief)
    except DocumentError as problem:
        raise EditError(located_message(problem.place, problem.message, problem.remedy)) from None


def write_merge_data(change: Change, brief: str, data: MergeData) -> None:
    """Add the merge data to the change, unless the file already holds the same data, notices aside."""
    text, applied = _to_json(data), digest(data.brief)
    with suppress(DocumentError):  # the data is compared, since another zlib may pack it into other bytes
        stored = _unpacked(change.files, brief)._replace(notices=data.notices)
        if _to_json(stored) == text and read_merge_file(change.files, brief)["brief"] == applied:
            return
    packed = base64.b64encode(zlib.compress(text.encode())).decode()
    path = merge_data_path(brief)
    change.put(path, json_file({"about": _ABOUT, "format": MERGE_DATA_FORMAT, "brief": applied, "data": packed}))
    change.needs_no_copy.add(path)
