"""An ignore of a rule that does not exist never fails the check, so removing a rule breaks no recipe."""

import pytest

from harness_spec.recipe.side_file_keys import IGNORES_FILE
from harness_spec.rule_api.sample_builders import spec


@pytest.mark.parametrize(
    "sample",
    [
        spec("maxAttempts: 5 # check-spec: ignore[no-such-rule] it was a false alarm"),
        spec("maxAttempts: 5 # check-spec: ignore[no-such-rule]"),
        {IGNORES_FILE: "ignore:\n  - {rule: no-such-rule, reason: it was a false alarm, path: .harness/prd.md}"},
        {IGNORES_FILE: "ignore:\n  - rule: no-such-rule"},
        {IGNORES_FILE: "ignore:\n  - {rule: no-such-rule, why: ours, line: first}"},
    ],
)
def test_an_ignore_of_an_unknown_rule_is_one_note(empty, sample):
    (finding,) = empty.lay(sample).findings()

    assert finding.severity == "note"
    assert "there is no rule `no-such-rule`" in finding.message


@pytest.mark.parametrize("text", ["ignore:\n  - rule: placeholder", "ignore:\n  - reason: ours", "ignore: 5"])
def test_any_other_malformed_ignore_is_a_warning(empty, text):
    assert empty.lay({IGNORES_FILE: text}).reported() == "warning ignore-malformed"
