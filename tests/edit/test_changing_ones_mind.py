import json
import random

import pytest

import apps
from briefs import STAGE_SETS, brief, full_brief, increment, pin
from harness_spec.recipe.spec_keys import CHECKLIST, PRD, SMOKE, SPEC, STATIC
from harness_spec.rule_api import sample_builders

pytestmark = pytest.mark.usefixtures("no_kept_brief")

PAGES = "packages/nextjs/app"
FIRST, SECOND = ".harness/prds/01-tip-jar.md", ".harness/prds/02-leaderboard.md"


@pytest.fixture
def app(empty):
    apps.scaffold(empty.root)
    return empty


def journey(page, **more):
    claim = {"statement": f"The {page} agree with the mirror node.", "verify": f"Open /{page}.", "severity": "critical"}
    outcome = f"A visitor sees the {page}."
    return {"title": f"View {page}", "route": f"/{page}", "outcome": outcome, "assertions": [claim], **more}


def ids(project):
    return [
        [assertion["id"] for assertion in project.json(path)["assertions"]] for path in project.check().resolved["eval"]
    ]


def smoked(project):
    return [line.split()[-1] for line in project.read(SMOKE).splitlines() if "path:" in line]


def texts(project):
    return {path: data for path, (_, data) in project.snapshot().items() if data and "runs/" not in path}


def test_an_added_journey_reaches_every_file_and_its_removal_undoes_that(app):
    app.brief("new", brief(STAGE_SETS[2], 2, PAGES))
    before, page = texts(app), f"{PAGES}/totals/page.tsx"

    assert app.brief("add-journey", journey("totals", contains={page: ["Total"]}), "--increment", 1).status == 0

    assert "\n3. **View totals** (`/totals`; no wallet needed): A visitor sees the totals.\n" in app.read(FIRST)
    assert "- The route `/totals`, with a link in" in app.read(FIRST)
    assert "  - **View totals** (`/totals`" in app.read(SECOND)
    assert ids(app) == [["E1", "E2", "E5"], ["E1", "E3", "E4", "E5"]]
    assert smoked(app) == ["/", "/tips", "/tips/1", "/totals"]
    assert app.json(STATIC)["textAssertions"] == [{"file": page, "contains": ["Total"]}]
    assert '    {\n      "id": "E5",\n' in app.read(".harness/evals/01-tip-jar.json")
    assert app.rules() == []

    assert "left to you" not in app.edit("remove-journey", "view totals").out
    assert texts(app) == before


def test_a_journey_of_a_later_increment_is_not_gated(app):
    app.brief("new", brief(STAGE_SETS[2], 2, PAGES))
    app.brief("add-journey", journey("totals", files=[f"{PAGES}/totals/page.tsx"]))

    assert "totals" not in app.read(FIRST) + app.read(SMOKE) + app.read(STATIC)
    assert (ids(app)[1], app.rules()) == (["E1", "E3", "E4", "E5"], [])


def test_removing_the_first_increment_moves_the_gates_to_the_next(app):
    app.brief("new", full_brief())
    words = app.read(FIRST)
    said = app.edit("remove-increment", 1).out

    assert ids(app) == [["E4", "E5", "E6"], ["E4", "E6", "E7", "E8", "E9"]]
    assert smoked(app) == ["/", "/debug", "/leaders", "/leaders/1"]
    static = app.json(STATIC)
    assert static["textAssertions"] == [
        {"file": f"{PAGES}/leaders/page.tsx", "contains": ["useTargetNetwork", "`${id}`"]}
    ]
    assert "tips" not in app.read(STATIC) + app.read(SECOND).replace("tip-jar", "")
    assert "Already built" not in app.read(SECOND)
    assert app.read(said.split(f"kept a copy of {FIRST} as ")[1].split()[0]) == words
    assert app.check().problems == []
    assert app.brief("add-increment", increment("Receipts", "more", True, PAGES)).status == 0


def test_a_renamed_route_takes_what_is_below_it_and_leaves_its_neighbours(app):
    data = brief(STAGE_SETS[2], 1, PAGES)
    others = [journey("a"), journey("a/bc", title="Neighbour"), journey("x/a/b")]
    data["increments"][0].update(journeys=[journey("a/b"), journey("a/b/c"), *others], files=[f"{PAGES}/a/b/page.tsx"])
    data["increments"][0]["context"] = (
        "/a/bを開く。 See http://localhost:3000/a/b?x=1, https://x.test/a/b, /a/b-c, /a/b."
    )
    assert app.brief("new", data).err == ""
    app.write({SMOKE: app.read(SMOKE) + "# /a/b is slow\n"})

    said = app.edit("rename-route", "/a/b", "/z").out

    assert smoked(app) == ["/", "/z", "/z/c", "/a", "/a/bc", "/x/a/b"]
    assert "/a/bを開く。 See http://localhost:3000/z?x=1, https://x.test/a/b, /a/b-c, /a/b." in app.read(PRD)
    assert [assertion["howToVerify"] for assertion in app.json(CHECKLIST)["assertions"]] == [
        f"Open {path}." for path in smoked(app)[1:]
    ]
    assert app.json(STATIC)["fileAssertions"]["required"][-1] == f"{PAGES}/z/page.tsx"
    assert [line for line in said.splitlines() if "left to you" in line] == [
        f"left to you: {PRD}:11: this still names `/a/b`",
        f"left to you: {SMOKE}:{app.read(SMOKE).count(chr(10))}: this still names `/a/b`",
    ]
    assert app.rules() == []


def test_a_renamed_pattern_takes_its_examples_and_not_a_page_that_only_fits_it(app):
    data = brief(STAGE_SETS[2], 1, PAGES)
    data["increments"][0]["journeys"].append(journey("tips/new"))
    app.brief("new", data)
    app.edit("rename-route", "/tips/[id]", "/tip/[number]")

    assert "(`/tip/[number]`, such as `/tip/1`;" in app.read(PRD)
    assert (smoked(app), app.rules()) == (["/", "/tips", "/tip/1", "/tips/new"], [])


@pytest.mark.parametrize("page", ["", "debug"])
def test_a_journey_can_leave_a_page_that_the_app_has(app, page):
    data = brief(STAGE_SETS[2], 1, PAGES)
    data["increments"][0].update(journeys=[journey(page)], files=[])
    app.brief("new", data)
    app.edit("rename-route", f"/{page}", "/own")

    assert smoked(app) == list(dict.fromkeys(["/", f"/{page}", "/own"]))
    assert app.json(CHECKLIST)["assertions"][0]["howToVerify"] == "Open /own."
    assert f"`/{page}`.\n" in app.read(PRD).partition("keep working")[2]


LAYOUTS = {
    "list": (
        "1. **See tips.** On `/tips` they show.\n2. **Sort tips.** On `/sort` they sort.\n   - by amount\n",
        "3. **View totals** (`/totals`",
    ),
    "bullets": ("* **See tips**: on `/tips`.\n* **Sort tips**: on `/sort`.\n", "* **View totals** (`/totals`"),
    "headings": (
        "### Journey 1: See tips\n\nOn `/tips`.\n\n### Journey 2: Sort tips\n\nOn `/sort`.\n",
        "### Journey 3: View totals",
    ),
    "paragraphs": ("**See tips** on `/tips`.\n\n**Sort tips** on `/sort`.\n", "**View totals** (`/totals`"),
    "table": (
        "| # | Journey | Route | Result |\n|---|---|---|---|\n| 1 | See tips | `/tips` | They show. |\n"
        "| 2 | Sort tips | `/sort` | They sort. |\n",
        "| 3 | View totals | `/totals` | (`/totals`",
    ),
}


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_hand_written_prd_keeps_its_form_and_the_rest_is_listed(project, layout, newline):
    journeys, added = LAYOUTS[layout]
    text = f"# Tips\n\n## User journeys\n\n{journeys}\n## Notes\n\n<!-- mine -->\nLink to /tips from home.\n"
    sorting = sample_builders.assertion(2, journey="2", route="/sort")
    project.lay(sample_builders.checklist(sample_builders.assertion(journey="See tips"), sorting))
    project.write({PRD: text.replace("\n", newline), SMOKE: sample_builders.smoke("/tips", "/sort")[SMOKE]})

    assert project.brief("add-journey", journey("totals")).status == 0
    said = project.edit("remove-journey", "See tips").out

    lines = project.read(PRD).split(newline)
    assert [line for line in lines if line.startswith(added.replace("3. ", "2. "))]
    assert "<!-- mine -->" in lines and "See tips" not in project.read(PRD) and "\n" not in "".join(lines)
    assert [(row.journey, row.assertions) for row in project.plan().coverage] == [
        ("Sort tips", ["E2"]),
        ("View totals", ["E3"]),
    ]
    assert f"{PRD}:{lines.index('Link to /tips from home.') + 1}: this still names `/tips`" in said
    assert "/tips" not in project.read(SMOKE)
    assert project.check().problems == []


def test_a_prd_without_journeys_gets_a_section_that_goes_with_its_last_journey(project):
    text = "# Tips\n\nShow the latest tips on `/tips`.\n"
    project.write({PRD: text}).brief("add-journey", journey("totals"))
    assert [row.journey for row in project.plan().coverage] == ["View totals"]

    assert (project.edit("remove-journey", "View totals").status, project.read(PRD)) == (0, text)


def test_the_only_journey_of_an_increment_stays(app):
    app.brief("new", brief(STAGE_SETS[2], 2, PAGES))
    app.edit("remove-journey", "Open one of the tips")

    assert "run `harness-spec remove-increment 1`" in app.edit("remove-journey", "See the tips").err


def test_a_comment_inside_a_removed_journey_stays(app):
    app.brief("new", brief(STAGE_SETS[2], 1, PAGES))
    app.write({PRD: app.read(PRD).replace("signs it.", "signs it. <!-- ask legal -->")})
    app.edit("remove-journey", "Open one of the tips")

    assert "<!-- ask legal -->" in app.read(PRD) and "signs it" not in app.read(PRD)


@pytest.mark.parametrize(
    ("words", "reason"),
    [
        (("remove-journey", "See"), "there are `See the tips`"),
        (("remove-increment", "1"), "only increment"),
        (("remove-increment", "0"), "counted from 1"),
        (("rename-route", "/tip", "/x"), "no route `/tip`"),
        (("rename-route", "/tips", "x"), "not a route"),
        (("rename-route", "/tips/[id]", "/one"), "variable parts"),
        (("rename-route", "/totals", "/tips"), "already on `/tips`"),
        (("carry-assertion", "E1"), "no checklist repeats"),
    ],
)
def test_a_refused_edit_says_why_and_writes_nothing(app, words, reason):
    app.brief("new", brief(STAGE_SETS[2], 1, PAGES))
    app.brief("add-journey", journey("totals"))
    before, ran = app.snapshot(), app.edit(*words)

    assert (ran.status, app.snapshot()) == (2, before)
    assert reason in ran.err


@pytest.mark.parametrize(("count", "changed"), [(3, 0), (3, 2), (2, 0)])
def test_an_assertion_reworded_in_one_checklist_is_noted_and_carried(app, count, changed):
    app.brief("new", brief(STAGE_SETS[2], count, PAGES))
    paths = app.check().resolved["eval"]
    app.write({paths[changed]: app.read(paths[changed]).replace("The tips include", "The list has")})

    [finding] = app.check().findings
    assert (finding.rule, finding.severity, "`E1`" in finding.message) == ("repeated-assertion-differs", "note", True)
    assert "`--from 1`, `--from 2`" in app.edit("carry-assertion", "E1").err
    assert app.edit("carry-assertion", "e1", "--from", changed + 1).status == 0

    assert {app.json(path)["assertions"][0]["statement"] for path in paths} == {"The list has 'first'."}
    assert app.rules() == []


def test_checklists_that_each_count_from_one_repeat_nothing(app):
    app.brief("new", brief(STAGE_SETS[2], 2, PAGES))
    second = app.check().resolved["eval"][1]
    data = app.json(second)
    data["assertions"] = [{**assertion, "id": f"E{n}"} for n, assertion in enumerate(data["assertions"][1:], 1)]

    assert app.write({second: json.dumps(data)}).rules() == []


def test_files_that_are_switched_off_stay_in_step(app):
    app.brief("new", brief(STAGE_SETS[2], 2, PAGES))
    app.edit("disable", "smoke")
    app.edit("rename-route", "/leaders", "/top")
    app.edit("remove-increment", 1)
    app.brief("add-increment", increment("Receipts", "receipts", app=PAGES))
    assert app.check().stages == ["ASSERT"]
    app.edit("enable", "evaluate")

    assert (smoked(app), ids(app), app.rules()) == (["/", "/top", "/top/1"], [["E3", "E4"], ["E3", "E5", "E6"]], [])


@pytest.mark.parametrize(("version", "seed"), [("2.0.0-rc.4", 1), ("2.0.0-rc.4", 2), ("2.0.0-rc.4", 3), ("1.2.2", 4)])
def test_a_full_recipe_stays_clean_through_any_order_of_edits(app, version, seed):
    pin(app, version)
    app.brief("new", full_brief())
    app.write({SPEC: "# mine\n" + app.read()})
    chance, done = random.Random(seed), 0
    for step in range(12):
        rows = app.plan().coverage
        row, page = chance.choice(rows), f"page{step}"
        added = journey(page, files=[f"{PAGES}/{page}/page.tsx"])
        edit = chance.choice(
            [
                [("add-journey", added, "--increment", row.increment)],
                [("add-increment", increment(page, page, True, PAGES))],
                [("remove-journey", row.journey)],
                [("remove-increment", row.increment)],
                [("rename-route", "/" + row.route.split("/")[1], f"/{page}")],
                [("disable", chance.choice(["smoke", "evaluate", "chain"])), ("enable", "chain")],
            ]
        )
        for words in edit:
            before = app.snapshot()
            ran = (app.brief if words[0].startswith("add") else app.edit)(*words)
            assert ran.status == 0 or (ran.status, app.snapshot()) == (2, before), ran.err
        done += not ran.status
        # Whoever removes the journey that needs no wallet is told so.
        assert set(app.rules()) <= {"first-journey-needs-wallet", "old-schema"}, edit
    assert done >= 7
    assert app.read().startswith("# mine\n")
