"""`update` applies the changes of the kept brief, and keeps hand edits."""

import json
import re

import pytest

from briefs import brief
from projects import commit_all, git, run
from ticket_sale import BRIEF, CHECKLIST, LOCK, PRD, TEXT, Sale

SPEC, SMOKE = ".harness/spec.yaml", ".harness/validators/playwright-smoke.yaml"


@pytest.fixture
def sale(tmp_path):
    return Sale.written(tmp_path / "app")


@pytest.mark.parametrize(
    ("version", "kept", "edits"),
    [
        ("2.0.0-rc.4", BRIEF, {PRD: "- Refunds", CHECKLIST: "Compare the count", SPEC: "# A hedera-harness"}),
        (
            "1.2.2",
            BRIEF,
            {".harness/prd.md": "Refunds", ".harness/acceptance-contract.json": "Compare the", SPEC: "# A hedera"},
        ),
        (
            "3.0.0",
            "specs/tickets.brief.yaml",
            {"specs/tickets-01-see-the-event.md": "- Refunds", "harness.yaml": "# T"},
        ),
    ],
)
def test_one_line_and_one_command_change_the_price_after_hand_edits(tmp_path, version, kept, edits):
    sale = Sale.written(tmp_path / "app", version)
    assert sale.read(kept) == TEXT
    for path, words in edits.items():
        sale.replace(path, words, f"{words} (mine)")
    expected = {path: text.replace("5 HBAR", "8 HBAR") for path, text in sale.generated().items()}
    assert "brief-not-applied" not in sale.rules()

    sale.raise_price(kept)
    assert "brief-not-applied" in sale.rules()
    sale.update()

    assert sale.generated() == expected
    assert "brief-not-applied" not in sale.rules()
    assert sale.copies() == []
    after = sale.snapshot()
    assert sale.update() == "nothing to change\n"
    assert sale.snapshot() == after


def test_the_diff_writes_nothing_and_git_can_apply_it(sale):
    commit_all(sale.raise_price().root)
    before = sale.snapshot()
    diff = sale.update("--diff")
    assert sale.snapshot() == before
    (sale.root.parent / "patch").write_text(diff)
    git(sale.root, "apply", "../patch")
    assert sale.update() == "nothing to change\n"


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        (PRD, "- Seat maps", "- Seat maps and parking"),
        (PRD, "- Refunds\n", "- Refunds\n- Gift cards\n"),
        (PRD, "- Refunds\n", ""),
        (CHECKLIST, "read the price.", "read the big price."),
        (CHECKLIST, "\n", " "),
        (CHECKLIST, "  ", "\t"),
        (SPEC, "name: tickets", "name: tickets # mine\n# also mine"),
        (SPEC, "for 5 HBAR.", "for 5 HBAR. # mine"),
    ],
)
def test_an_edit_beside_the_change_or_another_layout_is_no_conflict(sale, path, old, new):
    expected = sale.replace(path, old, new).read(path).replace("5 HBAR", "8 HBAR")
    sale.raise_price().update()
    assert sale.read(path) == expected


def test_a_crlf_checkout_is_applied_and_stays_crlf(sale):
    sale.replace(PRD, "Refunds", "Refunds, ever").replace(CHECKLIST, "Compare the", "Check the")
    for path in (*sale.generated(), BRIEF, LOCK):
        sale.replace(path, "\n", "\r\n")
    sale.write({PRD: "\ufeff" + sale.read(PRD)})
    assert sale.check().problems == []
    assert sale.update() == "nothing to change\n"

    expected = {path: text.replace("5 HBAR", "8 HBAR") for path, text in sale.generated().items()}
    sale.raise_price().update()
    assert sale.generated() == expected


def test_a_comment_in_the_brief_is_not_a_change(sale):
    sale.replace(BRIEF, "name: tickets", "# New thoughts.\nname:   'tickets'")
    assert sale.check().problems == []
    assert sale.update() == "nothing to change\n"


@pytest.mark.parametrize("path", [PRD, CHECKLIST, SPEC])
def test_a_conflict_shows_both_versions_and_has_three_ways_out(sale, path):
    sale.replace(path, "5 HBAR", "7 HBAR").raise_price()
    message = sale.refused_update()
    line = sale.read(path).partition("7 HBAR")[0].count("\n") + 1
    assert re.search(rf"{path}:{line}: +your edit:.*7 HBAR", message)
    assert re.search(rf"{path}:{line}: +the brief:.*8 HBAR", message)
    edited = sale.read(path)

    assert f"look at {path}:{line}" in sale.update("--prefer", "edits")
    assert sale.read(path) == edited

    sale.replace(BRIEF, "8 HBAR", "9 HBAR").update("--prefer", "brief")
    assert (sale.read(path), sale.copies()) == (edited.replace("7 HBAR", "9 HBAR"), [edited])

    sale.replace(path, "9 HBAR", "3 HBAR").replace(BRIEF, "9 HBAR", "3 HBAR").update()
    assert sale.read(path) == edited.replace("7 HBAR", "3 HBAR")


def test_an_edited_journey_may_get_another_number(sale):
    sale.replace(PRD, "seats that are left", "free seats")
    first = "      - {title: Find it, route: /, outcome: A link leads there., assertions: [{statement: It links., verify: Click.}]}\n"  # noqa: E501
    sale.replace(BRIEF, "      - title: See the price\n", f"{first}      - title: See the price\n").update()
    assert re.search(r"\n1\. \*\*Find it.*\n2\. \*\*See the price.*free seats", sale.read(PRD))


def test_hand_edits_follow_a_file_that_is_renamed(sale):
    sale.replace(".harness/prds/03-sales-report.md", "## Non-goals\n", "## Non-goals\n\nNo charts.\n")
    sale.replace(".harness/evals/03-sales-report.json", "Add up the", "Sum the")
    sale.replace(".harness/prds/02-buy-a-ticket.md", "Visitors buy", "Fans buy")
    ids = sale.ids()
    sale.write({BRIEF: re.sub(r"(?s)  - title: Buy a ticket.*Sales report", "  - title: Income", TEXT)}).update()

    assert sorted(path for path in sale.generated() if "/0" in path) == [
        CHECKLIST,
        ".harness/evals/02-income.json",
        PRD,
        ".harness/prds/02-income.md",
    ]
    assert "No charts." in sale.read(".harness/prds/02-income.md")
    assert "Sum the" in sale.read(".harness/evals/02-income.json")
    assert sale.ids().items() < ids.items()
    assert ["Fans buy" in copy for copy in sale.copies()] == [True]
    assert sale.check().problems == []


def test_an_edited_checklist_waits_while_its_stage_is_off(sale):
    before = sale.replace(CHECKLIST, "Compare the", "Check the").generated()
    sale.replace(SPEC, "eval:", "# My own note.\neval:")
    sale.replace(BRIEF, "[assert, smoke, evaluate]", "[assert]").update()
    assert [path for path in sale.generated() if "evals" in path or path == SMOKE] == [CHECKLIST]
    assert "# My own note." in sale.read(SPEC)

    sale.write({BRIEF: TEXT}).update()
    assert {**sale.generated(), SPEC: ""} == {**before, SPEC: ""}
    assert "# My own note." in sale.read(SPEC)
    assert sale.check().problems == []


def test_a_deleted_file_comes_back_only_if_the_recipe_names_it(tmp_path):
    sale = Sale.written(tmp_path / "app", brief=TEXT.replace(", evaluate]", "]"))
    prd = sale.read(PRD)
    sale.replace(SPEC, f"validators:\n  playwright: {SMOKE}\n", "").write({SMOKE: None, PRD: None})
    sale.update()
    assert sale.read(PRD) == prd
    assert SMOKE not in sale.generated()


def test_a_file_of_the_users_own_is_not_overwritten(sale):
    sale.write({".harness/prds/03-income.md": "Mine.\n"}).replace(BRIEF, "Sales report", "Income")
    assert "Mine." in sale.refused_update()


def test_ids_follow_their_assertions_and_are_never_used_twice(sale):
    checklist = sale.json(CHECKLIST)
    checklist["assertions"].append({**checklist["assertions"][1], "id": "E5", "statement": "Mine."})
    sale.write({CHECKLIST: json.dumps(checklist, indent=4)})
    added = "          - {statement: A poster is shown., verify: Look for an image.}\n"
    total = (
        "          - statement: The total is the number times ${price}.\n            verify: Pick a number on /buy.\n"
    )
    price = "          - statement: The price is ${price}.\n"
    sale.replace(BRIEF, total, added).replace(BRIEF, price, total + price)
    sale.replace(BRIEF, "The seats left agree with the mirror node.", "Availability is live.").update()
    assert sale.ids() == {
        "The price is 5 HBAR.": "E1",
        "Availability is live.": "E2",
        "The total is the number times 5 HBAR.": "E3",
        "The income agrees with the transfers on the mirror node.": "E4",
        "Mine.": "E5",
        "A poster is shown.": "E6",
    }

    sale.replace(BRIEF, added, "          - {statement: Sold out is said., verify: Buy every seat.}\n").update()
    assert sale.ids()["Sold out is said."] == "E7"


def test_building_the_feature_changes_nothing_in_the_recipe(tmp_path):
    text = TEXT.replace("evaluate]", "chain]\ncontracts: hardhat").replace("severity: critical", "signer: true")
    text = text.replace("    non_goals:", "    files: [packages/nextjs/app/event/page.tsx]\n    non_goals:")
    sale, unbuilt = (Sale.written(tmp_path / name, brief=text) for name in ("built", "unbuilt"))
    sale.write({f"packages/nextjs/app/{page}/page.tsx": "" for page in ("event", "buy", "report")})
    sale.write(
        {
            "packages/hardhat/deployments/hederaTestnet/Tickets.json": "{}",
            "packages/nextjs/contracts/deployedContracts.ts": "export default {296: {Tickets: {address: '0x1'}}}",
            "packages/nextjs/components/Menu.tsx": '<a href="/a" />' * 20,
            "AGENTS.md": "Be kind.",
        }
    )
    assert sale.update() == "nothing to change\n"

    for project in (sale, unbuilt):
        project.replace(BRIEF, "[assert, smoke, chain]", "[assert]").update()
    assert sale.generated() == unbuilt.generated()


def test_a_later_template_is_merged_like_a_change_of_the_brief(sale, monkeypatch):
    sale.replace(PRD, "Refunds", "Refunds, ever")
    monkeypatch.setattr("harness_spec.edit.generate.prd_text._NO_CONSOLE_ERROR", " It logs nothing.")
    sale.update()
    assert "It logs nothing." in sale.read(PRD)
    assert "Refunds, ever" in sale.read(PRD)


@pytest.mark.parametrize(
    ("path", "old", "new", "message"),
    [
        (BRIEF, "stages: [assert,", "stages: [[assert,", r"brief.yaml:\d+:\d+: "),
        (BRIEF, "route: /buy", "rout: /buy", r"brief.yaml:28:9: .*did you mean `route`"),
        (BRIEF, "route: /buy", "route: buy", r"brief.yaml:28:16: `buy` is not a route"),
        (BRIEF, "8 HBAR", "[8]", r"brief.yaml:5:3: a value must be"),
        (BRIEF, "8 HBAR", "${price}", r"brief.yaml:5:10: a value can use only"),
        (LOCK, '"data": "', '"data": "AAAA', r"brief.lock:5:11: the merge data is damaged"),
        (LOCK, '  "brief"', '<<<<<<< HEAD\n  "brief"', r"brief.lock:4:1: the merge data is damaged"),
        (LOCK, '"format": 1', '"format": 2', r"brief.lock:3:13: .*format 2.*upgrade"),
        (CHECKLIST, '"routes"', "routes", r"01-see-the-event.json:3:3: "),
    ],
)
def test_broken_input_gets_a_located_error_and_nothing_is_written(sale, path, old, new, message):
    assert re.search(message, sale.raise_price().replace(path, old, new).refused_update())


def test_an_update_that_cannot_write_one_file_writes_none(sale):
    (sale.raise_price().root / CHECKLIST).chmod(0o444)
    assert "read-only" in sale.refused_update()


def test_lost_merge_data_is_named_and_new_starts_again_from_the_kept_brief(sale):
    assert f"{LOCK} is missing" in sale.write({LOCK: None}).raise_price().refused_update()
    assert sale.edit("new", sale.root / BRIEF, "--force").status == 0
    assert sale.update() == "nothing to change\n"
    assert "8 HBAR" in sale.read(PRD)


def test_a_recipe_without_a_brief_is_refused(project):
    ran = run("update", project.root)
    assert (ran.status, "no kept brief" in ran.err) == (2, True)


def test_a_migrated_recipe_still_updates(tmp_path):
    one_increment = TEXT[: TEXT.index("  - title: Buy a ticket")]
    sale = Sale.written(tmp_path / "app", "1.2.2", one_increment)
    sale.replace(".harness/acceptance-contract.json", "Compare the", "Check the")
    assert run("migrate", sale.root).status == 0
    sale.replace("package.json", "1.2.2", "2.0.0-rc.4").raise_price().update()

    fresh = Sale.written(tmp_path / "fresh", brief=one_increment.replace("5 HBAR", "8 HBAR"))
    fresh.replace(".harness/eval.json", "Compare the", "Check the")
    assert {**sale.generated(), SPEC: ""} == {**fresh.generated(), SPEC: ""}
    assert sale.check().problems == []


def test_update_splits_the_increments_that_schema_2_had_to_merge(tmp_path):
    sale = Sale.written(tmp_path / "app", "1.2.2")
    assert "its own PRD" in run("migrate", sale.root).out
    sale.replace("package.json", "1.2.2", "2.0.0-rc.4").update()
    assert {**sale.generated(), SPEC: ""} == {**Sale.written(tmp_path / "fresh").generated(), SPEC: ""}


def test_set_is_a_hand_edit_that_survives(sale):
    assert sale.edit("set", "maxAttempts", "7").status == 0
    sale.raise_price().update()
    assert "maxAttempts: 7" in sale.read(SPEC)


@pytest.mark.parametrize("value", ["$5 \\1 $& ${other}", 'a: "b" # c', "五 HBAR"])
def test_a_value_stays_text(sale, value):
    sale.replace(BRIEF, "5 HBAR #", f"{json.dumps(value)} #").update()
    assert f"The price is {value}." in sale.ids()
    assert sale.check().problems == []


def test_numbers_keep_their_digits_and_undeclared_names_stay(sale):
    sale.replace(BRIEF, "  price: 5 HBAR", "  tries: 4\n  amount: 1.50\n  price: ${amount} HBAR for ${id}")
    sale.replace(BRIEF, "stages:", "max_attempts: ${tries}\nstages:").update()
    assert "The price is 1.50 HBAR for ${id}." in sale.ids()
    assert "maxAttempts: 4\n" in sale.read(SPEC)


def test_a_misspelt_value_is_pointed_out(sale):
    assert "did you mean `price`?" in sale.replace(BRIEF, "costs ${price}", "costs ${pirce}").update()


def test_a_key_in_a_comment_of_the_brief_is_found(sale):
    sale.write({BRIEF: f"# PRIVATE_KEY=0x{'ab12' * 16}\n{TEXT}"})
    assert ("secret-in-recipe", BRIEF, 1, 3) in sale.places()


def test_a_json_brief_is_kept_as_yaml(tmp_path):
    sale = Sale.written(tmp_path / "app", brief=json.dumps(brief(app="packages/nextjs/app", agent="claude")))
    assert sale.read(BRIEF).startswith("name: tip-jar\n")
    assert sale.update() == "nothing to change\n"


def test_the_kit_is_refreshed_and_a_test_file_only_follows_its_increment(tmp_path):
    sale = Sale.written(tmp_path / "app", brief=TEXT + "acceptance: true\n")
    kit = ".harness/acceptance/kit.cjs"
    original = sale.read(kit)
    assert sale.update() == "nothing to change\n"
    sale.write({kit: "// changed\n", ".harness/acceptance/03-sales-report.spec.cjs": "// my tests\n"})
    assert "left to you" not in sale.replace(BRIEF, "Sales report", "Income").update()
    assert (sale.read(kit), sale.copies()) == (original, ["// changed\n"])
    assert sale.read(".harness/acceptance/03-income.spec.cjs") == "// my tests\n"
    assert len(sale.read(LOCK)) < 20_000


def test_time_limits_from_earlier_runs_stay_on_a_clone_without_them(tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("harness_spec.cli.edit._measured_durations", lambda _: {"server": 600})
        sale = Sale.written(tmp_path / "app")
    assert "timeoutMs: 3000000" in sale.read(SMOKE)
    assert sale.update() == "nothing to change\n"


def test_a_second_recipe_file_has_its_own_brief(sale):
    other = (sale.root / SPEC).rename(sale.root / ".harness/other.yaml")
    assert run("new", sale.root / BRIEF, "--root", other, "--force").status == 0
    sale.raise_price(".harness/other.brief.yaml")
    assert run("update", other).status == 0
    assert "8 HBAR" in sale.read(".harness/other.yaml")
