"""Which names in an acceptance test need a PRD, and when a PRD gives them."""

import json

import pytest

from harness_spec.recipe.acceptance import CONTRACTS, FOLDER, SETTINGS, WEB
from harness_spec.recipe.spec_keys import COMMANDS, PRD, SPEC
from harness_spec.rule_api.sample_builders import TWO_PRDS, acceptance

RULE = "acceptance-name-not-given"
TOPICS = """# Topics

## Journeys

1. **Open a topic** (`/topics`; no wallet needed): A visitor sees each row, and can search.
   - With nothing to show: A notice says No messages yet.
   - Exact name: the field "Topic id"
   - Exact name: the button "Load more", and test id message
   - Exact name: 「読み込む」ボタン

The app uses Next.js, and `yarn next:build` passes.

## Non-goals

- A "Delete" button
"""
INTERFACE = """# Tickets

Anyone can withdraw.

```solidity
contract Tickets {
  error SoldOut();
  event Bought(address buyer);
  function buy() external payable; // reverts with "Wrong price"
}
```
"""


def severities(project):
    return [finding.severity for finding in project.findings() if finding.rule == RULE]


def web_test(steps):
    return acceptance(f'test("Refresh", async ({{ page, mirror }}) => {{\n  {steps};\n  expect(1).toBe(1);\n}});\n')


@pytest.mark.parametrize(
    "steps",
    [
        'page.getByLabel("Topic id")',
        "page.getByLabel('topic  ID')",
        "page.getByLabel(`Topic id`, { exact: true })",
        'page.getByRole("button", { name: "Load" })',
        'page.getByRole("button", { exact: true, name: "Load more" })',
        'page.getByRole("button", { name: /^load|fetch/i })',
        'page.getByRole("button", { name: "読み込む" })',
        'page.getByRole("button", { name: "\\u8aad\\u307f" })',
        'page.getByRole("alert")',
        'page.getByTestId("message")',
        'page.getByText("no messages")',
        "page.getByText(topic.messages[0].text)",
        "page.getByText(`Topic ${topic.id}`)",
        'page.getByText("Topic " + topic.id)',
        'page.getByText("12.5")',
        'mirror.topic({ messages: ["Hello there"] }); page.getByText("Hello")',
        'const text = "Hello"; mirror.topic({ messages: [text] }); page.getByText(text)',
        'await expect(page.getByText("NaN")).toHaveCount(0)',
        'await expect(page.getByRole("button", { name: "Undo" })).not.toBeVisible()',
        'const undo = page.getByRole("button", { name: "Undo" }); await expect(undo).toBeHidden()',
        'await expect(row).not.toContainText("undefined")',
        '// page.getByLabel("Old")\n/* page.getByText("Older") */',
    ],
)
def test_a_given_name_or_a_text_that_no_build_must_choose_is_not_reported(empty, steps):
    assert severities(empty.lay(web_test(steps) | {PRD: TOPICS})) == []


@pytest.mark.parametrize(
    "steps",
    [
        'page.getByLabel("Topic number")',
        'page.getByLabel("topic id", { exact: true })',
        'page.getByRole("button", { name: "Load", exact: true })',
        'page.getByRole("button", {\n  name: "Refresh",\n})',
        'page.getByRole("button", { name: "Delete" })',
        'page.getByRole("button", { name: "Open" })',
        'page.getByRole("button", { name: "Search" })',
        'page.getByRole("button", { name: /LOAD/ })',
        'page.getByRole("heading", { name: "Refresh" })',
        'page.getByRole("button", { name: "Next" })',
        'page.getByTestId("mess")',
        'page.getByTestId("Message")',
        'page.getByTestId("row")',
        'page.getByTestId("topics")',
        'page.getByPlaceholder("0.0.1234")',
        'page.getByText("Nothing here")',
        'page.locator("li").filter({ hasText: "Pinned" })',
        "page.locator('[data-testid=\"total\"]')",
        'page.locator("#total")',
        'const undo = page.getByText("Undo"); await undo.click(); await expect(undo).toBeHidden()',
        'const SEND = "Send"; page.getByRole("button", { name: SEND })',
        'page.goto("http://localhost/x"); const quote = /"/; page.getByLabel("Memo")',
    ],
)
def test_a_name_that_no_prd_gives_is_a_warning(empty, steps):
    assert severities(empty.lay(web_test(steps) | {PRD: TOPICS})) == ["warning"]


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        ('page.getByRole("button", { name: "load" })', []),
        ('page.getByRole("button", { name: "Search" })', ["note"]),
        ('page.getByText("25 messages")', ["note"]),
        ('expect(row).toContainText("Pinned")', ["note"]),
    ],
)
def test_what_depends_on_a_sentence_or_on_data_is_at_most_a_note(empty, steps, expected):
    assert severities(empty.lay(web_test(steps) | {PRD: "On `/topics` a visitor presses Load to search."})) == expected


@pytest.mark.parametrize(("first", "second", "expected"), [(TOPICS, "More.", []), ("Start.", TOPICS, ["warning"])])
def test_only_the_own_prd_and_earlier_ones_count(empty, first, second, expected):
    sample = web_test('page.getByLabel("Topic id")')
    entries = [{"prd": PRD, "test": "01-tips.spec.cjs"}, {"prd": ".harness/next.md", "test": "02.spec.cjs"}]
    sample[SETTINGS] = json.dumps({"server": {"command": "yarn dev"}, "increments": entries})
    sample[f"{FOLDER}/02.spec.cjs"] = "\ufeff" + sample[f"{FOLDER}/01-tips.spec.cjs"].replace("\n", "\r\n")

    assert severities(empty.lay(sample | {SPEC: TWO_PRDS, PRD: first, ".harness/next.md": second})) == expected


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        ("await sale.buy(); await sale.connect(other).buy(); await sale.waitForDeployment()", []),
        ('await expect(sale.buy()).to.be.revertedWithCustomError(sale, "SoldOut")', []),
        ('await expect(sale.buy()).to.emit(sale, "Bought").withArgs(other.address)', []),
        ('await expect(sale.buy()).to.be.revertedWith("Wrong price")', []),
        ("await ethers.provider.getBalance(await sale.getAddress()); await other.sendTransaction({})", []),
        ('await ethers.getContractFactory("contracts/Tickets.sol:Tickets")', []),
        ('await ethers.deployContract("Ticket")', ["warning"]),
        ("await sale.buyTicket()", ["warning"]),
        ("await sale.connect(other).Buy()", ["warning"]),
        ("const again = await loadFixture(deploy); await again.sold()", ["warning"]),
        ('await expect(sale.buy()).to.emit(sale, "Sold")', ["warning"]),
        ('await expect(sale.buy()).to.be.revertedWith("Wrong")', ["warning"]),
        ("await sale.withdraw()", ["note"]),
    ],
)
def test_a_contract_test_may_use_only_the_stated_interface(empty, steps, expected):
    test = f'it("Sells", async () => {{\n  const sale = await ethers.deployContract("Tickets");\n  {steps};\n}});'
    sample = acceptance() | {PRD: INTERFACE, f"{FOLDER}/01.contract.cjs": test}
    sample[COMMANDS] = sample[COMMANDS].replace(WEB.command, CONTRACTS.command)
    sample[SETTINGS] = json.dumps({"increments": [{"prd": PRD, "contractTest": "01.contract.cjs"}]})

    assert severities(empty.lay(sample)) == expected
