"""An edit changes only what is certain, lists the rest, and keeps a copy of words that git cannot bring back."""

import pytest

import apps
from harness_spec.recipe.spec_keys import CHECKLIST, PRD, SMOKE, SPEC, STATIC
from harness_spec.rule_api import sample_builders
from projects import commit_all, git, run

pytestmark = pytest.mark.usefixtures("no_kept_brief")

PRDS = [f".harness/prds/{name}.md" for name in ("01-tokens", "02-stats", "03-fees")]
EVALS = [f".harness/evals/{name}.json" for name in ("01-tokens", "02-stats", "03-fees")]
PAGE = "packages/nextjs/app/tokens/page.tsx"
CONTEXT = 'Read the `/tokens` endpoint with `fetch(MIRROR + "/tokens")`, not https://other.app/tokens.'
CLOSING = "On every page above, amounts are in HBAR."


def journey(name):
    claim = {"statement": f"The {name} agree.", "verify": f"Open /{name} and compare.", "severity": "critical"}
    return {"title": f"See {name}", "route": f"/{name}", "outcome": f"A visitor sees {name}.", "assertions": [claim]}


@pytest.fixture
def shop(empty):
    apps.scaffold(empty.root)
    increments = [{"title": name, "goal": "Show it.", "journeys": [journey(name)]} for name in ("stats", "fees")]
    first = {"title": "Tokens", "goal": "Show it.", "journeys": [journey("tokens"), journey("orders")]}
    first.update(context=CONTEXT, contains={PAGE: ['MIRROR + "/tokens"', "/tokens"]})
    data = {"name": "shop", "description": "A shop.", "stages": ["evaluate"], "increments": [first, *increments]}
    assert empty.brief("new", data).err == ""
    return empty


def change_text(project, path, old, new):
    assert old in project.read(path)
    project.write({path: project.read(path).replace(old, new)})


def copies(project):
    return [path.read_bytes().decode() for path in (project.root / ".harness/runs").glob("replaced-*")]


def listed_lines(project, said, path):
    """Return the text of each line of `path` that the command left to the user."""
    places = [line.split(":")[2] for line in said.splitlines() if line.startswith(f"left to you: {path}:")]
    return [project.read(path).splitlines()[int(number) - 1] for number in places]


@pytest.mark.parametrize("reworded", [[0], [2], [0, 1], [1, 2]])
def test_the_last_commit_shows_which_wording_is_new(shop, reworded):
    commit_all(shop.root)
    for index in reworded:
        change_text(shop, EVALS[index], "orders agree", "newest orders agree")

    assert shop.edit("carry-assertion", "E2").status == 0
    assert all("newest orders agree" in shop.read(path) for path in EVALS)


@pytest.mark.parametrize("state", ["no repository", "committed", "two wordings"])
def test_an_uncertain_direction_needs_from(shop, state):
    if state == "two wordings":
        commit_all(shop.root)
        change_text(shop, EVALS[2], "orders agree", "oldest orders agree")
    for path in EVALS[:2]:
        change_text(shop, path, "orders agree", "newest orders agree")
    if state == "committed":
        commit_all(shop.root)
    before = [shop.read(path) for path in EVALS]

    ran = shop.edit("carry-assertion", "E2")

    assert (ran.status, [shop.read(path) for path in EVALS]) == (2, before)
    assert "`--from 1`, `--from 2`, `--from 3`" in ran.err


def test_a_path_that_may_be_the_mirror_nodes_is_listed_and_not_renamed(shop):
    change_text(shop, EVALS[0], "Open /tokens and compare.", "Open /tokens and compare with their /tokens.")
    change_text(shop, PRDS[0], "sees orders.", "sees orders, named from `/tokens`.")

    said = shop.edit("rename-route", "/tokens", "/assets").out

    assert "**See tokens** (`/assets`;" in shop.read(PRDS[0]) and "- The route `/assets`" in shop.read(PRDS[0])
    context, other_journey, deliverable = listed_lines(shop, said, PRDS[0])
    assert context == CONTEXT and other_journey.endswith("named from `/tokens`.")
    assert deliverable.endswith('assets/page.tsx`, with the exact text `MIRROR + "/tokens"` and `/tokens`')
    gate = {"file": PAGE.replace("tokens", "assets"), "contains": ['MIRROR + "/tokens"', "/tokens"]}
    assert shop.json(STATIC)["textAssertions"] == [gate] and listed_lines(shop, said, STATIC)
    first = shop.json(EVALS[0])["assertions"][0]
    assert (first["route"], first["howToVerify"]) == ("/assets", "Open /assets and compare with their /tokens.")


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_renamed_journey_stands_once_under_already_built_and_goes_with_its_journey(shop, newline):
    shop.write({path: shop.read(path).replace("\n", newline) for path in PRDS})

    assert "left to you" not in shop.edit("rename-route", "/orders", "/sales").out
    assert [shop.read(path).count("**See orders** (`/sales`") for path in PRDS] == [1, 1, 1]
    assert not any("/orders" in shop.read(path) for path in (*PRDS, *EVALS, SMOKE))
    shop.edit("remove-journey", "See orders")
    assert not any("See orders" in shop.read(path) for path in PRDS)


def test_a_reworded_line_under_already_built_is_not_doubled(shop):
    change_text(shop, PRDS[1], "sees orders.", "sees my orders.")
    shop.edit("rename-route", "/orders", "/sales")

    [line] = [line for line in shop.read(PRDS[1]).splitlines() if "See orders" in line]
    assert line == "  - **See orders** (`/sales`; no wallet needed): A visitor sees my orders."


def test_a_line_that_stands_twice_under_already_built_goes_with_its_journey(shop):
    line = "  - **See orders** (`/orders`; no wallet needed): A visitor sees orders.\n"
    change_text(shop, PRDS[1], line, line * 2)
    shop.edit("remove-journey", "See orders")

    assert "See orders" not in shop.read(PRDS[1])


def hand_written(project, journeys, *assertions):
    sorting = sample_builders.assertion(2, journey="Sort tips", route="/sort")
    project.lay(sample_builders.checklist(sample_builders.assertion(journey="See tips"), sorting, *assertions))
    text = f"# Tips\n\n## User journeys\n\n{journeys}\n\n## Notes\n\nNone.\n"
    return project.write({PRD: text, SMOKE: sample_builders.smoke("/tips", "/sort")[SMOKE]})


@pytest.mark.parametrize(
    "journeys",
    [
        "**See tips** on `/tips`.\n\n**Sort tips** on `/sort`.\n\n{}",
        "**See tips** on `/tips`.\n\n**Sort tips** on `/sort`:\n\n- by amount\n- by date\n\n{}",
        "**See tips** on `/tips`.\n\n**Sort tips** on `/sort`.\n\n- {}",
        "**Sort tips** on `/sort`.\n\n{}\n\n**See tips** on `/tips`.",
        "**See tips** on `/tips`.\n\n**Sort tips** on `/sort`.\n**Always**: {}",
        "### See tips\n\nOn `/tips`.\n\n### Sort tips\n\nOn `/sort`.\n\n1. by amount\n\n{}",
        "### See tips\n\nOn `/tips`.\n\n### Sort tips\n\nOn `/sort`.\n\n---\n\n- {}",
    ],
)
def test_text_that_may_be_for_all_journeys_is_kept_and_listed(project, journeys):
    said = hand_written(project, journeys.format(CLOSING)).edit("remove-journey", "Sort tips").out

    [line] = listed_lines(project, said, PRD)
    assert line.endswith(CLOSING)
    assert not any(words in project.read(PRD) for words in ("Sort tips", "/sort", "by amount"))


@pytest.mark.parametrize(
    "journeys",
    [
        "### Sort tips\n\nOn `/sort`.\n\nIt is by amount.\n\n### See tips\n\nOn `/tips`.",
        "1. **See tips** on `/tips`.\n2. **Sort tips** on `/sort`.\n\n   It is by amount.",
    ],
)
def test_a_paragraph_that_the_layout_puts_inside_the_journey_goes_with_it(project, journeys):
    said = hand_written(project, journeys).edit("remove-journey", "Sort tips").out

    assert "by amount" not in project.read(PRD) and "left to you" not in said


def test_an_assertion_that_only_shares_a_word_with_the_journey_stays(project):
    labels = ["ordering", "sort the donors", "misc"]
    others = [sample_builders.assertion(number, journey=label, route="/tips") for number, label in enumerate(labels, 3)]
    hand_written(project, "1. **See tips** on `/tips`.\n2. **Sort tips** on `/sort`.", *others)

    said = project.edit("remove-journey", "Sort tips").out

    assert [entry["id"] for entry in project.json(CHECKLIST)["assertions"]] == ["E1", "E3", "E4", "E5"]
    assert "`E4` may belong to a removed journey; if so, remove it" in said


@pytest.mark.parametrize("item", ["- The route `/orders`, and a CSV export", "- The route `/orders`\n  - a CSV export"])
def test_a_deliverable_with_the_users_words_is_kept_and_listed(shop, item):
    [line] = [line for line in shop.read(PRDS[0]).splitlines() if line.startswith("- The route `/orders`")]
    change_text(shop, PRDS[0], line, item)

    said = shop.edit("remove-journey", "See orders").out

    assert item in shop.read(PRDS[0]) and listed_lines(shop, said, PRDS[0]) == item.splitlines()[:1]


@pytest.mark.parametrize(
    "journeys",
    [
        "1. **See tips.** The API's `/sort` orders them on `/tips`.\n2. **Sort tips.** On `/sort` they sort.",
        "### See tips\n\nOn `/tips`.\n\n```js\nget('/sort')\n```\n\n### Sort tips\n\nOn `/sort` they sort.",
        "| Journey | Page | API |\n|---|---|---|\n| See tips | `/tips` | `/sort` |\n| Sort tips | `/sort` | none |",
        "**See tips** on `/tips`, from http://localhost:8080/sort.\n\n**Sort tips** on `/sort`.",
        "- **See tips**: `/tips`, from GET /sort.\n- **Sort tips**: `/sort`を開く。",
    ],
)
def test_a_hand_written_journey_gets_the_new_route_and_another_services_path_is_listed(project, journeys):
    said = hand_written(project, journeys).edit("rename-route", "/sort", "/rank").out

    start, _, end = journeys.rpartition("/sort")
    assert f"{start}/rank{end}" in project.read(PRD)
    assert len(listed_lines(project, said, PRD)) == 1


def test_a_mention_is_listed_when_the_new_route_is_below_the_old_one(shop):
    said = shop.edit("rename-route", "/tokens", "/tokens/all").out

    assert listed_lines(shop, said, PRDS[0])[0] == CONTEXT and listed_lines(shop, said, EVALS[0]) == []


@pytest.mark.parametrize(
    ("path", "old", "words"),
    [
        (SPEC, "A shop.", ("set", "description", "Other")),
        (SPEC, "A shop.", ("unset", "description")),
        (PRDS[0], "sees orders.", ("remove-journey", "See orders")),
        (EVALS[0], "orders agree", ("remove-journey", "See orders")),
        (PRDS[2], "sees fees.", ("remove-increment", "3")),
        (EVALS[1], "orders agree", ("carry-assertion", "E2", "--from", "1")),
    ],
)
def test_uncommitted_words_that_an_edit_drops_are_kept_as_a_copy(shop, path, old, words):
    commit_all(shop.root)
    change_text(shop, path, old, "my own words")
    text = shop.read(path)

    assert shop.edit(*words, "--diff").status == 0 and copies(shop) == []
    said = shop.edit(*words).out

    assert copies(shop) == [text] and f"kept a copy of {path} as .harness/runs/replaced-" in said
    assert "runs" not in git(shop.root, "status", "--porcelain", "--untracked-files=all")


def test_a_fix_and_a_migration_keep_a_copy(project):
    project.write({SPEC: project.read() + "templateMetadata:\n  frontnd: next\n"})
    text = project.read()
    assert "kept a copy of" in run("check", project.root, "--no-doctor", "--fix").out and copies(project) == [text]

    project.write({SPEC: project.read().replace("schemaVersion: 3", "schemaVersion: 2")})
    text = project.read()
    assert "kept a copy of" in run("migrate", project.root).out and text in copies(project)


def test_an_edit_that_only_adds_words_makes_no_copy(shop):
    assert shop.edit("set", "maxAttempts", "5").status == shop.brief("add-journey", journey("totals")).status == 0
    assert copies(shop) == []


def test_a_committed_file_needs_no_copy_whatever_its_line_ends(shop):
    commit_all(shop.root)
    shop.write({SPEC: shop.read().replace("\n", "\r\n")})

    assert (shop.edit("set", "description", "Other").status, copies(shop)) == (0, [])


def test_an_edit_is_refused_if_the_copy_would_leave_the_project(project, tmp_path):
    (project.root / ".harness/runs").symlink_to(tmp_path)
    ran = project.edit("set", "description", "Other")

    assert (ran.status, "commit the file first" in ran.err, "Other" in project.read()) == (2, True, False)
