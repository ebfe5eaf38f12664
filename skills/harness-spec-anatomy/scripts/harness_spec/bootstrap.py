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


def _installers() -> list[list[str]]:
    import shutil

    uv = shutil.which("uv")
    found = [[os.path.abspath(uv), "pip", "install", "--python", sys.executable]] if uv else []
    return found + ([[sys.executable, "-m", "pip", "install", "--no-user"]] if PathFinder.find_spec("pip") else [])


def _how_to_get_pip() -> str:
    import shlex
    import shutil

    if sys.prefix == "/usr" and shutil.which("apt"):  # Debian's own Python has no ensurepip
        return "sudo apt install python3-pip"
    return f"{shlex.quote(sys.executable)} -m ensurepip{' --user' if sys.prefix == sys.base_prefix else ''}"


def _attempt(installer: list[str], cache: str) -> str:
    """What went wrong, if anything. Each first run fills a folder of its own, and the first to finish renames it."""
    import subprocess
    import tempfile

    with tempfile.TemporaryDirectory(dir=os.path.dirname(cache)) as scratch:
        filled = os.path.join(scratch, "libraries")
        command = [*installer, "--quiet", "--target", filled, *REQUIREMENTS]
        try:
            subprocess.run(command, cwd=scratch, input=b"", capture_output=True, timeout=_SECONDS, check=True)
            # As a mere namespace, ours would lose to an old `ruamel` package anywhere on the path.
            open(os.path.join(filled, "ruamel", "__init__.py"), "a").close()
            os.rename(filled, cache)
        except subprocess.CalledProcessError as error:
            said: list[str] = error.stderr.decode("utf-8", "replace").strip().splitlines()
            return next((line for line in said if line.lower().startswith("error")), "".join(said[:1])) or "no reason"
        except subprocess.TimeoutExpired:
            return f"no answer in {_SECONDS} s"
        except OSError as error:
            return str(error)
    return ""


def _install(cache: str) -> None:
    import shlex

    from .parsing.escaping import clip, printable

    installers = _installers()
    if not installers:
        lack = "three libraries are missing, and neither uv nor pip is here"
        raise SetupFailed(f"{lack}. Install uv, or run:\n  {_how_to_get_pip()}")
    os.makedirs(os.path.dirname(cache), exist_ok=True)
    print(f"harness-spec: first run, installing pyyaml, ruamel.yaml and markdown-it-py into {cache}", file=sys.stderr)
    for installer in installers:
        reason = printable(clip(_attempt(installer, cache), 200))
        if os.path.isdir(cache):
            return
    command = shlex.join([*installers[-1], "--target", cache, *REQUIREMENTS])
    raise SetupFailed(f"the libraries could not be installed ({reason}). With a network, run:\n  {command}")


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
