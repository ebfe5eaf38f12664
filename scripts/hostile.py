"""Files that are past a limit. The tests check the answer to each, and the benchmark its time and memory."""

from __future__ import annotations

from collections.abc import Callable

from harness_spec.recipe.spec_keys import CHECKLIST, PRD, SMOKE, SPEC, STATIC


def _alias_bomb() -> str:
    return "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, 12))


HOSTILE: dict[str, tuple[str, Callable[[], str]]] = {
    "alias bomb": (SPEC, _alias_bomb),
    "merge bomb": (SMOKE, lambda: "%YAML 1.1\n---\n" + _alias_bomb().replace("[*", "{<<: [*").replace("]\n", "]}\n")),
    "self-referring alias": (SPEC, lambda: "a: &a [*a]"),
    "60,000 brackets in YAML": (SPEC, lambda: "[" * 60_000 + "]" * 60_000),
    "60,000 brackets in JSON": (STATIC, lambda: "[" * 60_000 + "]" * 60_000),
    "60,000 brackets in package.json": ("package.json", lambda: '{"a":' * 60_000),
    "60,000 nested lists in YAML": (SMOKE, lambda: "- " * 60_000 + "x"),
    "60,000 nested quotes in a PRD": (PRD, lambda: ">" * 60_000 + " x"),
    "60 MB PRD": (PRD, lambda: "A long brief.\n" * 4_500_000),
    "400,000 lines of PRD": (PRD, lambda: "- a\n" * 400_000),
    "a million JSON values": (CHECKLIST, lambda: "[" + "1," * 1_000_000 + "1]"),
    "a million YAML values": (SPEC, lambda: "a: [" + "1," * 1_000_000 + "1]"),
}
