import re
import subprocess
import sys
from typing import NamedTuple as Standard

import pytest

from apps import REPO
from harness_spec import records
from harness_spec.cli.start_up import DeferredPattern
from projects import run


def test_a_deferred_pattern_serves_wherever_a_compiled_one_does():
    pattern = DeferredPattern("(a)+", flags=re.IGNORECASE)

    assert (pattern.sub("-", "bAab"), re.sub(pattern, "-", "bAab"), pattern.groups) == ("b-b", "b-b", 1)
    assert DeferredPattern(pattern).fullmatch("A")
    with pytest.raises(re.error):
        DeferredPattern("(").search("")


@pytest.mark.parametrize("example", ["sound", "broken", "schema-2"])
@pytest.mark.parametrize("words", [("check", "--no-doctor", "--format=json"), ("migrate", "--diff")])
def test_a_tuned_process_prints_what_an_untuned_one_does(example, words):
    root = REPO / "examples" / example
    launcher = [sys.executable, REPO / "skills" / "harness-spec-anatomy" / "scripts" / "run.py"]
    tuned = subprocess.run([*launcher, *words, root], capture_output=True, encoding="utf-8")

    assert (tuned.returncode, tuned.stdout) == run(*words, root)[:2]
    assert not isinstance(re.compile, type)


def test_a_record_behaves_as_the_standard_one():
    def made(base):
        body = {"__annotations__": {"x": "int", "y": "int"}, "y": 2, "__module__": __name__, "sum": property(sum)}
        return type(base)("Point", (base,), body)

    ours, standard = made(records.NamedTuple)(1), Standard("Point", [("x", int), ("y", int)])(1, 2)

    assert (ours, repr(ours), ours._replace(y=5).sum) == (standard, repr(standard), 6)
