"""The rules. Importing a module registers its rules, in the order in which the manual lists them."""

from importlib import import_module

from ..rule_api.registry import RULES

TOPICS = {
    "loading": "Files and loading",
    "harness_version": "Harness version",
    "keys": "Keys and types",
    "settings": "Settings",
    "stages": "Stages",
    "chain": "CHAIN",
    "file_gates": "File and text gates",
    "forbidden_files": "Forbidden files",
    "increment_gates": "Gates and increments",
    "json_gates": "JSON gates",
    "secrets": "Secrets",
    "package_scripts": "Scripts and package managers",
    "commands": "Commands",
    "weak_gates": "Gates that prove too little",
    "acceptance": "Acceptance gates",
    "acceptance_tests": "Acceptance tests",
    "prd_text": "PRDs and prompts",
    "already_built": "Copies of earlier PRDs",
    "assertions": "Assertions",
    "journey_coverage": "Journeys",
    "routes": "Routes",
    "ungraded_work": "What nothing grades",
    "repeated_assertions": "Repeated assertions",
    "mirror_node": "Found by `plan --online`",
    "kept_brief": "The kept brief",
    "proof": "Found by `prove`",
    "proof_acceptance": "Found by `prove` in acceptance tests",
    "successor": "hedera-harness 3.x",
    "ignores": "Ignores",
}
for _module in TOPICS:
    import_module(f"{__name__}.{_module}")

__all__ = ["RULES", "TOPICS"]
