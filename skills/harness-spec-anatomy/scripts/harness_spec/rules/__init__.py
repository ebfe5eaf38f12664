"""The rules. Importing a module registers its rules, in the order in which the manual lists them."""

from importlib import import_module

from ..rulebook.registry import RULES

TOPICS = {
    "loading": "Files and loading",
    "version": "Harness version",
    "keys": "Keys and types",
    "settings": "Settings",
    "stages": "Stages",
    "chain": "CHAIN",
    "gates": "File and text gates",
    "forbidden": "Forbidden files",
    "increments": "Gates and increments",
    "json_gates": "JSON gates",
    "secrets": "Secrets",
    "scripts": "Scripts and package managers",
    "commands": "Commands",
    "weak_gates": "Gates that prove too little",
    "prose": "PRDs and prompts",
    "assertions": "Assertions",
    "coverage": "Journeys",
    "routes": "Routes",
    "ungraded": "What nothing grades",
    "repeats": "Repeated assertions",
    "proof": "Found by `prove`",
    "successor": "hedera-harness 3.x",
    "ignores": "Ignores",
}
for _module in TOPICS:
    import_module(f"{__name__}.{_module}")

__all__ = ["RULES", "TOPICS"]
