"""Recognise `.env` files by their names."""

from __future__ import annotations

import os

ENV_TEMPLATE_SUFFIXES = (".example", ".sample", ".template")


def is_env_file(path: str) -> bool:
    """Return whether a path is an `.env` file or a template of one, such as `prod.env` or `.env.example`."""
    name = os.path.basename(path)
    return name.startswith(".env") or name.endswith(".env")


def is_private_env_file(path: str) -> bool:
    """Return whether a path is an `.env` file of the user's, and not a template or part of an installed package."""
    return is_env_file(path) and not path.endswith(ENV_TEMPLATE_SUFFIXES) and "/node_modules/" not in path
