"""Commands and gates in an app of Scaffold HBAR's shape."""

import json
import shutil

import apps
from briefs import STAGE_SETS, brief
from harness_spec.recipe.spec_keys import COMMANDS, PRD


def scaffold_with_recipe(empty, manager="yarn", stages=STAGE_SETS[0]):
    apps.scaffold(empty.root, manager)
    empty.brief("new", brief(stages, app="packages/nextjs/app", contracts="hardhat"))
    return empty


def with_gate(app, line):
    return app.write({COMMANDS: json.dumps({"commands": [{"name": "gate", "command": line}]})})


def test_yarn_finds_a_colon_script_in_a_workspace(empty):
    app = scaffold_with_recipe(empty).write(
        {"packages/foundry/package.json": '{"name": "f", "scripts": {"gas:report": "forge test"}}'}
    )
    assert with_gate(app, "yarn gas:report").rules() == []


def test_script_that_the_prd_asks_for_may_be_missing_except_in_the_baseline(empty):
    app = with_gate(scaffold_with_recipe(empty), "yarn tips:test")
    assert app.write({PRD: app.read(PRD) + "- A script `tips:test`\n"}).rules() == []

    app.edit("set", "baseline.commands.1.command", "yarn tips:test")
    assert app.rules() == ["missing-script"]


def test_absent_workspace_skips_the_rule(empty):
    app = with_gate(scaffold_with_recipe(empty), "yarn workspace @sh/nextjs nope")
    shutil.rmtree(app.root / "packages" / "nextjs")

    assert app.check().problems == []
    assert "missing-script" in {skip.rule for skip in app.check().skipped if skip.broken}


def test_foundrys_env_cannot_be_forbidden(empty):
    app = scaffold_with_recipe(empty)
    app.edit("set", "constraints.workspaces.1", "packages/foundry")
    assert app.rules() == ["forbidden-file-created"]


def test_deploy_through_the_root_script_reaches_the_wrapper(empty):
    app = scaffold_with_recipe(empty, stages=STAGE_SETS[-1])
    app.edit("set", "chainValidation.deploy.commands.0.command", "yarn hardhat:deploy --network hederaTestnet")
    assert app.rules() == ["deploy-through-wrapper"]
