"""`migrate` for a recipe that may have a kept brief."""

from __future__ import annotations

from ...recipe.kept_brief import kept_briefs
from ...releases.known_releases import CURRENT
from ..migrate import migrate
from ..write.change import Change
from ..write.generated_file import Policy
from .merge_data import read_merge_data, write_merge_data


def migrate_with_merge_data(change: Change) -> None:
    """Migrate the recipe, and also the generated texts in its merge data. Else the migration would be a hand edit."""
    migrate(change)
    for path in kept_briefs(change.files, change.location.spec):
        last = read_merge_data(change.files, path)
        if last.release.schema == CURRENT.schema:
            continue
        draft = Change(change.location)
        for file in last.files:
            if file.policy is Policy.MERGE:
                draft.put(file.path, file.text)
        migrate(draft)
        files = [
            file._replace(text=draft.pending[file.path] or "") if file.policy is Policy.MERGE else file
            for file in last.files
        ]
        write_merge_data(change, path, last._replace(release=CURRENT, files=files))
        if last.increments_merged:
            change.left.append(
                "run `harness-spec update` to give each increment of the brief its own PRD and checklist"
            )
