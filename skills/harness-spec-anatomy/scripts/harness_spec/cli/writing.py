"""The handlers of the commands that change files."""

from __future__ import annotations

from argparse import Namespace

from ..authoring import increments, journeys, keys, migration, renaming, rewording, stages
from ..authoring.change import Change
from ..authoring.new import new as write_recipe
from ..authoring.refusal import Refused, located
from ..authoring.successor.carry_over import carry_over
from ..authoring.time_limits import Measured
from ..diagnosing.lessons import durations
from ..documents import limits
from ..documents.files import decode, from_system
from ..documents.nodes import Document, Unusable
from ..documents.quoting import code
from ..documents.yaml_reader import read_yaml
from ..releases.table import SUCCESSOR
from ..rulebook.hits import Trait
from .changing import write

_STANDARD_INPUT = 0


def _brief(path: str) -> Document:
    """JSON is YAML too."""
    name = "brief" if path == "-" else from_system(path)
    try:
        with open(_STANDARD_INPUT if path == "-" else path, "rb", closefd=path != "-") as file:
            return read_yaml(decode(name, file.read(limits.MAX_BYTES + 1)))
    except OSError as error:
        raise Refused(f"the brief {code(name)} cannot be read ({error.strerror})") from None
    except Unusable as problem:
        raise Refused(located(problem.place, problem.message, problem.remedy)) from None


def _measured(change: Change) -> Measured:
    took = durations(change.location)
    return {**took.commands, "server": took.server, "route": max(took.routes.values(), default=0)}


def new(arguments: Namespace) -> int:
    def make(change: Change) -> None:
        write_recipe(change, _brief(arguments.brief), arguments.force, arguments.schema, _measured(change))

    return write(arguments, make, any_harness=True)


def add_increment(arguments: Namespace) -> int:
    return write(arguments, lambda change: increments.add_increment(change, _brief(arguments.brief)))


def remove_increment(arguments: Namespace) -> int:
    return write(arguments, lambda change: increments.remove_increment(change, arguments.number))


def add_journey(arguments: Namespace) -> int:
    return write(arguments, lambda change: journeys.add_journey(change, _brief(arguments.brief), arguments.increment))


def remove_journey(arguments: Namespace) -> int:
    title = from_system(arguments.title)
    return write(arguments, lambda change: journeys.remove_journey(change, title, arguments.increment))


def rename_route(arguments: Namespace) -> int:
    old, new = from_system(arguments.old), from_system(arguments.new)
    return write(arguments, lambda change: renaming.rename_route(change, old, new))


def carry_assertion(arguments: Namespace) -> int:
    name = from_system(arguments.id)
    return write(arguments, lambda change: rewording.carry_assertion(change, name, arguments.source))


def set_key(arguments: Namespace) -> int:
    return write(
        arguments,
        lambda change: keys.set_key(change, from_system(arguments.key), from_system(arguments.value)),
        any_harness=True,
    )


def unset_key(arguments: Namespace) -> int:
    return write(arguments, lambda change: keys.unset_key(change, from_system(arguments.key)), any_harness=True)


def enable(arguments: Namespace) -> int:
    return write(arguments, lambda change: stages.enable(change, arguments.stage.upper(), _measured(change)))


def disable(arguments: Namespace) -> int:
    return write(arguments, lambda change: stages.disable(change, arguments.stage.upper()))


def migrate(arguments: Namespace) -> int:
    if arguments.to == SUCCESSOR.version:
        return write(arguments, carry_over, hidden=Trait.ABOUT_PIN, any_harness=True)
    return write(arguments, migration.migrate, hidden=Trait.ABOUT_PIN)
