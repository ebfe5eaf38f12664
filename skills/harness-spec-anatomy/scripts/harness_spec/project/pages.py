"""The routes that a Next.js app already has."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator

from ..documents.files import Files

_MOST_FOLDERS = 20_000
_ENDINGS = ("tsx", "ts", "jsx", "js", "mdx", "md")
_REROUTERS = ("next.config", "middleware", "src/middleware", "proxy", "src/proxy")


class Pages:
    def __init__(self, files: Files, apps: list[str]) -> None:
        self._files, self._apps = files, apps
        found: set[str] = set()
        for app in apps:
            for router in ("app", "src/app", "pages", "src/pages"):
                top = posixpath.normpath(posixpath.join(app, router))
                routes = _app_route if router.endswith("app") else _pages_route
                found.update(filter(None, (routes(steps) for steps in self._sources(top))))
        self.routes = sorted(found)

    def _sources(self, top: str) -> Iterator[list[str]]:
        """Each source file below `top`, as its steps without the ending."""
        folders: list[list[str]] = [[]]
        for steps in folders:
            folder = "/".join([top, *steps])
            for name in self._files.names(folder):
                stem, _, ending = name.rpartition(".")
                if ending in _ENDINGS:
                    yield [*steps, stem]
                elif name != "node_modules" and len(steps) < 20 and len(folders) < _MOST_FOLDERS:
                    folders += [[*steps, name]] if self._files.kind(f"{folder}/{name}") == "folder" else []

    def may_serve(self, path: str) -> bool:
        """Whether something other than a page could answer: a public file, a rewrite, a redirect or a locale."""
        first = path.strip("/").partition("/")[0]
        for app in self._apps:
            if first and self._files.kind(f"{app}/public/{path.strip('/')}") == "file":
                return True
            sources = (f"{app}/{name}.{ending}" for name in _REROUTERS for ending in ("ts", "js", "mjs"))
            setup = "".join(map(self._files.content, sources))
            if re.search(rf"""["'`]/{re.escape(first)}["'`/]|source: *["'`]/:|basePath|locale""", setup):
                return True
        return first in ("favicon.ico", "robots.txt", "sitemap.xml", "manifest.webmanifest")


def _app_route(steps: list[str]) -> str:
    if steps[-1] not in ("page", "route") or any(step.startswith(("_", "(.")) for step in steps):
        return ""
    return "/" + "/".join(step for step in steps[:-1] if not step.startswith(("(", "@")))


def _pages_route(steps: list[str]) -> str:
    if steps[-1].startswith("_"):
        return ""
    return "/" + "/".join(steps[:-1] if steps[-1] == "index" else steps)
