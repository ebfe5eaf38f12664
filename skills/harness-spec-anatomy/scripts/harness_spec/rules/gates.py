"""File and text gates that check nothing, or that no attempt can pass."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from ..documents.quoting import code, listed
from ..project.scripts import created_by_install
from ..recipe.gates import Gate, accepted_values
from .registry import ERROR, NOTE, WARNING, Hit, Hits, Skip, rule
from .samples import JOURNEY, TWO_PRDS, json_gate, package, prd, required, spec, static
from .subject import Subject

ALWAYS_ASKED_FOR = ("template.json", "README.md", "AGENTS.md", "GENERATION_NOTES.md")  # by the generator's prompt
_SKELETON_APP = "packages/nextjs/package.json"


def is_glob(path: str) -> bool:
    """Brackets are not counted: they are ordinary in Next.js."""
    return bool(re.search(r"[*?]|\{[^/]*,[^/]*\}|^~/|^\$\{?[A-Z_]+\}?/", path[:1000]))


def _is_impossible(path: str) -> bool:
    return bool(re.search(r"[\x00-\x1f]", path))


def _once(gates: Iterable[Gate]) -> list[Gate]:
    """One for each path, and a written one before a default."""
    first: dict[str, Gate] = {}
    for gate in sorted(gates, key=lambda gate: gate.origin == "default"):
        first.setdefault(gate.path, gate)
    return list(first.values())


def _forbidden(subject: Subject) -> list[Gate]:
    return _once(gate for gate in subject.recipe.gates if gate.kind == "forbidden")


def _needed(subject: Subject) -> list[Gate]:
    gates = (gate for gate in subject.recipe.gates if gate.kind in ("required", "text"))
    return _once(gate for gate in gates if not is_glob(gate.path) and not _is_impossible(gate.path))


def _ancestry(path: str) -> list[str]:
    steps = path.split("/")[:50]
    return ["/".join(steps[:length]) for length in range(1, len(steps) + 1)]


def _is_skeleton(subject: Subject) -> bool:
    return bool(subject.recipe.static.root["name"].value == "my-feature-static")


def _to_deliver(subject: Subject) -> Iterator[Gate | Skip]:
    """Needed files that are not there yet, and that no other rule speaks of."""
    spoken_of = {part.reference.path for part in subject.recipe.parts} | {*ALWAYS_ASKED_FOR}
    spoken_of |= {_SKELETON_APP} if _is_skeleton(subject) else set()
    forbidden = {gate.path for gate in _forbidden(subject)}
    for gate in _needed(subject):
        if unknown := subject.project.unknown(gate.path):
            yield Skip(unknown)
        elif (
            subject.project.lacks(gate.path)
            and gate.path not in spoken_of
            and forbidden.isdisjoint(_ancestry(gate.path))
        ):
            yield gate


@rule(
    "glob-in-path",
    WARNING,
    "static?",
    bad=spec('forbiddenFiles: [.env, "*.pem"]'),
    good=spec("forbiddenFiles: [.env, dev.pem]"),
)
def glob_in_path(subject: Subject) -> Hits:
    """A path holds a glob, `~` or a variable.

    The harness takes every path literally. A forbidden one then never matches, and a required one can never exist,
    which is an error. Brackets are fine: `app/[id]/page.tsx` is a real path.
    """
    workspaces = subject.settings.written("constraints.workspaces").strings
    written = [(gate.node, gate.kind) for gate in subject.recipe.gates if gate.origin != "default"]
    for node, kind in [*written, *((workspace, "forbidden") for workspace in workspaces)]:
        if is_glob(node.string):
            fails = kind in ("required", "text")
            message = (
                f"{code(node.string)} is taken literally, so {'no attempt can pass' if fails else 'it never matches'}"
            )
            yield Hit(node, message, "list each path in full", ERROR if fails else WARNING)


@rule("impossible-path", ERROR, "static?", bad=required(r"docs\new.md"), good=required("README.md"))
def impossible_path(subject: Subject) -> Hits:
    r"""A gate's path holds a NUL, a line break or another control character.

    No file has that name, so the gate never matches or never passes. A Windows path in JSON does this: the `\n` of
    `docs\new.md` is a line break.
    """
    for gate in subject.recipe.gates:
        if gate.origin != "default" and _is_impossible(gate.path):
            message = f"{code(gate.path)} holds a control character, so it names no file"
            yield Hit(gate.node, message, "remove it, and write the path with `/`")


@rule("contradictory-gates", ERROR, "static?", bad=required(".env"), good=required("README.md"))
def contradictory_gates(subject: Subject) -> Hits:
    """Two gates cannot both hold.

    A path is required and forbidden, lies inside a forbidden folder, or one JSON value must equal two things.
    """
    forbidden = {gate.path: gate for gate in _forbidden(subject)}
    for gate in _needed(subject):
        if ban := next((forbidden[path] for path in _ancestry(gate.path) if path in forbidden), None):
            where = "by default" if ban.origin == "default" else f"at {ban.node.place.path}:{ban.node.place.line}"
            message = f"{code(gate.path)} must exist, but {code(ban.path)} is forbidden {where}, so no attempt can pass"
            yield Hit(gate.node, message, "remove one of the two")
    first: dict[tuple[str, str], Gate] = {}
    for gate in subject.recipe.gates:
        if gate.kind == "json":
            other = first.setdefault((gate.path, gate.entry["path"].string), gate)
            if other is not gate and not accepted_values(other) & accepted_values(gate):
                message = f"line {other.entry.place.line} wants another value at this path, so no attempt can pass"
                yield Hit(gate.entry["path"], message, "remove one of the two")


_NEXT = {".harness/next.md": "Add `docs/tips.md`."}


@rule(
    "gate-needs-later-increment",
    ERROR,
    "PRD static?",
    bad=spec(TWO_PRDS) | _NEXT | required("docs/tips.md"),
    good=spec(TWO_PRDS) | _NEXT | required("README.md"),
)
def gate_needs_later_increment(subject: Subject) -> Hits:
    """A gate needs a file, script or route that only a later PRD asks for.

    Both validators, `requiredFiles` and the smoke routes apply in full from the first increment on, and a failing
    increment ends the run.
    """
    if len(subject.recipe.increments) < 2:
        return
    wanted = []
    for gate in _to_deliver(subject):
        if isinstance(gate, Skip):
            yield gate
        else:
            wanted.append((gate.node, gate.path, subject.first_with_file(gate.path)))
    for command, resolution in subject.commands:
        missing = [each.name for each in resolution.missing if command.role != "baseline"]
        wanted += [(command.node, name, subject.first_with_script(name)) for name in missing]
    for node, route in subject.recipe.smoke_visits:
        if not route.is_pattern and (increment := subject.first_with_route(route)) > 1 and not subject.app_has(route):
            if unknown := subject.project.unknown("app"):
                yield Skip(unknown)
            else:
                wanted.append((node, route.text, increment))
    for node, name, increment in wanted:
        if increment > 1:
            message = f"{code(name)} first comes with increment {increment}, but this gate applies to increment 1 too"
            yield Hit(node, message, "remove it here, and assert it in that increment's checklist")


@rule("forbidden-file-exists", ERROR, "static?", bad={".env": "A=1"}, good={".env.example": "A="})
def forbidden_file_exists(subject: Subject) -> Hits:
    """A forbidden file is in the project now.

    Being git-ignored does not help: the clean-tree check accepts it and ASSERT does not, so every attempt fails or the
    generator deletes your file. It is named and never read. A path that the PRD asks to remove is not reported.
    """
    created = created_by_install(subject.project)
    for gate in _forbidden(subject):
        if unknown := subject.project.unknown(gate.path):
            yield Skip(unknown)
        elif subject.project.files.kind(gate.path) and gate.path not in created:
            removed = any(each.asks_to_remove(gate.path) for each in subject.recipe.prds[:1])
            if not removed or ".env" in gate.path:
                default = " by default" if gate.origin == "default" else ""
                message = f"{code(gate.path)} exists and is forbidden{default}, so every attempt fails or deletes it"
                yield Hit(gate.node, message, "move it out of the project for the run, or stop forbidding it")


@rule(
    "forbidden-file-created",
    ERROR,
    "package static?",
    bad=package('"scripts": {"postinstall": "shx cp -n .env.example .env"}'),
    good=package('"scripts": {"postinstall": "husky"}'),
)
def forbidden_file_created(subject: Subject) -> Hits:
    """An install script creates a forbidden file.

    The baseline's install puts it back however often it is removed. Scaffold HBAR's Foundry workspace does this with
    its `.env`.
    """
    created = created_by_install(subject.project)
    for gate in _forbidden(subject):
        if gate.path in created:
            remedy = "stop forbidding it"
            if gate.origin == "default":
                own = "write `forbiddenFiles` and `secretScan.failOnFiles` without it"
                remedy = "take that folder out of `constraints.workspaces`" if "/" in gate.path else own
            manifest = created[gate.path].manifest.path
            message = (
                f"{code(gate.path)} is forbidden, but a postinstall in {manifest} creates it, so every attempt fails"
            )
            yield Hit(gate.node, message, remedy)
        elif "/" in gate.path and (unknown := subject.project.unknown(gate.path)):
            yield Skip(unknown)


_BOTH = static('"fileAssertions": {"forbidden": [".env", "dev.pem"]}')


@rule(
    "forbidden-lists-differ",
    WARNING,
    "static",
    bad=spec("forbiddenFiles: [.env, old.pem]") | _BOTH,
    good=spec("forbiddenFiles: [dev.pem, .env]") | _BOTH,
)
def forbidden_lists_differ(subject: Subject) -> Hits:
    """`forbiddenFiles` and the static validator's `fileAssertions.forbidden` are both written, and differ.

    The harness enforces both, so a path taken off one list is still forbidden by the other.
    """
    gates = [gate for gate in subject.recipe.gates if not is_glob(gate.path)]
    ours, theirs = (
        {g.path for g in gates if g.origin == key} for key in ("forbiddenFiles", "fileAssertions.forbidden")
    )
    if subject.settings.written("forbiddenFiles") and theirs and ours != theirs:
        sides = (("here", ours - theirs), (f"in {subject.recipe.static.path}", theirs - ours))
        difference = " and ".join(f"{listed(sorted(paths))} only {where}" for where, paths in sides if paths)
        yield Hit(
            subject.recipe.at("forbiddenFiles"),
            f"the forbidden lists differ: {difference}",
            "make them equal, or keep one",
        )


@rule(
    "text-target-is-folder",
    ERROR,
    "static",
    bad=static('"textAssertions": [{"file": "app", "contains": ["Tips"]}]'),
    good=static('"textAssertions": [{"file": "README.md", "contains": ["Tips"]}]'),
)
def text_target_is_folder(subject: Subject) -> Hits:
    """A text assertion names a folder.

    Reading it crashes the run after the first paid generation.
    """
    for gate in subject.recipe.gates:
        if gate.kind == "text" and subject.project.files.kind(gate.path) in ("folder", "special"):
            yield Hit(gate.node, f"{code(gate.path)} is not a file, so reading it crashes the run", "name one file")


@rule("template-json-required", WARNING, "static?", bad=required("template.json"), good=required("README.md"))
def template_json_required(subject: Subject) -> Hits:
    """`template.json` is required, and the project has none.

    The scaffolder deletes that file, so the gate holds in a template's own repository and fails in every app made
    from it.
    """
    for gate in _needed(subject):
        if gate.path == "template.json" and not subject.project.files.kind(gate.path):
            message = "`template.json` is required, but the scaffolder deletes it, so a scaffolded app fails this gate"
            yield Hit(gate.node, message, "remove the gate")


_SKELETON = '"name": "my-feature-static", "fileAssertions": {"required": ["%s"]}'


@rule(
    "gate-does-not-fit",
    ERROR,
    "static package",
    bad=static(_SKELETON % _SKELETON_APP),
    good=json_gate("package.json", "packageManager", '"yarn@3.2.3"'),
)
def gate_does_not_fit(subject: Subject) -> Hits:
    """A gate describes another project than this one.

    `init` writes a static validator for a Yarn 3.2.3 monorepo, whatever it finds. Elsewhere the generator can pass it
    only by changing your package manager or layout.
    """
    project, declared = subject.project, subject.project.root.manifest.root["packageManager"]
    for gate in subject.recipe.gates:
        expected = gate.entry["equals"].string
        if (gate.kind, gate.path, gate.entry["path"].value) == ("json", "package.json", "packageManager"):
            asked = any(expected in each.text for each in subject.recipe.prds)
            differs_from_recipe = (
                declared and subject.settings.written("constraints.packageManager").value == declared.value
            )
            if expected != declared.string and not asked and not differs_from_recipe:
                found = code(declared.string) if declared else "none"
                message = f"`packageManager` must equal {code(expected)}, but the project has {found}"
                yield Hit(gate.entry["equals"], message, "write the project's own value, or remove the gate")
        elif (
            _is_skeleton(subject)
            and gate.kind == "required"
            and gate.path == _SKELETON_APP
            and project.lacks(gate.path)
        ):
            yield Hit(
                gate.node,
                f"`init` requires {code(gate.path)}, but this project has no such workspace",
                "remove the gate",
            )


def _is_hidden(subject: Subject, gate: Gate, needle: str) -> bool:
    """Whether a needle is neither in its file nor in any PRD."""
    asked = any(needle in each.markdown.text.content for each in subject.recipe.prds)
    return not asked and needle not in subject.project.files.content(gate.path)


@rule(
    "only-validator-knows",
    NOTE,
    "static PRD",
    bad=required("docs/tips.md"),
    good=required("docs/tips.md") | prd(f"Write `docs/tips.md`.\n\n{JOURNEY}"),
)
def only_validator_knows(subject: Subject) -> Hits:
    """A file or needle is demanded that only the static validator mentions.

    The generator's first prompt holds the PRD and `requiredFiles`, not the validators, so it will learn of this by
    failing a paid attempt.
    """
    told = {gate.path for gate in subject.recipe.gates if gate.origin == "requiredFiles"}
    for gate in _to_deliver(subject):
        if isinstance(gate, Skip):
            yield gate
        elif gate.path not in told and not subject.first_with_file(gate.path):
            message = f"{code(gate.path)} does not exist and no PRD names it, so the generator cannot know of it"
            yield Hit(gate.node, message, "name it under Deliverables")
    files = subject.project.files
    for gate in subject.recipe.gates:
        if gate.kind == "text" and files.kind(gate.path) in ("file", "") and not subject.project.unknown(gate.path):
            readable = not gate.path.rpartition("/")[2].startswith(".env") or gate.path.endswith(".example")
            hidden = [n for n in gate.needles[:200] if readable and _is_hidden(subject, gate, n.string or n.source)]
            if hidden:
                needles = listed(needle.value for needle in hidden)
                message = f"no PRD mentions {needles}, so the generator cannot know that {code(gate.path)} needs it"
                yield Hit(hidden[0], message, "quote it in the PRD, or drop the needle")
