"""Rules about what an acceptance test file holds."""

from __future__ import annotations

from collections.abc import Iterator

from ..parsing.escaping import format_code
from ..parsing.javascript import Call, Script
from ..parsing.nodes import Position
from ..recipe.acceptance import WEB, TestFile
from ..recipe.given_names import GivenNames, Mention
from ..recipe.tested_names import TestedName, names_in_contract_test, names_in_web_test
from ..rule_api.context import CheckContext
from ..rule_api.hits import ERROR, WARNING, Hit, Hits, Trait
from ..rule_api.registry import rule
from ..rule_api.sample_builders import ACCEPTANCE_TEST, acceptance

_HOW_TO_WRITE = "`harness-spec explain acceptance` says how"
_TEST_FUNCTIONS = ("test", "it", "specify")
_MAX_NAMES = 500  # checked in one file


def _never_passes(script: Script, call: Call) -> bool:
    """Tell whether a call such as `test.skip("title", ...)` or `it.only(...)` makes the gate fail."""
    is_modifier = call.name in ("skip", "fixme", "fail", "only")
    has_condition = bool(call.arguments) and script.at(call.arguments[0].start).kind not in ("string", "template")
    return is_modifier and script.receiver(call) in (*_TEST_FUNCTIONS, "describe") and not has_condition


def _is_test(script: Script, call: Call) -> bool:
    return call.name in _TEST_FUNCTIONS and not script.receiver(call)


def _marked_test_hits(test: TestFile) -> Iterator[Hit]:
    """Yield a hit for each test that is unwritten, has an empty body or is skipped."""
    script = test.script
    for call in script.calls:
        place = script.place(script.at(call.start))
        if call.name == "unwritten":
            message = "this test is not written yet, so every attempt fails"
            yield Hit(place, message, f"replace `unwritten()` with its steps; {_HOW_TO_WRITE}", cause=test.path)
        elif _is_test(script, call) and script.source(call.end - 4, 4) == "=>{}":
            yield Hit(place, "this test is empty, so it checks nothing", f"write its steps; {_HOW_TO_WRITE}")
        elif _never_passes(script, call):
            yield Hit(place, f"the gate never passes with `.{call.name}`, so every attempt fails", "remove it")


def _empty_file_hits(test: TestFile) -> Iterator[Hit]:
    script = test.script
    words = {token.source for token in script.tokens}
    imports_helpers = sum(call.name == "require" for call in script.calls) > 1
    asserts = any(call.name == "expect" or script.receiver(call) == "expect" for call in script.calls)
    if not any(_is_test(script, call) for call in script.calls):
        message = "the file has no test, so every attempt fails"
        yield Hit(Position(test.path), message, f"write one; {_HOW_TO_WRITE}", guess=imports_helpers)
    elif not asserts and "assert" not in words:
        message = "no test in the file has an `expect`, so the file checks nothing"
        yield Hit(Position(test.path), message, f"add one to each test; {_HOW_TO_WRITE}", guess=imports_helpers)


@rule(
    "acceptance-test-unwritten",
    ERROR,
    "commands?",
    bad=acceptance('test("See tips", async () => {\n  unwritten();\n});'),
    good=acceptance(),
    traits=Trait.ABOUT_PROJECT,
)
def acceptance_test_unwritten(context: CheckContext) -> Hits:
    """An acceptance test is not filled in or is skipped, or its file is empty or missing.

    `new` writes each test with a call of `unwritten()`, for you to replace with its steps. The gate never passes an
    unwritten, skipped or empty test, so the run would lose every attempt.
    """
    for test in context.recipe.acceptance.tests:
        if not test.problem:
            yield from list(_marked_test_hits(test)) or _empty_file_hits(test)
        elif test.problem.kind == "missing":
            message = f"{format_code(test.path)} does not exist, so every attempt fails"
            yield Hit(test.node, message, "restore it, or run `harness-spec enable acceptance` for an unfilled one")
        else:
            yield Hit(test.problem.place, test.problem.message, test.problem.remedy)


def _name_hit(test: TestFile, name: TestedName, prds: list[GivenNames]) -> Hit | None:
    """Return a hit unless the test's own PRD, or an earlier one, gives the name."""
    due, later = prds[: test.increment], prds[test.increment :]
    mention = max(prd.mention(name) for prd in due)
    if mention is Mention.GIVEN:
        return None
    shown = format_code("|".join(name.choices))
    givers = (number for number, prd in enumerate(later, len(due) + 1) if prd.mention(name) is Mention.GIVEN)
    if first := next(givers, 0):
        problem = f"{shown} is first given in increment {first}, but this test is due in increment {test.increment}"
    elif mention is Mention.ORDINARY_WORDS:
        problem = f"the PRD has {shown} only as part of a sentence, and not as a name"
    else:
        problem = f"no PRD gives {shown}{' in exactly this form' if name.whole else ''}"
    brief_key = "the journey's `names`" if test.suite is WEB else "the increment's `interface`"
    remedy = f"add it to {brief_key} in the brief, or write it in quotes in the PRD"
    may_be_meant = mention is Mention.ORDINARY_WORDS and not any(prd.lists_names for prd in due)
    return Hit(
        test.script.place(name.token),
        f"{problem}, so an honest build may fail this test",
        remedy,
        guess=name.may_be_computed or may_be_meant,
        cause=(test.path, name.choices, name.may_be_computed),
    )


@rule(
    "acceptance-name-not-given",
    WARNING,
    "PRD commands?",
    bad=acceptance(ACCEPTANCE_TEST.replace("latest tips", "Refresh")),
    good=acceptance(),
    traits=Trait.ABOUT_PROJECT,
)
def acceptance_name_not_given(context: CheckContext) -> Hits:
    """An acceptance test uses a label, text, test id, contract or function that no PRD gives.

    The generator then chooses its own name, and a correct build fails. Only the test's own PRD and earlier ones count.
    As in Playwright, a part of a name in any letter case is enough, except for a test id or with `exact: true`. The
    test's own data, and elements that it expects to be absent, are not reported.
    """
    tests = context.recipe.acceptance
    if not tests.tests:
        return
    prds = [GivenNames(increment.prd) for increment in context.recipe.increments]
    values = "\n".join(node.string for node in tests.settings.root["values"].walk()).casefold()
    for test in tests.tests if prds else ():
        names = names_in_web_test(test.script) if test.suite is WEB else list(names_in_contract_test(test.script))
        for name in names[:_MAX_NAMES]:
            is_value = name.kind == "text" and name.choices[0].casefold() in values
            if not is_value and (hit := _name_hit(test, name, prds)):
                yield hit
