"""The handlers of the commands that change files."""

from __future__ import annotations

from argparse import Namespace

from ..diagnose.lessons import durations
from ..edit import (
    add_increment,
    add_journey,
    carry_assertion,
    disable,
    enable,
    remove_increment,
    remove_journey,
    rename_route,
    set_key,
    unset_key,
)
from ..edit.generate.time_limits import MeasuredSeconds
from ..edit.migrate.to_successor import migrate_to_successor
from ..edit.new import new as write_recipe
from ..edit.update.command import update
from ..edit.update.conflicts import Side
from ..edit.update.migration import migrate_with_merge_data
from ..edit.update.options import Options
from ..edit.write.change import Change
from ..edit.write.errors import EditError, located_message
from ..parsing import limits
from ..parsing.escaping import format_code
from ..parsing.files import decode, decode_system_name
from ..parsing.nodes import Document, DocumentError
from ..parsing.yaml_reader import read_yaml
from ..releases.known_releases import SUCCESSOR
from ..rule_api.hits import Trait
from .apply_change import apply_change

_STANDARD_INPUT = 0


def _read_brief(path: str) -> Document:
    """Read a brief from a file, or from standard input for `-`. The YAML reader also reads JSON."""
    name = "brief" if path == "-" else decode_system_name(path)
    try:
        with open(_STANDARD_INPUT if path == "-" else path, "rb", closefd=path != "-") as file:
            return read_yaml(decode(name, file.read(limits.MAX_BYTES + 1)))
    except OSError as error:
        raise EditError(f"the brief {format_code(name)} cannot be read ({error.strerror})") from None
    except DocumentError as problem:
        raise EditError(located_message(problem.place, problem.message, problem.remedy)) from None


def _measured_durations(change: Change) -> MeasuredSeconds:
    """Return how long the commands, the server and the slowest route took in earlier runs."""
    took = durations(change.location)
    return {**took.commands, "server": took.server, "route": max(took.routes.values(), default=0)}


def run_new(arguments: Namespace) -> int:
    def make(change: Change) -> None:
        write_recipe(
            change, _read_brief(arguments.brief), arguments.force, arguments.schema, _measured_durations(change)
        )

    return apply_change(arguments, make, any_harness=True)


def run_update(arguments: Namespace) -> int:
    def make(change: Change) -> None:
        update(change, Options(prefer=Side(arguments.prefer) if arguments.prefer else None))

    return apply_change(arguments, make, any_harness=True)


def run_add_increment(arguments: Namespace) -> int:
    return apply_change(arguments, lambda change: add_increment.add_increment(change, _read_brief(arguments.brief)))


def run_remove_increment(arguments: Namespace) -> int:
    return apply_change(arguments, lambda change: remove_increment.remove_increment(change, arguments.number))


def run_add_journey(arguments: Namespace) -> int:
    return apply_change(
        arguments, lambda change: add_journey.add_journey(change, _read_brief(arguments.brief), arguments.increment)
    )


def run_remove_journey(arguments: Namespace) -> int:
    title = decode_system_name(arguments.title)
    return apply_change(arguments, lambda change: remove_journey.remove_journey(change, title, arguments.increment))


def run_rename_route(arguments: Namespace) -> int:
    old, new = decode_system_name(arguments.old), decode_system_name(arguments.new)
    return apply_change(arguments, lambda change: rename_route.rename_route(change, old, new))


def run_carry_assertion(arguments: Namespace) -> int:
    name = decode_system_name(arguments.id)
    return apply_change(arguments, lambda change: carry_assertion.carry_assertion(change, name, arguments.source))


def run_set_key(arguments: Namespace) -> int:
    return apply_change(
        arguments,
        lambda change: set_key.set_key(change, decode_system_name(arguments.key), decode_system_name(arguments.value)),
        any_harness=True,
    )


def run_unset_key(arguments: Namespace) -> int:
    return apply_change(
        arguments, lambda change: unset_key.unset_key(change, decode_system_name(arguments.key)), any_harness=True
    )


def run_enable(arguments: Namespace) -> int:
    return apply_change(
        arguments, lambda change: enable.enable(change, arguments.stage.upper(), _measured_durations(change))
    )


def run_disable(arguments: Namespace) -> int:
    return apply_change(arguments, lambda change: disable.disable(change, arguments.stage.upper()))


def run_migrate(arguments: Namespace) -> int:
    if arguments.to == SUCCESSOR.version:
        return apply_change(arguments, migrate_to_successor, hidden=Trait.ABOUT_PIN, any_harness=True)
    return apply_change(arguments, migrate_with_merge_data, hidden=Trait.ABOUT_PIN)
