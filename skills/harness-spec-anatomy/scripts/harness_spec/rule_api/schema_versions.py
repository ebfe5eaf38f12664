"""The recipe's schema beside the project's harness, and so the release that the recipe is judged by."""

from __future__ import annotations

from typing import NamedTuple

from ..parsing.nodes import Node
from ..project.installed_harness import Harness
from ..recipe.loader_model import own_release, written_schema
from ..releases.known_releases import CURRENT, Release, newest_reading


class Versions(NamedTuple):
    harness: Harness
    written: int  # the schema that the recipe was written for; 0 for the files of 3.x
    own: Release  # the newest that runs the recipe as it is written
    forced: Release | None  # by --schema, or by checking the files of 3.x

    @classmethod
    def of(cls, spec: Node, harness: Harness, forced: int | None) -> Versions:
        pinned = harness.release if harness.release and harness.release.has_recipes else CURRENT
        own = own_release(spec) if spec.entries else pinned
        written = written_schema(spec) if spec.entries else own.reads[-1]
        return cls(harness, written, own, newest_reading(forced) if forced else None)

    @property
    def undecided(self) -> bool:
        return bool(self.harness.source) and not self.harness.release and not self.harness.choice.nothing

    @property
    def agree(self) -> bool:
        """Whether the project's harness takes this recipe's schema. With no pin, the recipe's own schema decides."""
        if self.forced or self.undecided or not self.harness.source:
            return True
        return bool(self.harness.release and self.written in self.harness.release.reads)

    @property
    def model(self) -> Release:
        """The release to read the recipe as. On a disagreement it is the recipe's own, so that is one finding."""
        pinned = self.harness.release
        if self.forced:
            return pinned if pinned and pinned.reads == self.forced.reads else self.forced
        return pinned if pinned and self.agree else self.own

    @property
    def expected(self) -> Release:
        """The release that will be given the recipe."""
        return self.model if self.agree else self.harness.release or self.own
