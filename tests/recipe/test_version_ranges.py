"""Version ranges are read as npm reads them."""

import itertools
import json
import shutil
import subprocess
from pathlib import Path

import pytest

from harness_spec.releases.version_ranges import choose_release, range_excludes


@pytest.mark.parametrize(
    ("request_text", "version", "allowed"),
    [
        (">=2.0.0-rc.1 <2", "2.0.0-rc.4", False),
        (">=2.0.0-rc.1 <2.0", "2.0.0-rc.4", False),
        (">=2.0.0-rc.1 <=1", "2.0.0-rc.4", False),
        (">=2.0.0-rc.1 ^1.2.0", "2.0.0-rc.4", False),
        ("2.0.0-rc.1 - 1", "2.0.0-rc.4", False),
        ("* || ^2.0.0-rc.1", "2.0.0-rc.4", False),
        ("2.0.x-rc.1", "2.0.0-rc.4", False),
        (">=2.0.0-rc.1 <2.0.0", "2.0.0-rc.4", True),
        ("2.0.0-rc.1 - 2", "2.0.0-rc.4", True),
        ("1 || ^2.0.0-rc.1", "2.0.0-rc.4", True),
        ("<2", "1.2.2", True),
    ],
)
def test_a_range_allows_what_npm_allows(request_text, version, allowed):
    assert range_excludes(request_text, version) is not allowed


def test_a_range_that_ends_below_its_start_matches_no_release():
    assert choose_release(">=2.0.0-rc.1 <2").nothing


def test_a_range_that_is_too_long_to_read_rules_nothing_out():
    assert not range_excludes("1.0.0 || " * 30 + "2.0.0", "2.0.0")


ASK_SEMVER = """
const semver = require(process.argv[1]);
const { ranges, versions } = JSON.parse(require("fs").readFileSync(0, "utf8"));
const parsed = ranges.map((text) => new semver.Range(text, { loose: true }));
console.log(JSON.stringify(parsed.map((range) => versions.filter((version) => range.test(version)))));
"""


@pytest.mark.slow
def test_many_ranges_agree_with_the_semver_package_of_npm():
    npm = shutil.which("npm")
    semver = npm and Path(npm).resolve().parents[1] / "node_modules" / "semver"
    if not semver or not semver.is_dir():
        pytest.skip("needs the semver package inside npm")
    targets = ["*", "0", "0.0", "0.0.3", "0.2.1", "1", "1.x", "1.2", "v1.2.2", "2", "2.0", "2.0.x-rc.1", "2.0.0"]
    targets += ["2.0.0-0", "2.0.0-rc.2", "2.0.0-rc.2+build.1", "1.3.0-beta"]
    signs = ["", "=", "^", "~", "~>", ">", ">=", "<", "<=", ">= ", "^ "]
    terms = [sign + target for sign in signs for target in targets]
    others = [">=2.0.0-rc.1", "<=2.0.0-rc.4", ">1.3.0-alpha", "<2"]
    ranges = ["", *terms, *(f"{low} - {high}" for low, high in itertools.product(targets, repeat=2))]
    ranges += [term + joiner + other for term in terms for joiner in (" ", " || ") for other in others]
    versions = ["0.0.0", "0.0.3", "0.0.4", "0.2.5", "0.3.0", "1.0.0", "1.2.0", "1.2.2", "1.3.0-beta", "1.3.0"]
    versions += ["2.0.0-0", "2.0.0-rc.1", "2.0.0-rc.2", "2.0.0-rc.10", "2.0.0", "2.1.0", "3.0.0-rc.1", "3.0.0"]

    question = json.dumps({"ranges": ranges, "versions": versions})
    answer = subprocess.run(
        ["node", "-e", ASK_SEMVER, str(semver)], input=question, capture_output=True, text=True, check=True
    )

    ours = {text: [version for version in versions if not range_excludes(text, version)] for text in ranges}
    assert ours == dict(zip(ranges, json.loads(answer.stdout)))
