"""Generate all files of a brief in memory. The result depends only on the brief and on what the merge data holds."""

from __future__ import annotations

from copy import deepcopy

from ...checker.build_context import RecipeLocation, build_context
from ...parsing.files import Files
from ...recipe.routes import parse_route
from ...releases.known_releases import SUCCESSOR_FILE, Release
from ...rule_api.context import CheckContext
from ..generate import hand_off
from ..generate.assert_gates import with_page_files
from ..generate.checklists import POSITION, AssertionNumbers
from ..generate.recipe_files import Data, pages_of
from ..generate.successor.new import render_for_successor
from ..generate.time_limits import MeasuredSeconds
from ..write.change import Change
from ..write.generated_file import GeneratedFile
from .merge_data import MergeData, stored_form
from .pairing import BriefVersion, assertion_places, at, texts_in
from .render_recipe import render_recipe
from .values import misspelt_names


def blank_context(location: RecipeLocation, facts: Data | None) -> CheckContext:
    """Return the project as if it had no recipe yet."""
    hidden = {} if location.spec == SUCCESSOR_FILE else {location.spec: None}
    return build_context(location, files=Files(location.project, hidden, facts))


def _remember_what_exists(context: CheckContext, increments: list[Data]) -> None:
    """Ask now about each page and file that the feature will build. Another stage may ask after it was built."""
    for increment in increments:
        journeys = increment["journeys"]
        routes = [journey["route"] for journey in journeys]
        for route in (*routes, *pages_of(journeys), *(increment.get("keep") or ())):
            context.app_has(parse_route(route))
        for path in with_page_files(context, increment, journeys)["files"]:
            context.kind(path)


class Renderer:
    """Generates files in `draft`, a change that is never written. Its `done` and `left` are for the user."""

    def __init__(self, location: RecipeLocation, release: Release, measured: MeasuredSeconds, facts: Data) -> None:
        self._release, self._measured = release, measured
        self._facts = dict(facts)
        self.draft = Change(location, self._facts)

    def render(self, brief: BriefVersion, numbers: AssertionNumbers) -> tuple[list[GeneratedFile], MergeData]:
        """Return the generated files, and the merge data that goes with them."""
        draft, data = self.draft, deepcopy(brief.filled)
        context = blank_context(draft.location, self._facts)
        for position, place in enumerate(assertion_places(data)):
            at(data, place)[POSITION] = position
        if self._release.has_recipes:
            _remember_what_exists(context, data["increments"])
            files = render_recipe(draft, context, data, self._release, self._measured, numbers)
        else:
            files = render_for_successor(draft, context.project, data)
        hand_off.ask_to_confirm_ids(draft, data["increments"])
        for name, meant in misspelt_names(texts_in(brief.written), data.get("values") or ()).items():
            draft.left.append(f"`${{{name}}}` is not in `values`, so it was written as it is; did you mean `{meant}`?")
        return files, MergeData(
            release=self._release,
            brief=brief.written,
            filled_brief=brief.filled,
            files=[stored_form(file) for file in files],
            ids=numbers.known,
            last_id=numbers.last,
            increments_merged=len(data["increments"]) < len(brief.filled["increments"]),
            facts=self._facts,
            measured=dict(self._measured),
            notices=[*draft.done, *draft.left],
        )
