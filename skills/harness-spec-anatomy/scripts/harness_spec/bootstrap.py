"""First run from a skill: finding the three libraries, or installing them once into a user cache.

Nothing here may import them, and nothing goes into the user's project or the system's Python.
"""

from __future__ import annotations

import os
import re
import sys
import zlib
from importlib.machinery import PathFinder

# Import name: distribution, oldest version, first version that is too new. pyproject.toml says the same.
LIBRARIES = {
    "yaml": ("pyyaml", "6.0", "7"),
    "ruamel.yaml": ("ruamel.yaml", "0.17.21", "0.20"),
    "markdown_it": ("markdown-it-py", "2.1.0", "5"),
}
REQUIREMENTS = [f"{name}>={oldest},<{beyond}" for name, oldest, beyond in LIBRARIES.values()]
_SECONDS = 180


class SetupFailed(Exception):
    pass


def _numbers(version: str) -> list[int]:
    return [int(part) for part in re.findall(r"\d+", version)[:3]]


def _suitable(module: str, oldest: str, beyond: str) -> bool:
    """The version is read from the source: importing an unsuitable one could not be undone."""
    top, _, inner = module.partition(".")
    spec = PathFinder.find_spec(top)
    for folder in (spec and spec.submodule_search_locations) or ():
        source = os.path.join(folder, inner, "__init__.py")
        if os.path.isfile(source):
            with open(source, encoding="utf-8") as file:
                version = re.search(r"""__version__ ?= ?["']([^"']+)""", file.read())
            return bool(version and _numbers(oldest) <= _numbers(version[1]) < _numbers(beyond))
    return False


def cache_folder() -> str:
    home = os.environ.get("XDG_CACHE_HOME", "")
    home = home if os.path.isabs(home) else os.path.join(os.path.expanduser("~"), ".cache")
    machine = os.uname().machine if hasattr(os, "uname") else os.environ.get("PROCESSOR_ARCHITECTURE", "")
    wanted = zlib.crc32(" ".join(REQUIREMENTS).encode())
    return os.path.join(home, "harness-spec", f"{sys.implementation.cache_tag}-{sys.platform}-{machine}-{wanted:08x}")


def _installers(target: str) -> list[list[str]]:
    import shutil

    uv = shutil.which("uv")
    found = [[uv, "pip", "install", "--python", sys.executable]] if uv else []
    found += [[sys.executable, "-m", "pip", "install"]] if PathFinder.find_spec("pip") else []
    return [[*command, "--quiet", "--target", target, *REQUIREMENTS] for command in found]


def _install(cache: str) -> None:
    import shlex
    import shutil
    import subprocess
    import tempfile

    if not _installers(cache):
        debian = "sudo apt install python3-yaml python3-ruamel.yaml python3-markdown-it"
        fix = debian if shutil.which("apt") else f"{shlex.quote(sys.executable)} -m ensurepip --user"
        raise SetupFailed(f"three libraries are missing, and neither uv nor pip is here. Install uv, or run:\n  {fix}")
    print(f"harness-spec: first run, installing pyyaml, ruamel.yaml and markdown-it-py into {cache}", file=sys.stderr)
    os.makedirs(os.path.dirname(cache), exist_ok=True)
    for attempt in range(len(_installers(cache))):
        # Each first run fills a folder of its own. The first to finish renames it into place.
        with tempfile.TemporaryDirectory(dir=os.path.dirname(cache)) as scratch:
            filled = os.path.join(scratch, "libraries")
            try:
                command = _installers(filled)[attempt]
                subprocess.run(command, cwd=scratch, input=b"", capture_output=True, timeout=_SECONDS, check=True)
                os.rename(filled, cache)
            except (OSError, subprocess.SubprocessError):
                pass
        if os.path.isdir(cache):
            return
    command = [word for word in _installers(cache)[-1] if word != "--quiet"]
    raise SetupFailed(f"the libraries could not be installed. With a network, run:\n  {shlex.join(command)}")


def _ready() -> bool:
    return all(_suitable(module, oldest, beyond) for module, (_, oldest, beyond) in LIBRARIES.items())


def ensure_libraries() -> None:
    if _ready():
        return
    cache = cache_folder()
    if not os.path.isdir(cache):
        try:
            _install(cache)
        except OSError as error:
            raise SetupFailed(
                f"{cache} cannot be written ({error.strerror}). Set XDG_CACHE_HOME to a folder that can."
            ) from None
    sys.path.insert(0, cache)
    sys.path_importer_cache.pop(cache, None)
    sys.modules.pop("ruamel", None)  # an old install's .pth file imports this namespace at start-up
    if not _ready():
        raise SetupFailed(f"the cached libraries are damaged. Delete {cache} and try again.")
