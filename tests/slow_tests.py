"""Which folders, files and tests are slow. A single test can also carry `@pytest.mark.slow` itself.

An entry is the start of a test's id, without `tests/`.
"""

import pytest

SLOW = (
    "edit/test_changing_ones_mind.py::test_a_full_recipe_stays_clean_through_any_order_of_edits",
    "edit/test_edits_with_brief.py",
    "edit/test_new.py::test_new_then_check_is_clean_without_even_a_note",
    "diagnose/test_diagnosed_bad_input.py::test_any_",
    "diagnose/test_diagnosed_recordings.py::test_ending_trust_and_first_blame",
    "eval_suite/",
    "hosts/test_action",
    "prove/",
    "robustness/",
    "safety/test_whole_or_nothing.py",
)

# Cheap tests that stay quick although SLOW covers them, so that the quick tests touch every area.
QUICK = (
    "edit/test_edits_with_brief.py::test_rename_route_changes_the_value_and_spares_the_mirror_node",
    "edit/test_new.py::test_new_then_check_is_clean_without_even_a_note[chain-yarn-3-scaffold]",
    "diagnose/test_diagnosed_recordings.py::test_ending_trust_and_first_blame[v3/C4]",
    "eval_suite/test_eval_replies.py",
    "eval_suite/test_eval_stream.py",
    "eval_suite/test_eval_trials.py::test_grades_are_kept_and_summed_up",
    "hosts/test_action.py::test_a_sound_recipe_passes_and_its_plan_is_the_summary",
    "prove/test_reference.py::test_an_honest_build_passes_every_gate_and_the_baseline_runs_once",
    "robustness/test_bad_input.py::test_bytes_that_are_not_utf8_name_the_cause",
    "safety/test_whole_or_nothing.py::test_a_read_only_file_is_refused",
)

# Slow tests that CI also runs on the oldest Python with the oldest libraries. They depend on how a parser treats bad
# input, or on how the standard library handles files, encodings, signals and HTTP.
EVERY_PYTHON = (
    "diagnose/test_diagnosed_bad_input.py",
    "prove/test_output.py",
    "prove/test_safety.py",
    "prove/test_server.py",
    "robustness/test_bad_input.py",
    "robustness/test_mutations.py::test_json_reader",
    "robustness/test_mutations.py::test_prd_and_shell_readers",
    "robustness/test_mutations.py::test_yaml_reader",
    "robustness/test_saved_and_shown.py",
    "safety/test_whole_or_nothing.py",
)


def add_marks(item):
    """Mark a collected test as the lists above say."""
    name = item.nodeid.removeprefix("tests/")
    if name.startswith(SLOW) and not name.startswith(QUICK):
        item.add_marker(pytest.mark.slow)
    if name.startswith(EVERY_PYTHON):
        item.add_marker(pytest.mark.every_python)
