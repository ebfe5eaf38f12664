"""Evals of the three skills with a real model. See docs/evals.md."""

import sys
from pathlib import Path

REPO = Path(__file__).resolve().parents[1]
SKILLS = ("create-harness-spec", "review-harness-spec", "harness-spec-anatomy")

# The graders use this checkout's package, whatever else is installed.
sys.path.insert(0, str(REPO / "skills" / "harness-spec-anatomy" / "scripts"))


class Refused(Exception):
    """A request that cannot be carried out. The message is for the user."""
