import ast
from pathlib import Path

import harness_spec

PACKAGE = Path(harness_spec.__file__).parent
MAY_IMPORT = {"parsing": set(), "releases": set(), "process": set()}
MAY_IMPORT["recipe"] = MAY_IMPORT["project"] = {"parsing", "releases", "process"}
MAY_IMPORT["rule_api"] = {"parsing", "releases", "process", "recipe", "project"}
MAY_IMPORT["rules"] = {*MAY_IMPORT["rule_api"], "rule_api"}
MAY_IMPORT["checker"] = {*MAY_IMPORT["rules"], "rules"}
MAY_IMPORT["report"] = MAY_IMPORT["edit"] = {*MAY_IMPORT["checker"], "checker"}
MAY_IMPORT["prove"] = MAY_IMPORT["diagnose"] = {*MAY_IMPORT["report"], "report", "edit"}
MAY_IMPORT["cli"] = set(MAY_IMPORT)


def imports(path):
    """Dotted names, with our own made absolute and given without the package's name."""
    folder = path.relative_to(PACKAGE).parts[:-1]
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            start = folder[: len(folder) + 1 - node.level] if node.level else ()
            yield from (".".join(filter(None, [*start, node.module, alias.name])) for alias in node.names)


def imported_by(layer):
    return {name.partition(".")[0] for path in (PACKAGE / layer).rglob("*.py") for name in imports(path)}


def test_imports_point_one_way():
    assert {path.parent.name for path in PACKAGE.glob("*/__init__.py")} <= set(MAY_IMPORT)
    for layer, allowed in MAY_IMPORT.items():
        assert imported_by(layer) & {*MAY_IMPORT, "harness_spec"} <= {layer, *allowed}, layer


def test_each_library_stays_in_its_layer():
    users = {
        name: [layer for layer in MAY_IMPORT if name in imported_by(layer)]
        for name in ("yaml", "markdown_it", "ruamel", "subprocess")
    }
    assert users == {
        "yaml": ["parsing"],
        "markdown_it": ["parsing"],
        "ruamel": ["edit"],
        "subprocess": ["process"],
    }


def test_rules_cannot_open_a_file_themselves():
    assert not imported_by("rules") & {"os", "pathlib", "io", "shutil"}
