"""Finds the routes that a Next.js app already has."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator

from ..parsing.files import Files
from ..parsing.page_routes import app_route, pages_route

_MAX_FOLDERS = 20_000
_MAX_DEPTH = 20
_ENDINGS = ("tsx", "ts", "jsx", "js", "mdx", "md")
_ROUTING_FILES = ("next.config", "middleware", "src/middleware", "proxy", "src/proxy")


class Pages:
    """The routes of the Next.js apps in the folders `apps`."""

    def __init__(self, files: Files, apps: list[str]) -> None:
        self._files = files
        found: set[str] = set()
        self.routers: list[str] = []  # the folders that hold pages
        for app in apps:
            for router in ("app", "src/app", "pages", "src/pages"):
                top = posixpath.normpath(posixpath.join(app, router))
                routes = app_route if router.endswith("app") else pages_route
                served = set(filter(None, (routes(steps) for steps in self._sources(top))))
                found |= served
                if served:
                    self.routers.append(top)
        self.routes = sorted(found)
        tops = [posixpath.normpath(f"{app}/public") for app in apps]
        self._public = {name for top in tops for name in files.names(top)}
        sources = (
            f"{app}/{name}.{ending}" for app in apps for name in _ROUTING_FILES for ending in ("ts", "js", "mjs")
        )
        self._routing_source = "".join(map(files.content, sources))

    def _sources(self, top: str) -> Iterator[list[str]]:
        """Yield the path of each source file below `top`, as a list of its parts, without the file's ending."""
        folders: list[list[str]] = [[]]
        for steps in folders:
            folder = "/".join([top, *steps])
            for name in self._files.names(folder):
                stem, _, ending = name.rpartition(".")
                if ending in _ENDINGS:
                    yield [*steps, stem]
                    continue
                within_limits = len(steps) < _MAX_DEPTH and len(folders) < _MAX_FOLDERS
                if within_limits and name != "node_modules" and self._files.kind(f"{folder}/{name}") == "folder":
                    folders.append([*steps, name])

    def may_serve(self, path: str) -> bool:
        """Return whether a public file, a rewrite, a redirect or a locale could answer in place of a page."""
        first = path.strip("/").partition("/")[0]
        rerouted = rf"""["'`]/{re.escape(first)}["'`/]|source: *["'`]/:|basePath|locale"""
        generated = ("favicon.ico", "robots.txt", "sitemap.xml", "manifest.webmanifest")
        return (
            first in self._public
            or first in generated
            or bool(self._routing_source and re.search(rerouted, self._routing_source))
        )
