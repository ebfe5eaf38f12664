"""What is reported about a command, how gravely, and what `--fix` makes of it."""

import json

import pytest

import apps
from briefs import STAGE_SETS, brief
from harness_spec.recipe.spec_keys import COMMANDS, PRD, SMOKE, SPEC
from harness_spec.rule_api.sample_builders import JOURNEY, chain, package, smoke
from projects import Project, run


def gates(*lines):
    return {COMMANDS: json.dumps({"commands": [{"name": f"c{n}", "command": line} for n, line in enumerate(lines)]})}


def scaffold(empty, manager):
    apps.scaffold(empty.root, manager)
    empty.brief("new", brief(STAGE_SETS[0], app="packages/nextjs/app", contracts="hardhat"))
    return empty


def scripts(**lines):
    return package(f'"scripts": {json.dumps(lines)}')


@pytest.mark.parametrize(
    ("manager", "line", "expected"),
    [
        ("yarn", "CI=1 corepack yarn run next:build && yarn lint", ""),
        ("yarn", "yarn install --immutable; yarn why react", ""),
        ("yarn", "yarn workspace @sh/nextjs tsc --noEmit", ""),
        ("yarn", "yarn workspace @sh/hardhat hardhat compile", ""),
        ("yarn", "cd packages/nextjs && yarn build", ""),
        ("yarn", "yarn nope || true", "warning gate-cannot-fail"),
        ("yarn", "if [ -d x ]; then yarn x:test; else yarn hardhat:compile; fi", ""),
        ("yarn", 'yarn "$SCRIPT"', ""),
        ("yarn", "./scripts/check.sh", "error gate-script-missing"),
        ("yarn", "timeout 5 yarn next:dev", ""),
        ("yarn", "yarn next:dev | tee dev.log | grep -m1 Ready", ""),
        ("yarn", "timeout 20 yarn next:dev | tee dev.log", "warning gate-cannot-fail"),
        ("yarn", "yarn build", "error missing-script"),
        ("yarn", "yarn next:lint && NODE_ENV=test yarn next:biuld", "error missing-script"),
        ("yarn", "yarn next:lint; yarn next:biuld", "warning gate-cannot-fail, note missing-script"),
        ("yarn", "yarn workspace @sh/nextjs test", "error missing-script"),
        ("yarn", "yarn workspace @sh/web build", "error missing-script"),
        ("yarn", "cd web && yarn build", "error missing-script"),
        ("yarn", "mkdir web && cd web && yarn next:build", "note missing-script"),
        ("yarn", "yarn install --ignore-scripts", "error command-refused"),
        ("yarn", "yarn workspaces foreach run build", "error command-refused"),
        ("yarn", "npm run next:build", "warning wrong-package-manager"),
        ("yarn", "yarn next:start", "error gate-never-exits"),
        ("yarn", "yarn hardhat:chain", "error gate-never-exits"),
        ("yarn", "yarn next:check-types --watch", "error gate-never-exits"),
        ("yarn", "yarn next:dev 2>&1 | tee dev.log", "warning gate-cannot-fail, note gate-never-exits"),
        ("yarn", "kubectl rollout status --watch", "note gate-never-exits"),
        ("yarn", "npx vite --mode test build", ""),
        ("yarn", "yarn foundry:test --match-test tips", "note filtered-forge-test"),
        ("npm", "npm ci && npm run build -w packages/nextjs", ""),
        ("npm", 'echo ";" npm run nope', ""),
        ("npm", "npm run next:check-types --watch", ""),
        ("npm", "npm run nope # don't", "error missing-script"),
        ("npm", "npm run nope --if-present", "note command-runs-nothing"),
        ("npm", "npm run nope -w @sh/nextjs", "error missing-script"),
        ("npm", "npm next:build", "error missing-script"),
        ("npm", "npm test", "error missing-script"),
        ("npm", "npm --prefix packages run build", "error missing-manifest"),
        ("pnpm", "pnpm --filter @sh/nextjs build && pnpm -r lint", ""),
        ("pnpm", "pnpm --filter @sh/nextjs dev", "error gate-never-exits"),
        ("pnpm", "pnpm --filter @sh/nextjs test", "error command-runs-nothing"),
        ("pnpm", "pnpm --filter @sh/nextjs --filter web build", "warning command-runs-nothing"),
        ("pnpm", "yarn install", "error wrong-package-manager"),
    ],
)
def test_gate_in_a_scaffold(empty, manager, line, expected):
    assert scaffold(empty, manager).write(gates(line)).reported() == expected


@pytest.mark.parametrize(
    ("manager", "line", "fixed"),
    [
        ("npm", "CI=1 npm next:build", "CI=1 npm run next:build"),
        ("npm", "npm run build --workspace=nextjs", "npm run build --workspace=@sh/nextjs"),
        ("pnpm", "pnpm --filter packages/nextjs build", "pnpm --filter ./packages/nextjs build"),
        ("pnpm", "yarn next:build", "pnpm run next:build"),
        ("yarn", "npm install", "yarn install"),
        ("yarn", "yarn next:biuld", "yarn next:build"),
        ("yarn", "yarn next-build", "yarn next:build"),
        ("yarn", "yarn workspace packages/nextjs build", "yarn workspace @sh/nextjs build"),
    ],
)
def test_single_safe_remedy_is_applied(empty, manager, line, fixed):
    app = scaffold(empty, manager).write(gates(line))
    run("check", app.root, "--no-doctor", "--fix")

    assert app.json(COMMANDS)["commands"][0]["command"] == fixed
    assert app.rules() == []


@pytest.mark.parametrize("line", ["yarn next:test", "npm ci", "yarn next:lint & yarn next:biuld"])
def test_doubtful_remedy_is_left_to_the_author(empty, line):
    (finding,) = scaffold(empty, "yarn").write(gates(line)).findings()
    assert not finding.fixable


def test_one_cause_is_one_finding(empty):
    assert empty.lay(gates("yarn e2e", "CI=1 yarn e2e", "npm ci", "npm test")).reported() == (
        "error missing-script, error wrong-package-manager"
    )


def test_workspace_that_the_prd_asks_for_need_not_exist(empty):
    app = scaffold(empty, "pnpm").write(gates("pnpm --filter @sh/api build", "cd packages/api && pnpm build"))
    assert app.rules() == ["command-runs-nothing", "missing-script"]
    assert app.write({PRD: app.read(PRD) + "- A workspace @sh/api in packages/api\n"}).rules() == []


def test_commands_without_a_manifest_are_one_finding(empty):
    assert empty.lay({"package.json": None}).places() == [("missing-manifest", SPEC, 7, 16)]


def test_folder_that_is_a_project_of_its_own_may_use_another_manager(empty):
    files = {"tools/package.json": '{"scripts": {"test": "jest"}}'}
    assert empty.lay(files | gates("cd tools && npm ci && npm test")).reported() == ""


def test_absent_workspace_makes_the_result_partial_only_where_it_is_needed(empty):
    app = scaffold(empty, "yarn").write({"packages/foundry/package.json": None})
    assert app.write(gates("if [ -d x ]; then yarn foundry:test; fi")).check().status == "clean"
    assert app.write(gates("yarn foundry:test")).check().status == "partial"


def test_empty_folder_for_workspaces_hides_nothing(empty):
    files = package('"workspaces": ["apps/*", "libs/*"]') | {"libs/ui/package.json": '{"name": "ui"}'}
    assert empty.lay(files | gates("yarn workspace web build")).reported() == "error missing-script"


LOCK = '__metadata:\n  version: 6\n\n"kit@npm:1":\n  resolution: "kit@npm:1.0.0"\n  bin:\n    odd: cli.js\n'


@pytest.mark.parametrize(
    ("files", "line", "expected"),
    [
        ({}, "yarn kit", ""),
        ({}, "yarn odd", "note missing-script"),
        ({}, "yarn biuld", "error missing-script"),
        ({"yarn.lock": LOCK}, "yarn odd", ""),
        ({"yarn.lock": LOCK}, "yarn even", "error missing-script"),
        ({"node_modules/kit/package.json": '{"bin": {"odd": "cli.js"}}'}, "yarn odd", ""),
        ({"node_modules/kit/package.json": '{"bin": {"odd": "cli.js"}}'}, "yarn even", "error missing-script"),
    ],
)
def test_binary_is_a_guess_until_a_lockfile_or_an_install_tells(empty, files, line, expected):
    assert empty.lay(package('"dependencies": {"kit": "1"}') | files | gates(line)).reported() == expected


def test_yarn_plugin_adds_its_commands(empty):
    settings = {".yarnrc.yml": "plugins:\n  - path: .yarn/plugins/@yarnpkg/plugin-workspace-tools.cjs\n"}
    app = scaffold(empty, "yarn").write(settings | gates("yarn workspaces foreach -pt run compile"))
    assert app.reported() == ""


def test_member_of_a_monorepo_uses_its_workspaces_and_binaries(tmp_path):
    Project(tmp_path).write(
        {
            "package.json": '{"packageManager": "pnpm@10.0.0", "devDependencies": {"typescript": "5"}}',
            "pnpm-workspace.yaml": "packages: [apps/*, libs/*]",
            "libs/ui/package.json": '{"name": "ui", "scripts": {"build": "tsc"}}',
        }
    )
    app = Project(tmp_path / "apps" / "web").lay(
        gates("pnpm tsc --noEmit", "pnpm --filter ui build", "cd ../../libs/ui && pnpm build", "pnpm lint")
    )
    app.write({SPEC: app.read().replace("yarn@3.2.3", "pnpm@10.0.0").replace("yarn", "pnpm")})
    app.write({"package.json": '{"name": "web", "scripts": {"lint": "next lint"}}'})

    assert app.check().problems == []
    assert [finding.rule for finding in app.write(gates("pnpm --filter ui lint")).check().problems] == [
        "missing-script"
    ]


@pytest.mark.parametrize(
    ("server", "fixed"),
    [("yarn dev", "NO_COLOR=1 yarn dev"), ("cd . && yarn dev", "export NO_COLOR=1 && cd . && yarn dev")],
)
def test_vite_gets_its_colours_switched_off(empty, server, fixed):
    app = empty.lay(scripts(dev="vite --port 3000") | smoke("/tips", server=server))
    assert app.reported() == "error server-address-coloured"

    run("check", app.root, "--no-doctor", "--fix")
    assert fixed in app.read(SMOKE)
    assert app.reported() == ""


@pytest.mark.parametrize(
    ("gate", "expected"),
    [
        ("yarn build", ""),
        ("yarn lint", "error server-does-not-serve"),
        ("turbo run build", "note server-does-not-serve"),
    ],
)
def test_production_server_needs_a_build(empty, gate, expected):
    assert empty.lay(smoke("/tips", server="npx next start") | gates(gate)).reported() == expected


DEPLOYING = "  expose:\n    envVars: [DEPLOY_KEY]\n  deploy:\n    commands:\n      - {name: d, command: '%s'}\n"
DEPLOYS = chain(DEPLOYING % "node d.js $HARNESS_SIGNER_ACCOUNT_ID $DEPLOY_KEY")
UNSET = "warning signer-variable-unset"


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({}, ""),
        (gates('cast balance "${HARNESS_SIGNER_EVM_ADDRESS}"'), UNSET),
        (gates("yarn verify") | scripts(verify="cast send --private-key $DEPLOY_KEY"), UNSET),
        (scripts(dev="KEY=$HARNESS_SIGNER_PRIVATE_KEY next dev"), UNSET),
        (chain(DEPLOYING % "node d.js $HARNESS_SIGNER_KEY"), UNSET),
        (gates("node v.mjs") | {"v.mjs": "use(process.env.HARNESS_SIGNER_ACCOUNT_ID)"}, "note signer-variable-unset"),
        (gates("! grep -r '$HARNESS_SIGNER_PRIVATE_KEY' app", "grep -r HARNESS_SIGNER_ACCOUNT_ID scripts"), ""),
        (gates(". ./keys.sh && echo $DEPLOY_KEY"), "note signer-variable-unset"),
        ({PRD: JOURNEY + "It reads HARNESS_SIGNER_ACCOUNT_ID."}, ""),
        (chain() | {PRD: JOURNEY + "It reads HARNESS_SIGNER_ACCOUNT_ID."}, "note signer-variable-unset"),
        (gates("echo ${DEPLOY_KEY:-none}", "DEPLOY_KEY=1 sh -c 'echo $DEPLOY_KEY'"), ""),
    ],
)
def test_signers_variables_reach_deploy_commands_only(empty, files, expected):
    assert empty.lay(DEPLOYS | files).reported() == expected
