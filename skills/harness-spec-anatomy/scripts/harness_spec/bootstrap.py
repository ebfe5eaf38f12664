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
REQUIREMENTS = [f"{name}>={oldest},<{too_new}" for name, oldest, too_new in LIBRARIES.values()]
INSTALL_TIMEOUT_SECONDS = 180


class SetupFailed(Exception):
    """The libraries are not available. The message tells the user what to do."""


def _version_numbers(version: str) -> list[int]:
    return [int(part) for part in re.findall(r"\d+", version)[:3]]


def _has_suitable_version(module: str, oldest: str, too_new: str) -> bool:
    """Return whether the library is installed in a version that we can use.

    The version is read from the source, because the import of a wrong version could not be undone.
    """
    top, _, inner = module.partition(".")
    spec = PathFinder.find_spec(top)
    if not spec or not spec.submodule_search_locations:
        return False
    for folder in spec.submodule_search_locations:
        source = os.path.join(folder, inner, "__init__.py")
        if os.path.isfile(source):
            with open(source, encoding="utf-8") as file:
                version = re.search(r"""__version__ ?= ?["']([^"']+)""", file.read())
            return bool(
                version and _version_numbers(oldest) <= _version_numbers(version[1]) < _version_numbers(too_new)
            )
    return False


def cache_folder() -> str:
    """Return the folder for the libraries. It differs by Python version, machine and requirements."""
    home = os.environ.get("XDG_CACHE_HOME", "")
    home = home if os.path.isabs(home) else os.path.join(os.path.expanduser("~"), ".cache")
    machine = os.uname().machine if hasattr(os, "uname") else os.environ.get("PROCESSOR_ARCHITECTURE", "")
    wanted = zlib.crc32(" ".join(REQUIREMENTS).encode())
    return os.path.join(home, "harness-spec", f"{sys.implementation.cache_tag}-{sys.platform}-{machine}-{wanted:08x}")


def _installers() -> list[list[str]]:
    """Return the install commands that this machine has, with uv first."""
    import shutil

    uv = shutil.which("uv")
    found = [[os.path.abspath(uv), "pip", "install", "--python", sys.executable]] if uv else []
    if PathFinder.find_spec("pip"):
        found.append([sys.executable, "-m", "pip", "install", "--no-user"])
    return found


def _how_to_get_pip() -> str:
    import shlex
    import shutil

    if sys.prefix == "/usr" and shutil.which("apt"):  # Debian's own Python has no ensurepip
        return "sudo apt install python3-pip"
    return f"{shlex.quote(sys.executable)} -m ensurepip{' --user' if sys.prefix == sys.base_prefix else ''}"


def _try_installer(installer: list[str], cache: str) -> str:
    """Install the libraries into `cache`. Return what went wrong, or "".

    Several first runs may start at once. Each fills its own folder, and the first to finish renames it.
    """
    import subprocess
    import tempfile

    with tempfile.TemporaryDirectory(dir=os.path.dirname(cache)) as scratch:
        filled = os.path.join(scratch, "libraries")
        command = [*installer, "--quiet", "--target", filled, *REQUIREMENTS]
        try:
            subprocess.run(
                command, cwd=scratch, input=b"", capture_output=True, timeout=INSTALL_TIMEOUT_SECONDS, check=True
            )
            # Without this file, Python would prefer an old `ruamel` package anywhere on the path.
            open(os.path.join(filled, "ruamel", "__init__.py"), "a").close()
            os.rename(filled, cache)
        except subprocess.CalledProcessError as error:
            lines: list[str] = error.stderr.decode("utf-8", "replace").strip().splitlines()
            errors = [line for line in lines if line.lower().startswith("error")]
            return (errors or lines or ["no reason"])[0]
        except subprocess.TimeoutExpired:
            return f"no answer in {INSTALL_TIMEOUT_SECONDS} s"
        except OSError as error:
            return str(error)
    return ""


def _install(cache: str) -> None:
    import shlex

    from .parsing.escaping import clip, escape_unprintable

    installers = _installers()
    if not installers:
        lack = "three libraries are missing, and neither uv nor pip is here"
        raise SetupFailed(f"{lack}. Install uv, or run:\n  {_how_to_get_pip()}")
    os.makedirs(os.path.dirname(cache), exist_ok=True)
    print(f"harness-spec: first run, installing pyyaml, ruamel.yaml and markdown-it-py into {cache}", file=sys.stderr)
    for installer in installers:
        reason = escape_unprintable(clip(_try_installer(installer, cache), 200))
        if os.path.isdir(cache):
            return
    command = shlex.join([*installers[-1], "--target", cache, *REQUIREMENTS])
    raise SetupFailed(f"the libraries could not be installed ({reason}). When you are online, run:\n  {command}")


def _libraries_are_ready() -> bool:
    return all(_has_suitable_version(module, oldest, too_new) for module, (_, oldest, too_new) in LIBRARIES.items())


def ensure_libraries() -> None:
    """Make the libraries importable, and install them if needed. Raise `SetupFailed` if that fails."""
    if _libraries_are_ready():
        return
    cache = cache_folder()
    if not os.path.isdir(cache):
        try:
            _install(cache)
        except OSError as error:
            raise SetupFailed(
                f"{cache} cannot be written ({error.strerror}). Set XDG_CACHE_HOME to a writable folder."
            ) from None
    sys.path.insert(0, cache)
    sys.path_importer_cache.pop(cache, None)
    sys.modules.pop("ruamel", None)  # an old install's .pth file imports this namespace at start-up
    if not _libraries_are_ready():
        raise SetupFailed(f"the cached libraries are damaged. Delete {cache} and try again.")
