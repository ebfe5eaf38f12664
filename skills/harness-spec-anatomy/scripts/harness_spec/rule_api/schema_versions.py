"""Compares the recipe's schema with the project's harness, to choose the release that the checks assume."""

from __future__ import annotations

from typing import NamedTuple

from ..parsing.nodes import Node
from ..project.installed_harness import Harness
from ..recipe.loader_model import release_for_recipe, written_schema
from ..releases.known_releases import CURRENT, Release, newest_release_for_schema


class Versions(NamedTuple):
    """The project's harness and the schema version of its recipe."""

    harness: Harness
    written: int  # the schema that the recipe was written for; 0 for the files of 3.x
    own: Release  # the newest that runs the recipe as it is written
    forced: Release | None  # by --schema, or by checking the files of 3.x

    @classmethod
    def of(cls, spec: Node, harness: Harness, forced: int | None) -> Versions:
        """Read the versions from the recipe file. `forced` is the value of `--schema`."""
        pinned = harness.release if harness.release and harness.release.has_recipes else CURRENT
        own = release_for_recipe(spec) if spec.entries else pinned
        written = written_schema(spec) if spec.entries else own.reads[-1]
        return cls(harness, written, own, newest_release_for_schema(forced) if forced else None)

    @property
    def undecided(self) -> bool:
        """Tell whether the project names a harness, but we cannot tell which release it gets."""
        return bool(self.harness.source) and not self.harness.release and not self.harness.choice.nothing

    @property
    def agree(self) -> bool:
        """Tell whether the project's harness accepts this recipe's schema. With no pin, the answer is yes."""
        if self.forced or self.undecided or not self.harness.source:
            return True
        return bool(self.harness.release and self.written in self.harness.release.reads)

    @property
    def model(self) -> Release:
        """Return the release whose behaviour the checks assume.

        If harness and recipe disagree, this is the recipe's own release, so that the mismatch gives only one finding.
        """
        pinned = self.harness.release
        if self.forced:
            return pinned if pinned and pinned.reads == self.forced.reads else self.forced
        return pinned if pinned and self.agree else self.own

    @property
    def expected(self) -> Release:
        """Return the release that will run the recipe."""
        if self.agree:
            return self.model
        return self.harness.release or self.own
