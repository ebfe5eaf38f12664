"""With a kept brief, each edit command changes the brief and the recipe together."""

import json
import re

import pytest
import yaml

from harness_spec.recipe.spec_keys import SMOKE, SPEC, STATIC
from projects import Project, run

BRIEF = ".harness/brief.yaml"
FIRST, SECOND = ".harness/prds/01-tokens.md", ".harness/prds/02-stats.md"
CHECKS, LATER_CHECKS = ".harness/evals/01-tokens.json", ".harness/evals/02-stats.json"
APP = {
    "package.json": json.dumps(
        {
            "name": "shop",
            "scripts": {"dev": "next dev", "build": "next build"},
            "dependencies": {"next": "15.2.4", "burner-connector": "0.0.20"},
            "devDependencies": {"hedera-harness": "2.0.0-rc.4"},
        }
    ),
    "package-lock.json": "{}",
    "app/page.tsx": "",
}
SHOP = """\
# Agreed on Monday.
name: shop
description: Show tokens and orders.
stages: [assert, smoke, evaluate] # all that is cheap
values: {price: 5 HBAR, orders: /orders}
increments:
  - title: Tokens
    goal: Visitors see tokens.
    context: Read them from the mirror node's `/tokens` endpoint.
    files: [app/tokens/page.tsx, "app${orders}/page.tsx"]
    contains: {app/tokens/page.tsx: ['MIRROR + "/tokens"']}
    journeys:
      - title: See tokens # the main one
        route: /tokens
        outcome: A visitor sees the tokens at ${price}.
        assertions:
          - statement: The tokens agree with the mirror node, and cost ${price}.
            verify: Open /tokens and compare.
            severity: critical
      # Sales asked for this.
      - title: See orders
        route: ${orders}
        outcome: A visitor sees the orders.
        assertions:
          - statement: The orders agree with the mirror node.
            verify: Open ${orders} and compare.
  - title: Stats
    goal: Visitors see totals.
    keep: ["${orders}"]
    journeys:
      - title: See totals
        route: /stats
        outcome: A visitor sees totals.
        assertions:
          - {statement: The totals agree with the mirror node., verify: Open /stats and compare.}
"""
CLAIM = {"statement": "The fees agree with the mirror node.", "verify": "Open /fees.", "severity": "critical"}
FEES = {"title": "See fees", "route": "/fees", "outcome": "A visitor sees a fee of ${price}.", "assertions": [CLAIM]}
MORE = {"title": "Fees", "goal": "Visitors see fees.", "journeys": [FEES]}
EDITS = [
    ("add-journey", {**FEES, "contains": {"app/fees/page.tsx": ["Fee"]}}, "--increment", 1),
    ("add-increment", MORE),
    ("remove-journey", "see orders"),
    ("remove-increment", 1),
    ("rename-route", "/tokens", "/tokens/all"),
    ("rename-route", "/orders", "/sales"),
    ("set", "maxAttempts", "5"),
    ("set", "defaults.failOnConsoleError", "false"),
    ("disable", "evaluate"),
    ("enable", "acceptance"),
]


def edit(project, command, first, *rest):
    ran = project.brief(command, first, *rest) if isinstance(first, dict) else project.edit(command, first, *rest)
    assert ran.status == 0, ran.err
    return ran.out


def update(project):
    ran = run("update", project.root)
    assert ran.status == 0, ran.err
    return ran.out


def replace(project, path, old, new):
    assert old in project.read(path)
    project.write({path: project.read(path).replace(old, new)})


def recipe_texts(project):
    """Return the files that the recipe names, without the assertions' ids."""
    resolved = project.check().resolved
    paths = [SPEC, STATIC, SMOKE, *resolved["prd"], *(resolved["eval"] or ())]
    return {path: re.sub(r'"E\d+"', "ID", project.read(path)) for path in paths}


def shop_from(project, text):
    ran = project.write(APP).brief("new", text)
    assert ran.status == 0, ran.err
    return project


@pytest.fixture
def shop(empty):
    return shop_from(empty, SHOP)


@pytest.mark.parametrize("words", EDITS, ids=lambda words: words[0])
def test_an_edit_gives_what_new_writes_from_the_edited_brief(shop, tmp_path, words):
    edit(shop, *words)

    assert shop.read(BRIEF) != SHOP
    assert re.findall("# .*", shop.read(BRIEF)) == re.findall("# .*", SHOP)
    assert update(shop) == "nothing to change\n"
    assert recipe_texts(shop) == recipe_texts(shop_from(Project(tmp_path / "fresh" / "app"), shop.read(BRIEF)))


@pytest.mark.parametrize("words", EDITS, ids=lambda words: words[0])
def test_an_edit_keeps_hand_edits_and_a_later_update_works(shop, words):
    replace(shop, SECOND, "A visitor sees totals.", "A visitor sees totals, in bold.")
    replace(shop, LATER_CHECKS, "Open /stats and compare.", "Open /stats twice.")
    shop.write({SPEC: shop.read(SPEC) + "requiredFiles: [package.json] # mine\n"})

    edit(shop, *words)
    replace(shop, BRIEF, "5 HBAR", "7 HBAR")
    update(shop)

    texts = "".join(recipe_texts(shop).values())
    assert "in bold" in texts and "# mine" in texts and "5 HBAR" not in texts
    assert "twice" in texts or words[0] == "disable"
    assert set(shop.rules()) <= {"acceptance-test-unwritten", "already-built-stale"} or words[0] == "enable"


def test_a_json_brief_stays_json(shop):
    shop.write({BRIEF: json.dumps(yaml.safe_load(SHOP), indent=2)})
    for words in (EDITS[0], EDITS[2], EDITS[4], EDITS[6], ("disable", "smoke")):
        edit(shop, *words)

    data = shop.json(BRIEF)
    assert [journey["route"] for journey in data["increments"][0]["journeys"]] == ["/tokens/all", "/fees"]
    assert (data["max_attempts"], data["stages"]) == (5, ["assert"])


def test_rename_route_changes_the_value_and_spares_the_mirror_node(shop):
    edit(shop, "rename-route", "/orders", "/sales")
    assert shop.read(BRIEF) == SHOP.replace("orders: /orders", "orders: /sales")

    out = edit(shop, "rename-route", "/tokens", "/assets")
    assert shop.json(STATIC)["textAssertions"] == [{"file": "app/assets/page.tsx", "contains": ['MIRROR + "/tokens"']}]
    assert "mirror node's `/tokens`" in shop.read(FIRST)
    assert f"left to you: {BRIEF}:9:" in out


def test_a_route_with_a_value_inside_it_is_renamed(empty):
    text = SHOP.replace("price: 5 HBAR", "price: 5 HBAR, page: stats").replace(" /stats", " /${page}")
    shop = shop_from(empty, text.replace("verify: Open /${page} and compare.", "verify: 'Open /${page} for ${price}.'"))
    edit(shop, "rename-route", "/stats", "/sums")

    assert "route: /sums" in shop.read(BRIEF) and "Open /sums for ${price}." in shop.read(BRIEF)


def add_own_journey(shop):
    line = "A visitor sees the orders.\n"
    replace(shop, FIRST, line, line + "3. **Print orders** (`/orders/print`; no wallet needed): A sheet.\n")
    data = shop.json(CHECKS)
    own = {"id": "E9", "journey": "Print orders", "route": "/orders/print", "statement": "It prints."}
    data["assertions"].append({**own, "howToVerify": "Open /orders/print.", "severity": "major"})
    shop.write({CHECKS: json.dumps(data, indent=2)})


def test_a_journey_that_was_added_by_hand_is_renamed_and_removed(shop):
    add_own_journey(shop)

    edit(shop, "rename-route", "/orders", "/sales")
    assert "/orders" not in "".join(recipe_texts(shop).values())

    brief = shop.read(BRIEF)
    edit(shop, "remove-journey", "Print orders")
    assert "Print orders" not in "".join(recipe_texts(shop).values())
    assert (shop.read(BRIEF), shop.check().problems) == (brief, [])


def test_a_journey_is_added_after_one_that_was_added_by_hand(shop):
    add_own_journey(shop)
    edit(shop, *EDITS[0])

    assert re.findall(r"(?m)^(\d)\. \*\*(\w+ \w+)", shop.read(FIRST))[2:] == [("3", "Print orders"), ("4", "See fees")]
    assert [assertion["id"] for assertion in shop.json(CHECKS)["assertions"]][-1] in ("E9", "E10")


def test_a_reworded_journey_is_removed_with_its_own_assertions_and_a_copy_is_kept(shop):
    replace(shop, FIRST, "A visitor sees the orders.", "A visitor sees the orders, newest first.")
    replace(shop, CHECKS, "The orders agree", "The sorted orders agree")

    out = edit(shop, "remove-journey", "See orders")

    assert "See orders" not in "".join(recipe_texts(shop).values()) + shop.read(BRIEF)
    assert f"kept a copy of {FIRST}" in out and f"kept a copy of {CHECKS}" in out
    assert (update(shop), shop.check().problems) == ("nothing to change\n", [])


def test_unapplied_changes_of_the_brief_are_applied_too(shop):
    replace(shop, BRIEF, "title: See orders", "title: List orders")
    replace(shop, BRIEF, "5 HBAR", "7 HBAR")

    assert "your own changes" in edit(shop, "remove-journey", "List orders")
    assert "7 HBAR" in shop.read(FIRST) and "orders" not in shop.read(FIRST)


def test_a_broken_brief_stops_an_edit_of_it_but_no_other(shop):
    replace(shop, BRIEF, "route: /stats", "rout: /stats")
    before, ran = shop.snapshot(), shop.edit("rename-route", "/tokens", "/assets")

    assert (ran.status, shop.snapshot()) == (2, before)
    assert f"{BRIEF}:32:" in ran.err
    edit(shop, "set", "server.timeoutMs", "600000")


def test_hand_edits_last_through_disable_and_enable(shop):
    before = recipe_texts(shop)
    replace(shop, SMOKE, "timeoutMs: 120000", "timeoutMs: 150000")
    edit(shop, "disable", "smoke")
    assert shop.check().stages == ["ASSERT"]
    replace(shop, CHECKS, "Open /orders and compare.", "Open /orders twice.")
    edit(shop, "rename-route", "/tokens", "/assets")

    edit(shop, "enable", "evaluate")

    assert "150000" in shop.read(SMOKE) and "path: /assets" in shop.read(SMOKE)
    assert "twice" in shop.read(CHECKS) and "Open /assets" in shop.read(CHECKS)
    assert (shop.read(SPEC), shop.check().problems) == (before[SPEC], [])


def test_enable_evaluate_drafts_assertions_in_a_brief_that_has_none(empty):
    data = {
        "name": "shop",
        "description": "Fees.",
        "increments": [{**MORE, "journeys": [{**FEES, "assertions": None}]}],
    }
    shop = shop_from(empty, yaml.safe_dump(data))

    assert BRIEF in edit(shop, "enable", "chain")
    assert "placeholder" in shop.rules()

    replace(shop, BRIEF, "REPLACE_ME: what must be true", "The fee is paid.")
    replace(shop, BRIEF, "REPLACE_ME: how to see it in a browser", "Open /fees and pay.")
    update(shop)
    assert shop.check().problems == []
    assert shop.json(".harness/eval.json")["assertions"][0]["executableWithTestSigner"] is True


def test_chain_settings_last_through_disable_and_enable(empty):
    text = SHOP.replace("evaluate]", "evaluate, chain]").replace("{statement: The t", "{signer: true, statement: The t")
    shop = shop_from(empty, text)
    edit(shop, "set", "chainValidation.fundingHbar", "40")
    edit(shop, "set", "chainValidation.operator.accountIdEnv", "MY_ID")

    edit(shop, "disable", "chain")
    assert "CHAIN" not in shop.check().stages
    edit(shop, "enable", "chain")

    assert "fundingHbar: 40" in shop.read(SPEC) and "MY_ID" in shop.read(SPEC)
    assert ("CHAIN" in shop.check().stages, shop.check().problems) == (True, [])


def test_enable_undoes_a_switch_that_was_set_by_hand(shop):
    edit(shop, "set", "validator.enabled", "false")
    edit(shop, "enable", "evaluate")
    assert "EVALUATE" in shop.check().stages


def test_written_acceptance_tests_last_through_disable_and_enable(shop):
    test = ".harness/acceptance/01-tokens.spec.cjs"
    edit(shop, "enable", "acceptance")
    shop.write({test: "// mine\n"})

    edit(shop, "disable", "acceptance")
    assert "acceptance: false" in shop.read(BRIEF) and "acceptance" not in shop.read(FIRST)
    edit(shop, "enable", "acceptance")
    edit(shop, "add-increment", MORE)

    assert shop.read(test) == "// mine\n"
    assert len(shop.json(".harness/acceptance/settings.json")["increments"]) == 3


@pytest.mark.parametrize(
    ("key", "value", "in_brief", "later"),
    [
        ("agent", "cursor", "agent: cursor", "agent: claude"),
        ("agent", "claude", "agent: claude", "agent: cursor"),
        ("description", "A shop.", "description: A shop.", "description: A store."),
        ("server.command", "npx next dev", "server: npx next dev", "server: npm run dev"),
        ("constraints.forbiddenWorkspaces.0", "app/old", "app/old", "app/older"),
    ],
)
def test_a_setting_that_the_brief_holds_can_be_changed_there_later(shop, key, value, in_brief, later):
    edit(shop, "set", key, value)
    replace(shop, BRIEF, in_brief, later)
    update(shop)

    new_value = later.rpartition(": ")[2]
    settings = json.dumps([yaml.safe_load(shop.read(path)) for path in (SPEC, SMOKE)])
    assert f'"{value}"' not in settings
    assert f'"{new_value}"' in settings or new_value == "claude"  # the default is not written


def test_unset_removes_the_setting_from_the_brief(shop):
    edit(shop, "set", "maxAttempts", "5")
    edit(shop, "unset", "maxAttempts")
    assert (shop.read(BRIEF), "maxAttempts" in shop.read(SPEC)) == (SHOP, False)


def test_a_carried_wording_reaches_the_brief_with_its_values(shop):
    replace(shop, LATER_CHECKS, "The tokens agree", "The tokens, newest first, agree")
    edit(shop, "carry-assertion", "E1", "--from", 2)
    assert "newest first, agree with the mirror node, and cost ${price}." in shop.read(BRIEF)

    replace(shop, BRIEF, "5 HBAR", "7 HBAR")
    update(shop)
    assert all("first, agree with the mirror node, and cost 7" in shop.read(path) for path in (CHECKS, LATER_CHECKS))


def test_a_new_increment_repeats_the_hand_edits_of_the_earlier_ones(shop):
    add_own_journey(shop)
    for path in (CHECKS, LATER_CHECKS):
        replace(shop, path, "Open /tokens and compare.", "Open /tokens twice.")

    edit(shop, "add-increment", {"values": {"fee": "1 HBAR"}, "increments": [{**MORE, "goal": "Pay ${fee}."}]})
    replace(shop, BRIEF, "5 HBAR", "7 HBAR")
    update(shop)

    prd, checklist = shop.read(".harness/prds/03-fees.md"), shop.read(".harness/evals/03-fees.json")
    assert "**Print orders**" in prd and "Pay 1 HBAR." in prd and "a fee of 7 HBAR" in prd
    assert "twice" in checklist and "cost 7 HBAR" in checklist


def test_merged_increments_stay_merged_through_disable_and_enable(empty):
    ran = empty.write(APP).brief("new", SHOP.replace('    keep: ["${orders}"]\n', ""), "--schema", 2)
    assert ran.status == 0, ran.err
    before = empty.read(SPEC), empty.read(".harness/prd.md")

    edit(empty, "disable", "evaluate")
    edit(empty, "enable", "evaluate")

    assert (empty.read(SPEC), empty.read(".harness/prd.md")) == before


def test_a_journey_with_another_title_in_the_brief_is_listed(shop):
    replace(shop, FIRST, "**See orders**", "**List orders**")
    assert f"left to you: {BRIEF}:21: if `See orders`" in edit(shop, "remove-journey", "List orders")

    edit(shop, "remove-journey", "See orders")
    assert "See orders" not in "".join(recipe_texts(shop).values())


def test_an_increment_that_was_added_by_hand_keeps_its_place_and_its_checklist(shop):
    own = {"id": "E8", "journey": "Pay", "route": "/pay", "statement": "It is paid.", "howToVerify": "Open /pay."}
    shop.write({".harness/pay.md": "# Pay\n\n## Journeys\n\n1. **Pay** (`/pay`): A visitor pays.\n"})
    shop.write({".harness/pay.json": json.dumps({"assertions": [{**own, "severity": "major"}]})})
    replace(shop, SPEC, f"{SECOND}\n", f"{SECOND}\n  - .harness/pay.md\n")
    replace(shop, SPEC, f"{LATER_CHECKS}\n", f"{LATER_CHECKS}\n  - .harness/pay.json\n")

    edit(shop, "add-increment", MORE)
    edit(shop, "remove-increment", 1)

    resolved = shop.check().resolved
    names = [[re.search(r"(\w+)\.\w+$", path)[1] for path in resolved[key]] for key in ("prd", "eval")]
    assert names == [["stats", "pay", "fees"]] * 2
    assert shop.check().problems == []


def test_unset_funding_does_not_come_back_with_an_update(empty):
    text = SHOP.replace("evaluate]", "evaluate, chain]")
    shop = shop_from(empty, text.replace("{statement: The t", "{signer: true, spends_hbar: 9, statement: The t"))
    edit(shop, "unset", "chainValidation.fundingHbar")

    replace(shop, BRIEF, "spends_hbar: 9", "spends_hbar: 8")
    update(shop)

    assert "fundingHbar" not in shop.read(SPEC)


def test_disabling_a_stage_leaves_no_notice_about_assertions(shop):
    said = edit(shop, "disable", "evaluate") + update(shop)

    assert "turned EVALUATE off" in said
    assert "assertions were not written" not in said
