"""Describe a change to a tree as a layer. The copy always holds the project with a list of layers on top."""

from __future__ import annotations

import os
import random
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from .listing import FOLDER, Listing
from .project_copy import is_within
from .reference import Reference

# Tools write these for their own speed, or as reports. They do not change what another command does.
_CACHES_AND_REPORTS = (
    *("/.cache/", "/.next/cache/", "/.turbo/", "/__pycache__/", "/.eslintcache/", ".tsbuildinfo/"),
    *("/.yarn/install-state.gz/", "/coverage/", "/test-results/", "/playwright-report/"),
    "/solidity-files-cache.json/",  # Hardhat writes it again for each test run, even if it compiles nothing
)


class Layer(NamedTuple):
    changes: dict[str, int | None]  # by absolute path: the new signature, or None if the path is deleted
    store: str = ""  # the folder that holds the new files, or "" if they were not saved
    top: str = ""  # for a build that the user gave: the folder that `store` stands for

    def source_of(self, path: str) -> str:
        return self.store + path.removeprefix(self.top)

    def written_paths(self, top: str) -> set[str]:
        """Return the changed paths that can affect another command. A folder counts only if nothing in it changed."""
        paths = self.changes.keys() - set(map(os.path.dirname, self.changes))
        return {path for path in paths if not _is_cache_or_report(path.removeprefix(top))}


def _is_cache_or_report(path: str) -> bool:
    return any(part in f"{path}/" for part in _CACHES_AND_REPORTS)


def with_layers(listing: Listing, layers: Iterable[Layer]) -> Listing:
    """Return the listing of a tree after the layers are applied, in order."""
    result = dict(listing)
    for layer in layers:
        for path, value in layer.changes.items():
            if value is None:
                result.pop(path, None)
            else:
                result[path] = value
    return result


def _parents_below(top: str, path: str) -> Iterator[str]:
    """Yield the folders between a path and `top`, the deepest first."""
    while (path := os.path.dirname(path)) != top and is_within(path, top):
        yield path


def _emptied_folders(listing: Listing, deleted: list[str], top: str) -> Iterator[str]:
    """Yield the folders that the deleted paths leave empty. Git removes them too."""
    sizes = Counter(map(os.path.dirname, listing))
    remaining = {parent for path in deleted for parent in _parents_below(top, path) if listing.get(parent) == FOLDER}
    for folder in sorted(remaining, reverse=True):
        if not sizes[folder]:
            sizes[os.path.dirname(folder)] -= 1
            yield folder


def layer_of(reference: Reference, top: str, listing: Listing) -> Layer:
    """Return the layer that applies a reference's files to the tree in `listing`."""
    layer = Layer({}, reference.staging, top)
    paths = [os.path.normpath(os.path.join(top, path)) for path in reference.paths]
    for path in paths:
        layer.changes[path] = None
        if listing.get(path) == FOLDER:
            layer.changes.update({inner: None for inner in listing if is_within(inner, path)})
    for path in reference.present_paths():
        path = os.path.join(top, path)
        layer.changes.update(dict.fromkeys(_parents_below(top, path), FOLDER))
        layer.changes[path] = random.getrandbits(63) + 1  # no file in the copy has this signature yet
    if deleted := [path for path in paths if layer.changes[path] is None]:
        layer.changes.update(dict.fromkeys(_emptied_folders(with_layers(listing, [layer]), deleted, top)))
    return layer
