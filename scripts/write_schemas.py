"""Writes schemas/*.json from the declarations of keys. The package must be installed, as it is in .venv."""

from __future__ import annotations

import json
from pathlib import Path

from harness_spec.edit.generate.brief import BRIEF_SHAPE
from harness_spec.recipe.side_file_keys import (
    CHECKLIST_SCHEMA,
    COMMANDS_SCHEMA,
    IGNORES_SCHEMA,
    SMOKE_SCHEMA,
    STATIC_SCHEMA,
)
from harness_spec.recipe.spec_keys import RETIRED_KEYS, spec_schema
from harness_spec.report.json_schemas import json_schema

REPO = Path(__file__).resolve().parents[1]


def generated() -> dict[str, str]:
    """Return each schema's text, by its path in the repository."""
    schemas = {
        # The recipe file's unread keys are not harmless: each has a rule of its own.
        "spec": json_schema(spec_schema()._replace(unread=()), "Recipe file", RETIRED_KEYS),
        "static": json_schema(STATIC_SCHEMA, "Static validator"),
        "commands": json_schema(COMMANDS_SCHEMA, "Command validator"),
        "smoke": json_schema(SMOKE_SCHEMA, "Playwright smoke"),
        "eval": json_schema(CHECKLIST_SCHEMA, "Evaluate checklist"),
        "ignores": json_schema(IGNORES_SCHEMA, "Ignored findings"),
        "brief": json_schema(BRIEF_SHAPE, "Brief"),
    }
    return {f"schemas/{name}.json": json.dumps(schema, indent=2) + "\n" for name, schema in schemas.items()}


if __name__ == "__main__":
    for path, text in generated().items():
        (REPO / path).write_text(text, encoding="utf-8")
