"""Switch stages on and off in the kept brief."""

from __future__ import annotations

from ...recipe.spec_keys import STAGES
from ..generate.recipe_files import UNFILLED, Data
from ..update.brief_mistakes import stages_of
from ..write.change import Change
from .editor import BriefEditor

ACCEPTANCE = "ACCEPTANCE"  # switched like a stage, though the harness sees only a command gate
_NAMES = [stage.lower() for stage in STAGES]


def blank_assertion() -> Data:
    """Return an assertion for the user to fill in."""
    return {"statement": f"{UNFILLED}: what must be true", "verify": f"{UNFILLED}: how to see it in a browser"}


def _last_stage(brief: BriefEditor) -> int:
    """Return the position of the last stage that is on."""
    return len(stages_of(brief.filled.plain())) - 1


def _draft_assertions(brief: BriefEditor, signer: bool) -> None:
    """Give each journey without an assertion one to fill in. With `signer`, the last one uses the test signer."""
    bare = [key_path for key_path, journey in brief.journeys() if not journey["assertions"].items]
    signer = signer and not any(node["signer"].value is True for node in brief.written.walk())
    for key_path in bare:
        signs = {"signer": True} if signer and key_path == bare[-1] else {}
        brief.set((*key_path, "assertions"), [{**blank_assertion(), **signs}])
    if bare:
        brief.change.left.append(f"replace each `{UNFILLED}` in {brief.path}, then run `harness-spec update`")


def enable(brief: BriefEditor, stage: str, server: str) -> None:
    """Turn on `stage` and the stages before it. `server` is the dev server's command, if the brief must give one."""
    last, wanted = _last_stage(brief), STAGES.index(stage)
    if wanted <= last:
        return
    brief.set(("stages",), [*(brief.written["stages"].plain() or _NAMES[:1]), *_NAMES[last + 1 : wanted + 1]])
    brief.change.done += [f"turned {name} on" for name in STAGES[last + 1 : wanted + 1]]
    if server and not brief.written["server"].string:
        brief.set(("server",), server)
    if wanted >= STAGES.index("EVALUATE"):
        _draft_assertions(brief, signer=stage == "CHAIN")


def disable(brief: BriefEditor, stage: str) -> None:
    """Turn off `stage` and the stages after it. Their settings and assertions stay in the brief."""
    last, first_off = _last_stage(brief), STAGES.index(stage)
    if first_off <= last:
        brief.set(("stages",), _NAMES[:first_off])
        brief.change.done += [f"turned {name} off" for name in reversed(STAGES[first_off : last + 1])]


def disable_unused_chain(brief: BriefEditor, in_place: Change) -> None:
    """Turn CHAIN off if the in-place form of a removal did, because nothing uses the test signer now."""
    if brief.change.context().settings.chain_on and not in_place.context().settings.chain_on:
        disable(brief, "CHAIN")


def switch_acceptance(brief: BriefEditor, on: bool) -> None:
    if (brief.written["acceptance"].value is True) != on:
        brief.set(("acceptance",), on)
        brief.change.done.append(f"turned the acceptance tests {'on' if on else 'off'}")
