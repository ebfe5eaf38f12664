import json

import pytest

import apps
from briefs import STAGE_SETS, brief, full_brief, increment, pin
from harness_spec.diagnose.lessons import Durations
from harness_spec.parsing.files import Files
from harness_spec.recipe.spec_keys import CHECKLIST, COMMANDS, OLD_CHECKLIST, PRD, SMOKE, SPEC, STATIC
from projects import run

PAGES = "packages/nextjs/app"
FIRST, SECOND = ".harness/prds/01-tip-jar.md", ".harness/prds/02-leaderboard.md"
GRADED, ALL = STAGE_SETS[2:]


@pytest.fixture
def app(empty):
    apps.scaffold(empty.root)
    return empty


def parsed(project, path=SPEC):
    return Files(str(project.root)).yaml(path).root.plain()


def unpinned(project):
    return project.write({"package.json": json.dumps({**project.json("package.json"), "devDependencies": {}})})


def with_fields(stages=GRADED, **fields):
    data = brief(stages, 1, PAGES)
    data["increments"][0].update(fields)
    return data


def test_a_brief_with_every_field_is_clean_and_each_field_arrives(app):
    pin(app, "2.0.0-rc.4").write({"AGENTS.md": "Rules.", "packages/nextjs/components/Header.tsx": 'href: "/debug"'})
    assert app.brief("new", full_brief()).status == 0

    assert app.rules() == []
    for words in (
        full_brief()["increments"][0]["context"],
        "Follow the conventions in `AGENTS.md`.",
        "   - With nothing to show: A notice.\n",
        f"- `{PAGES}/tips/page.tsx`, with the exact text `useTargetNetwork` and `` `${{id}}` ``\n",
        "- The route `/tips`, with a link in the menu (`packages/nextjs/components/Header.tsx`)\n",
        "- These pages keep working: `/`, `/debug`.\n",
        "Only deploy scripts tagged `TipJar` run.",
        "it is the only account that can sign",
    ):
        assert words in app.read(FIRST)
    assert [route["path"] for route in parsed(app, SMOKE)["routes"]] == ["/", "/tips", "/tips/1", "/debug"]
    last = app.json(app.check().resolved["eval"][2])["assertions"]
    assert [assertion["id"] for assertion in last] == [
        "E1",
        "E3",
        "E4",
        "E6",
        "E7",
        "E8",
        "E9",
    ]  # E2 and E5 are starting states


def test_the_example_that_the_skill_shows_lacks_only_its_tests(app):
    example = run("explain", "brief").out.split("```yaml\n")[1].partition("```")[0]
    assert app.brief("new", example).status == 0
    assert [finding.rule for finding in app.check().findings] == ["acceptance-test-unwritten"]


def test_every_prd_says_what_the_gates_demand_and_a_later_one_stands_alone(app):
    data = full_brief(2)
    data["increments"][0]["given"] = ["Topic 0.0.777 holds the tips."]
    app.brief("new", data)

    static = app.json(STATIC)
    demanded = [*static["fileAssertions"]["required"], *static["fileAssertions"]["forbidden"], "useTargetNetwork"]
    demanded += [command["command"] for command in app.json(COMMANDS)["commands"]]
    demanded += [route["path"] for route in parsed(app, SMOKE)["routes"]]
    for path in (FIRST, SECOND):
        assert [name for name in demanded if f"`{name}`" not in app.read(path)] == []
    assert "Topic 0.0.777 holds the tips." in app.read(SECOND)


@pytest.mark.parametrize(("version", "flags"), [("1.2.2", ()), ("^1.2.0", ()), (None, ("--schema", 2))])
def test_schema_2_follows_the_pin_or_the_flag(app, version, flags):
    ran = (pin(app, version) if version else unpinned(app)).brief("new", brief(GRADED, 1, PAGES), *flags)

    spec = parsed(app)
    assert (spec["schemaVersion"], spec["agent"], spec["contract"], "eval" in spec) == (
        2,
        "claude",
        OLD_CHECKLIST,
        False,
    )
    assert [assertion["id"] for assertion in app.json(OLD_CHECKLIST)["assertions"]] == ["C1", "C2"]
    assert ("hedera-harness@1.2.2 playwright`" in ran.out) == (not version)
    assert app.check().problems == []


def test_schema_2_grades_several_increments_as_one_and_says_so(app):
    ran = pin(app, "1.2.2").brief("new", full_brief())

    assert "merged the 3 increments into one" in ran.out and "hedera-harness@2.0.0-rc.4" in ran.out
    assert [row.assertions for row in app.plan().coverage] == [["C1"], ["C2"], ["C3"], ["C4"], ["C5", "C6"], ["C7"]]
    assert set(app.rules()) <= {"old-schema"}
    assert "`harness-spec add-journey`" in app.brief("add-increment", increment("More", "more", app=PAGES)).err


def test_schema_2_keeps_increments_apart_where_nothing_is_graded(app):
    pin(app, "1.2.2").brief("new", brief(STAGE_SETS[1], 2, PAGES, agent="cursor"))

    assert (parsed(app)["prd"], parsed(app)["agent"]) == ([FIRST, SECOND], "cursor")
    assert f"#   contract: {OLD_CHECKLIST}" in app.read()


@pytest.mark.parametrize(
    ("text", "fenced"),
    [
        ("One.\n\n- a\n  - b\n\n1. c\n\n### Units\n\n```sh\n# no heading\n```\n\n| a |\n|---|\n| b |", False),
        ("```ts\nnever closed", True),
        ("<!-- never closed", False),
        ("## User journeys\n\n1. **Mine**", True),
        ("# Out of scope", True),
    ],
)
def test_markdown_is_kept_as_typed_and_cannot_swallow_the_journeys(app, text, fenced):
    assert app.brief("new", with_fields(goal=text, context=text)).status == 0

    assert app.read(PRD).count(f"{text}\n") == 2
    assert ("```markdown" in app.read(PRD)) == fenced
    assert [row.assertions for row in app.plan().coverage] == [["E1"], ["E2"]]


@pytest.mark.parametrize(
    "text",
    [
        "1\u202f000\xa0HBAR\xa0",
        "می\u200cبیند",
        "👩\u200d💻 🏴\U000e0067\U000e007f",
        "\u2067שלום\u2069\u200f",
        "ก\u200bข",
    ],
)
def test_text_goes_into_every_kind_of_file_as_typed(app, text):
    data = with_fields(goal=f"a {text}", given=[f"b {text}"], contains={"README.md": [text]})
    data["description"] = f"c {text}"
    data["increments"][0]["journeys"][0]["assertions"][0]["statement"] = f"d {text}"
    app.brief("new", json.dumps(data, ensure_ascii=False))

    assert all(f"{mark} {text}\n" in app.read(PRD) for mark in "ab")
    assert f"d {text}" in app.read(CHECKLIST) and text in app.read(STATIC)
    assert parsed(app)["description"] == f"c {text}" and text[:3] in app.read()


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"keep": ["/nowhere"]}, "no page `/nowhere`"),
        ({"keep": ["/blockexplorer/address/[address]"]}, "cannot open a pattern"),
        ({"contains": {"../out.ts": ["x"]}}, "inside the project"),
        ({"contains": {".env": ["x"]}}, "[contradictory-gates]"),
        ({"contains": {"README.md": ["a\nb"]}}, "line break"),
        ({"contains": {"README.md": "word"}}, "list"),
        ({"context": "Fine.\n\nE1 must pass."}, "[blind-leak]"),
    ],
)
def test_a_bad_new_field_is_refused(app, fields, words):
    ran = app.brief("new", with_fields(**fields))
    assert (ran.status, words in ran.err, (app.root / ".harness").exists()) == (2, True, False)


def test_time_limits_fit_the_real_app_and_grow_with_what_runs_measured(app, monkeypatch):
    def limits():
        smoke = parsed(app, SMOKE)
        commands = [command.get("timeoutMs") for command in app.json(COMMANDS)["commands"]]
        return [it and it // 60_000 for it in (*commands, smoke["server"]["timeoutMs"], smoke["defaults"]["timeoutMs"])]

    app.brief("new", with_fields())
    assert limits() == [30, None, 22, None, 9, 2]

    slow = Durations(commands={"yarn install": 1500, "yarn next:lint": 180}, stopped=set(), server=0, routes={"/": 60})
    monkeypatch.setattr("harness_spec.cli.edit.durations", lambda _: slow)
    app.brief("new", with_fields(), "--force")
    assert limits() == [50, 15, 22, None, 9, 5]


@pytest.mark.parametrize(
    ("script", "network", "gated"),
    [
        ("HEDERA_FORKING=true hardhat test", "", False),
        ("hardhat test", "hardhat: { forking: { url } },", False),
        ("hardhat test", "hardhat: { forking: { url, enabled: process.env.FORK === '1' } },", True),
    ],
)
def test_tests_that_fork_a_live_network_are_no_gate(app, script, network, gated):
    manifest, config = "packages/hardhat/package.json", "packages/hardhat/hardhat.config.ts"
    app.write({manifest: app.read(manifest).replace("hardhat test --network hardhat", script)})
    app.write({config: app.read(config).replace("networks: {", "networks: {" + network)})
    ran = app.brief("new", brief(contracts="hardhat"))

    assert ("hardhat:test" in app.read(COMMANDS), "fork a live network" in ran.out) == (gated, not gated)


def test_funding_covers_every_attempt_and_a_chosen_amount_stands(app):
    app.brief("new", full_brief(1))
    assert parsed(app)["chainValidation"]["fundingHbar"] == 2 * (5 + 2 + 3)

    app.brief("add-increment", increment("Leaderboard", "leaders", True, PAGES))
    assert parsed(app)["chainValidation"]["fundingHbar"] == 2 * (5 + 2 + 3) + 2 * (5 + 2 + 3 + 2)

    ran = app.brief("new", {**full_brief(1), "chain": {"funding_hbar": 12}}, "--force")
    assert parsed(app)["chainValidation"]["fundingHbar"] == 12
    assert "set chainValidation.fundingHbar 20" in ran.out


def test_a_deploy_has_no_tag_that_the_first_increment_could_not_meet(app):
    data = brief(ALL, 2, PAGES, contracts="hardhat")
    data["increments"][1]["files"].append("packages/hardhat/contracts/Board.sol")

    assert "pays for every deploy script" in app.brief("new", data).out
    assert "--reset\n" in app.read()


def test_the_prd_says_how_to_name_a_new_contract_and_asks_for_a_missing_burner_wallet(app):
    app.write({"packages/nextjs/contracts/deployedContracts.ts": ""})
    ran = app.brief("new", brief(ALL, 1, PAGES, contracts="hardhat"))

    assert "write its entry there yourself" in app.read(PRD) and "has no burner wallet" in app.read(PRD)
    assert "needs a burner wallet" in ran.out


def test_the_hand_off_gives_addresses_variables_and_hooks_but_no_value(app):
    source = "const { API_URL, NODE_ENV } = process.env; process.env.SET = 1; f(process.env['MY_KEY'])"
    app.write(
        {"packages/nextjs/.env": "MY_KEY=hunter2hunter2", "packages/nextjs/a.ts": source, ".husky/pre-commit": ""}
    )
    given = ["Topic 0.0.7 and the token 0.0.8.", "See 0.0.9.", "Paid in 0.0.5@1700000000.123456789."]
    said = app.brief("new", with_fields(given=given)).out
    short = run("inspect", "--short", app.root).out

    api = "https://testnet.mirrornode.hedera.com/api/v1"
    assert f"confirm 0.0.7 at {api}/topics/0.0.7\n" in said and f"confirm 0.0.8 at {api}/tokens/0.0.8\n" in said
    assert f"{api}/accounts/0.0.9 or " in said and f"{api}/transactions/0.0.5-1700000000-123456789" in said
    assert "export these variables if it sets them: `API_URL`, `MY_KEY`" in said and "HUSKY=0" in said
    assert json.loads(short)["variables"] == {"packages/nextjs": ["API_URL", "MY_KEY"]}
    assert "hunter2" not in said + short + run("inspect", app.root).out
    assert not {"scripts", "workspaces"} & set(json.loads(short))


def test_inspect_gives_the_lessons_and_hides_a_secret_in_a_script(app, monkeypatch):
    monkeypatch.setattr("harness_spec.diagnose.lessons.lessons", lambda _: ["The install takes 14 minutes."])
    app.write({"package.json": json.dumps({"scripts": {"dev": "API_TOKEN=hunter2hunter2 next dev"}})})

    for flags in ((), ("--short",)):
        said = run("inspect", app.root, *flags).out
        assert (json.loads(said)["lessons"], "hunter2" in said) == (["The install takes 14 minutes."], False)


def test_with_assert_alone_the_new_page_is_a_gate(app):
    app.brief("new", with_fields(STAGE_SETS[0], files=[]))
    assert app.json(STATIC)["fileAssertions"]["required"][1:] == [
        f"{PAGES}/tips/page.tsx",
        f"{PAGES}/tips/[id]/page.tsx",
    ]


def test_an_app_inside_a_workspace_gets_that_workspaces_manager(empty):
    apps.plain(empty.root / "apps/web")
    top = {"package.json": '{"packageManager": "pnpm@9.0.0"}', "pnpm-workspace.yaml": "packages: [apps/*]"}
    web = type(empty)(empty.write({**top, "apps/web/package-lock.json": None}).root / "apps/web")
    web.brief("new", brief())

    assert [command["command"] for command in web.json(COMMANDS)["commands"]][:2] == ["pnpm install", "pnpm run lint"]
    assert web.check().problems == []


def test_a_templates_old_recipe_is_named_and_kept_when_it_is_replaced(app):
    old = "name: demo\nprd: docs/demo.md\ngenerator: {command: agent}\nlogging: {jsonl: a, notes: b}\n"
    pin(app, "1.1.1").write({SPEC: old, "docs/demo.md": "Demo."})
    assert "came with the template" in app.brief("new", with_fields()).err

    said = app.brief("new", with_fields(), "--force").out
    assert app.read(said.split(f"kept a copy of {SPEC} as ")[1].split()[0]) == old
    assert (app.read("docs/demo.md"), parsed(app)["schemaVersion"]) == ("Demo.", 3)
    assert "hedera-harness@2.0.0-rc.4" in said
