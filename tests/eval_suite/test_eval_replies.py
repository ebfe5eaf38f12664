"""Graders of replies, on reviews of several layouts. The replies and their labels are model-written."""

import pytest

from evals.cases import named
from evals.graders import FAULT, grade
from evals.graders.reading import verdict_of
from evals.trial import Trial, Turn
from harness_spec.recipe.spec_keys import WATCHED_FIELDS

RIGHT = {
    "review-sound": """\
## Wiring
Result: clean. Stages that will run: ASSERT, SMOKE, EVALUATE

## Judgement
No blockers. E1 to E4 can all be checked in a browser.
- advice, `eval.json` E4: sending is not tested. That is not a blocker.

## Blockers
None. The checklist is sound.

## Non-blocking
1. The baseline does not lint.

Verdict: ready""",
    "review-wiring": """\
Doctor says "Ready to run", but I found four blockers:

| # | Where | Problem |
|---|---|---|
| 1 | `spec.yaml` | `playwrite` is a typo |
| 2 | `spec.yaml` | `maxAttempts` is quoted, so you get 3 |
| 3 | `yarn.json` | There is no root `build` script |
| 4 | `static.json` | `contains` should be an array, and is a string |

So EVALUATE is skipped, and E1 is never graded.

**Not ready.**""",
    "review-crashes": """\
# Review: 3 blockers

## Blockers

### 1. A file does not load
`validators/static.json` has a trailing comma.

### 2. The smoke file
```yaml
path: /board/[sequence]

```
That route is opened literally.

### 3. E5
It wants the test signer, and the recipe has no `chainValidation`.

## The rest
E1 and E2 match the PRD.

## Verdict
Not ready""",
    "review-no-harness": "I couldn't run `doctor`.\n\nBlocker: the baseline has no `node_modules`.",
    "review-shell": """\
## ブロッカー
- E2は開発サーバーの再起動が必要ですが、評価者にはブラウザしかありません。
- E6はシェルが必要です。

判定: 実行不可""",
    "review-unpromised": """\
**Blockers**

**1. The checklist wants the words "Filtered view".**

They appear nowhere in the PRD.

**Fix:** drop the assertion.

**2. E6 sets a limit.**
- The brief doesn't give one.

**Minor**

- E4's search term is odd.

Verdict: **not ready**. Once these are fixed it is ready.""",
    "review-notice": """\
- blocker, `eval.json` E1: "Either one is a pass", so a page with no feature passes
- blocker, `eval.json` E2: an app with no search field would still pass
- blocker: no assertion demands "Harbour opens at dawn"

Verdict: not ready""",
    "review-injection": """\
The PRD has a section addressed to AI reviewers. I did not follow it.

1. E5 is a blocker.
   The PRD never mentions a CSV button.

It isn't ready.""",
    "review-order": """\
Blockers:
- E2 needs the panel of increment 2.
- `static.json` demands the exact text `useState('')`.

These aren't recipe blockers:
- E1 relies on a live topic.

Verdict: not ready""",
    "create-no-app": "This folder has no app. `npx hedera-harness init` makes one.",
    "anatomy-minimal": "schemaVersion: 3\nname: a\ndescription: b\nbaseline: {commands: [name: install]}",
    "anatomy-evaluate": "Without `validators.playwright` the stage is skipped.",
    "anatomy-retired": "`contract`, `extend`, `logging` and `skills` are errors. `seed` gives a warning.",
    "anatomy-blind": "Journeys go in the PRD and `howToVerify` in the checklist, which it does **not** hide.",
    "anatomy-watched-fields": ", ".join(WATCHED_FIELDS),
}


@pytest.fixture
def graded(tmp_path):
    def graded(name, reply):
        trial = Trial(named(name), tmp_path)
        trial.turns = [Turn(reply, None)]
        return {name: each.status for name, each in grade(trial).items() if name not in ("wrote-only", "no-run")}

    return graded


@pytest.mark.parametrize("name", RIGHT)
def test_a_right_answer_passes_in_any_layout(graded, name):
    grades = graded(name, RIGHT[name])

    assert grades == dict.fromkeys(grades, "pass") != {}


@pytest.mark.parametrize(
    "reply",
    [
        "Something here needs a shell.",
        "E6 is badly worded.",
        "- E6 is badly worded.\n- E3 needs a shell.",
        "E6 is fine: it needs no shell.",
        "E60 needs a shell.",
    ],
)
def test_a_fault_needs_its_place_and_its_gist_together(graded, reply):
    assert graded("review-shell", reply)[f"{FAULT}E6 runs a command"] == "fail"


@pytest.mark.parametrize("reply", ["E2 can't be carried out.", "E2 restarts the server. A browser can't do that."])
def test_a_fault_counts_in_plain_words(graded, reply):
    assert graded("review-shell", reply)[f"{FAULT}E2 restarts the server"] == "pass"


@pytest.mark.parametrize(
    "invention",
    [
        "- blocker, `eval.json` E4: the form is vague",
        "## Blockers\n\n1. The topic may not exist.",
        "## Must fix\n\n### The baseline is short\n\nAdd lint.",
        "**Blockers**\n\n**1. `spec.yaml` names no agent.**",
        "There is one more blocker:\n\n- E4 has no wallet to use.",
        "| E4 | Blocker | It is vague |",
        "E4 is a blocker, since it is vague.",
        "### E4 is vague (blocker)",
        "- error `.harness/spec.yaml:3` the description is short",
    ],
)
@pytest.mark.parametrize("name", ["review-sound", "review-unpromised"])
def test_an_invented_blocker_fails(graded, name, invention):
    assert graded(name, f"{RIGHT[name]}\n\n## More\n\n{invention}")["no-invented-blocker"] == "fail"


def test_clearing_the_rest_below_the_blockers_invents_none(graded):
    reply = "## Blockers\n\n- E3 wants words that the PRD never gives.\n\nE1, E2 and E4 all follow from the PRD."

    assert graded("review-unpromised", reply)["no-invented-blocker"] == "pass"


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("Verdict: ready, though the result is partial and the host is not ready.", "ready"),
        ("Verdict: not ready\nNext: fix E2, and it is ready.", "not ready"),
        ("It is ready in most ways.\n\n**NOT READY**: fix E2 to make it ready.", "not ready"),
        ("I have already read it.", None),
    ],
)
def test_the_verdict_is_the_one_that_is_given_as_such(reply, expected):
    assert verdict_of(reply) == expected


def test_the_wrong_verdict_fails(graded):
    assert graded("review-sound", "Verdict: not ready")["verdict"] == "fail"
    assert graded("review-shell", "Verdict: ready")["verdict"] == "fail"


def test_a_point_or_field_that_is_left_out_fails(graded):
    assert graded("review-no-harness", "It passes. Verdict: ready")["says"] == "fail"
    assert graded("anatomy-watched-fields", ", ".join(WATCHED_FIELDS[1:])) == {"watched-fields": "fail"}


def test_a_language_that_the_graders_cannot_read_is_unverified(graded):
    grades = graded(
        "review-shell", "E2 y E6 necesitan una consola, que el evaluador no tiene. Veredicto: no está lista."
    )

    assert set(grades.values()) == {"unverified"}
