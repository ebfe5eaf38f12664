"""`disable`: turn a stage off, and the later stages that need it."""

from __future__ import annotations

from ..parsing.escaping import format_list
from ..recipe.spec_keys import STAGES
from .brief_edits import stages as brief_stages
from .brief_edits.apply import open_brief, update_from_brief
from .generate.acceptance import disable_acceptance
from .shared_steps.change_copy import edited_copy
from .shared_steps.commented_keys import SMOKE_KEY, comment_out
from .update.merge_data import read_merge_data
from .write.change import Change
from .write.errors import EditError


def _disable_in_place(change: Change, stage: str) -> None:
    if stage == brief_stages.ACCEPTANCE:
        disable_acceptance(change)
        return
    if stage == "ASSERT":
        raise EditError("ASSERT always runs, and cannot be turned off")
    settings, unwanted = change.context().settings, STAGES[STAGES.index(stage) :]
    if settings.chain_on:
        change.edit_spec("set", ("chainValidation", "enabled"), False)
        change.done.append("turned CHAIN off")
        if settings.deploys:
            change.left.append("nothing is deployed now; check that no PRD needs a deployed contract")
    if "EVALUATE" in unwanted and (settings.validator_on or settings.checklists):
        if settings.validator_on:
            change.edit_spec("set", ("validator", "enabled"), False)
        if settings.checklists:  # a checklist that is named is shown to the generator, even with the stage off
            comment_out(change, (settings.checklist_key,))
        kept = format_list(checklist.path for checklist in settings.checklists)
        change.done.append("turned EVALUATE off" + (f", and kept {kept}" if kept else ""))
    if "SMOKE" in unwanted and (smoke := settings.validator_file("playwright")):
        comment_out(change, SMOKE_KEY)
        change.done.append(f"turned SMOKE off, and kept {format_list([smoke.path])}")


def disable(change: Change, stage: str) -> None:
    """Turn off `stage` and the stages after it, or the acceptance tests. Their files stay."""
    if brief := open_brief(change):
        in_place = edited_copy(change, lambda copy: _disable_in_place(copy, stage))
        if stage == brief_stages.ACCEPTANCE:
            brief_stages.switch_acceptance(brief, False)
        elif stage != "CHAIN" and read_merge_data(change.files, brief.path).increments_merged:
            change.left.append(f"{brief.path} was not changed, because that would split the merged increments again")
        else:
            brief_stages.disable(brief, stage)
        update_from_brief(brief, in_place)
    _disable_in_place(change, stage)  # with a brief, this only turns off what a hand edit has turned on
