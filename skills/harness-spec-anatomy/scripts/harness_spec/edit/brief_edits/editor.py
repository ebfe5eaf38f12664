"""Edit the kept brief within a change. Its comments and layout stay."""

from __future__ import annotations

from collections.abc import Iterator

from ...parsing.data_edits import Edit
from ...parsing.nodes import Document, KeyPath, Node
from ..update.values import with_values
from ..write import list_edits
from ..write.change import Change
from ..write.editor import edits_to_reach


class BriefEditor:
    """Reads and edits the brief at `path`."""

    def __init__(self, change: Change, path: str) -> None:
        self.change, self.path = change, path

    @property
    def document(self) -> Document:
        return self.change.files.yaml(self.path)

    @property
    def written(self) -> Node:
        """Return the brief as it is written, with each `${name}`."""
        return self.document.root

    @property
    def filled(self) -> Node:
        """Return the brief with its values filled in."""
        return with_values(self.document).root

    def journeys(self) -> Iterator[tuple[KeyPath, Node]]:
        """Yield each journey with its key path. Its values are filled in."""
        for index, increment in enumerate(self.filled["increments"].items):
            for position, journey in enumerate(increment["journeys"].items):
                yield ("increments", index, "journeys", position), journey

    def set(self, key_path: KeyPath, value: object) -> None:
        """Set a value. In a list or mapping, only the entries that differ change."""
        for step in edits_to_reach(self.path, self.written.follow(key_path), key_path, value):
            self.change.edit(self.document, step)

    def append(self, key_path: KeyPath, value: object) -> None:
        list_edits.append(self.change, self.document, key_path, value)

    def remove(self, key_path: KeyPath) -> None:
        """Remove an entry if it is there, and each list or mapping that it leaves empty."""
        if not self.written.follow(key_path):
            return
        while len(key_path) > 1 and len(self.written.follow(key_path[:-1]).value) == 1:
            key_path = key_path[:-1]
        self.change.edit(self.document, Edit(self.path, "remove", key_path))
