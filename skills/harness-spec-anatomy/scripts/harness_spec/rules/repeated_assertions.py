"""The rule about assertions that later checklists repeat."""

from __future__ import annotations

from ..parsing.escaping import format_code, format_list
from ..recipe.repeated_assertions import WORDING_KEYS, assertion_copies, changed_copy
from ..rule_api.context import CheckContext
from ..rule_api.hits import NOTE, Hit, Hits
from ..rule_api.registry import Sample, rule
from ..rule_api.sample_builders import EVALUATE_ON, TWO_PRDS, assertion, checklist, spec


def _sample_repeating(first: str) -> Sample:
    own = assertion(2, journey="See totals", route="/totals")
    return {
        **checklist(assertion()),
        **spec(EVALUATE_ON.replace(".harness/eval.json", "[.harness/eval.json, .harness/next.json]") + TWO_PRDS),
        ".harness/next.md": "## Journeys\n\n1. **See totals.** On `/totals` a visitor sees the sum.\n",
        ".harness/next.json": f'{{"assertions": [{first}, {own}]}}',
    }


@rule(
    "repeated-assertion-differs",
    NOTE,
    "PRD checklist",
    bad=_sample_repeating(assertion(statement="The list shows each tip in tinybars.")),
    good=_sample_repeating(assertion()),
    guess=True,
)
def repeated_assertion_differs(context: CheckContext) -> Hits:
    """Several checklists have the same assertion, but one of them words it differently.

    If you corrected only one copy, another increment is still graded by the old text. If a later increment changes the
    behaviour on purpose, give its assertion a new id.
    """
    if len(context.recipe.checklists) < 2:
        return
    for group in assertion_copies(context.recipe):
        different = [copy for copy in group if copy.wording != group[0].wording]
        if not different:
            continue
        changed = changed_copy(group) or different[0]
        usual = next(copy for copy in group if copy.wording != changed.wording)
        node, name = changed.assertion.node, changed.assertion.id
        keys = [key for key in WORDING_KEYS if node[key].plain() != usual.assertion.node[key].plain()]
        command = format_code(f"harness-spec carry-assertion {name} --from N")
        yield Hit(
            node[keys[0]] or node,
            f"{format_code(name)} has a different {format_list(keys)} here than in {usual.assertion.node.place.path}",
            f"run {command}, where N is the number of the increment whose text is right",
        )
