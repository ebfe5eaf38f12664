"""Finds the literal names that an acceptance test demands of a build: labels, test ids, contracts and functions."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from typing import Literal, NamedTuple

from ..parsing.javascript import NO_TOKEN, Call, Script, Token

# A "label" names a control. A "text" may also be data. An "identifier" is a name in Solidity.
NameKind = Literal["label", "text", "test id", "identifier"]

_LOCATORS: dict[str, NameKind] = {
    "getByLabel": "label",
    "getByPlaceholder": "label",
    "getByAltText": "text",
    "getByTitle": "text",
    "getByText": "text",
    "getByTestId": "test id",
}
_CONTROL_ROLES = (
    *("button", "checkbox", "columnheader", "combobox", "menuitem", "radio", "searchbox", "slider", "spinbutton"),
    *("switch", "tab", "textbox"),
)
_TEXT_MATCHERS = ("toContainText", "toHaveText", "toHaveTitle", "toHaveAccessibleName")
_SELECTOR_ID = re.compile(r"""\[data-testid=["']?([^\]"']+)|(?:^|[ >a-z])#([A-Za-z][\w-]*)""")
_EXPECTS_ABSENCE = re.compile(r"\.(?:toHaveCount\(0\)|toBeHidden\(|not\.toBe(?:Visible|Attached)\()")
_PLAIN_REGEX = re.compile(r"/\^?([\w -]+(?:\|[\w -]+)*)\$?/([a-z]*)")
_NOT_DATA = ("test", "describe", "step", "require", "goto", "locator", "getByRole", *_LOCATORS, *_TEXT_MATCHERS)

_CONTRACT_LOOKUPS = ("deployContract", "getContractFactory", "getContractAt")
# The position of the argument that is a name from the contract.
_NAMED_ARGUMENT = {**dict.fromkeys(_CONTRACT_LOOKUPS, 0), "getFunction": 0, "emit": 1, "revertedWithCustomError": 1}
_CONTRACT_VARIABLE = re.compile(
    r"=await(?:(?:hre\.)?ethers\.(?:deployContract|getContractAt)|\w+\.deploy|loadFixture|deploy\w*)\("
)
_ETHERS_METHODS = (
    *("addListener", "attach", "connect", "deploy", "deployed", "deploymentTransaction", "fallback", "getAddress"),
    *("getDeployedCode", "getDeployTransaction", "getEvent", "getFunction", "off", "on", "once", "queryFilter"),
    *("removeAllListeners", "then", "waitForDeployment"),
)


class TestedName(NamedTuple):
    """A name that a build must use to pass a test."""

    token: Token
    kind: NameKind
    choices: tuple[str, ...]  # the build must use one of these
    whole: bool  # False if it may be a part of a longer name
    match_case: bool
    may_be_computed: bool = False  # the page may put it together from the test's data


def _tested_name(token: Token, kind: NameKind, exact: bool) -> Iterator[TestedName]:
    """Yield what a literal demands. A regular expression is understood only if it has plain words and `|`."""
    if text := " ".join(token.string.split()):
        yield TestedName(token, kind, (text,), exact, exact, kind == "text" and bool(re.search(r"\d", text)))
    elif token.kind == "regex" and (plain := _PLAIN_REGEX.fullmatch(token.source)):
        yield TestedName(token, kind, tuple(plain[1].split("|")), False, "i" not in plain[2])


def _names_in_locator(script: Script, call: Call) -> Iterator[TestedName]:
    first = script.argument(call, 0)
    if call.name in _LOCATORS or call.name == "getByRole":
        exact = [script.at(index).source for index in script.option(call, "exact")] == ["true"]
        if call.name == "getByRole":
            kind: NameKind = "label" if first.string in _CONTROL_ROLES else "text"
            yield from _tested_name(script.literal(script.option(call, "name")), kind, exact)
        else:
            yield from _tested_name(first, _LOCATORS[call.name], exact or call.name == "getByTestId")
    elif call.name in ("locator", "filter"):
        yield from _tested_name(script.literal(script.option(call, "hasText")), "text", exact=False)
        for test_id, element_id in _SELECTOR_ID.findall(first.string):
            yield TestedName(first, "test id", (test_id or element_id,), whole=True, match_case=True)


def _expected_text(script: Script, call: Call) -> Iterator[TestedName]:
    if call.name in _TEXT_MATCHERS and script.receiver(call) != "not":
        for name in _tested_name(script.argument(call, 0), "text", exact=False):
            yield name._replace(may_be_computed=True)


def _is_absence_check(script: Script, call: Call) -> bool:
    return call.name == "expect" and bool(_EXPECTS_ABSENCE.match(script.source(call.end + 1, 6)))


def _absent_variables(script: Script) -> set[str]:
    """Return the variables whose only use, after their declaration, is in checks that an element is absent."""
    checks = Counter(script.at(call.start + 2).source for call in script.calls if _is_absence_check(script, call))
    uses = Counter(token.source for token in script.tokens)
    return {name for name, count in checks.items() if uses[name] == count + 1}


def _demanded_by_calls(script: Script) -> Iterator[TestedName]:
    """Yield the names in locators and matchers, apart from those of elements that the test expects to be absent."""
    absent_until, absent_variables = -1, _absent_variables(script)
    for call in script.calls:
        is_assigned = script.at(call.start - 3).source == "="  # as in `error = page.getByText(...)`
        if _is_absence_check(script, call) or (is_assigned and script.at(call.start - 4).source in absent_variables):
            absent_until = call.end
        if call.start > absent_until:
            yield from _names_in_locator(script, call)
            yield from _expected_text(script, call)


def _own_data(script: Script, names: list[TestedName]) -> str:
    """Return the strings that the test may put into the mirror node or type into the page, in lower case."""
    other_uses = {script.argument(call, 0) for call in script.calls if call.name in _NOT_DATA}
    other_uses.update(name.token for name in names)
    given = [script.argument(call, 0) for call in script.calls if call.name == "fill"]
    read_until = -1
    for call in script.calls:
        if script.receiver(call) == "mirror" and call.start > read_until:
            given += [script.literal(range(index, index + 1)) for index in range(call.start, call.end)]
            read_until = call.end
    strings = [*given, *(token for token in script.tokens if token not in other_uses)]
    return "\n".join(token.string for token in strings if token.string).casefold()


def names_in_web_test(script: Script) -> list[TestedName]:
    """Return the names that a Playwright test demands. Numbers and the test's own data are left out."""
    names = list(_demanded_by_calls(script))
    data = _own_data(script, names)

    def is_data(text: str) -> bool:
        return text.casefold() in data or not any(map(str.isalpha, text))

    return [name for name in names if name.kind != "text" or not any(map(is_data, name.choices))]


def _identifier(token: Token, text: str) -> Iterator[TestedName]:
    """Yield the bare name of a text such as `contracts/Sale.sol:Sale` or `buy(uint256)`."""
    if name := text.rpartition(":")[2].partition("(")[0]:
        yield TestedName(token, "identifier", (name,), whole=True, match_case=True)


def names_in_contract_test(script: Script) -> Iterator[TestedName]:
    """Yield the contracts, functions, events, errors and revert reasons that a Hardhat test demands."""
    contracts = {
        token.source
        for index, token in enumerate(script.tokens)
        if token.kind == "word" and _CONTRACT_VARIABLE.match(script.source(index + 1, 8))
    }
    after_connect = {call.end + 2 for call in script.calls if call.name == "connect"}
    for call in script.calls:
        receiver = script.receiver(call)
        if call.name in _NAMED_ARGUMENT:
            token = script.argument(call, _NAMED_ARGUMENT[call.name])
            yield from _identifier(token, token.string)
        elif call.name == "revertedWith" and (reason := script.argument(call, 0)) is not NO_TOKEN:
            yield from _tested_name(reason, "text", exact=True)
        elif (receiver in contracts or (receiver and call.start in after_connect)) and call.name not in _ETHERS_METHODS:
            yield from _identifier(script.at(call.start), call.name)
