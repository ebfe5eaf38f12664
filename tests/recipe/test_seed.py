"""`seed.repo` moves the run into a clone only on a harness that clones. A newer harness ignores it."""

from harness_spec.recipe.spec_keys import COMMANDS
from harness_spec.rule_api.sample_builders import spec

SEED = "seed:\n  repo: https://example.invalid/app.git\n  ref: main\n"
MISSING_SCRIPT = {COMMANDS: '{"commands": [{"name": "build", "command": "yarn compile"}]}'}


def test_this_project_is_still_checked_when_the_harness_ignores_seed(empty):
    without_seed = empty.lay(MISSING_SCRIPT).check()
    with_seed = empty.lay(MISSING_SCRIPT | spec(SEED)).check()

    assert sorted(empty.rules()) == ["missing-script", "seed-ignored"]
    assert with_seed.skipped == without_seed.skipped
