"""Seeded series of changes to a brief, each followed by `update`."""

import json
import re
from itertools import count
from random import Random

import pytest

from briefs import STAGE_SETS
from ticket_sale import BRIEF, Sale

pytestmark = pytest.mark.slow
WORDS = ["ticket", "seat", "refund", "${price}", "*fee*", "予約", "$&", "row: 7", '"gate"', "venue", "mirror node"]
BRIEF_PATHS = {"2.0.0-rc.4": BRIEF, "1.2.2": BRIEF, "3.0.0": "specs/tickets.brief.yaml"}
CASES = [(version, seed) for version, seeds in zip(BRIEF_PATHS, (6, 2, 2)) for seed in range(seeds)]


class Author:
    """Writes a random brief, and keeps changing it."""

    def __init__(self, seed):
        self.random, self.serial = Random(seed), count(1)
        self.brief = {"name": "tickets", "description": "For ${price}.", "values": {"price": "5 HBAR"}}
        self.brief.update(stages=["evaluate"], increments=[self.increment() for _ in range(self.random.randint(1, 3))])

    def text(self):
        return f"Case {next(self.serial)} has {' and '.join(self.random.sample(WORDS, 3))}."

    def assertion(self):
        return {"statement": self.text(), "verify": self.text(), "severity": self.random.choice(["critical", "major"])}

    def journey(self):
        number = next(self.serial)
        assertions = [self.assertion(), self.assertion()]
        return {"title": f"Trip {number}", "route": f"/p{number}", "outcome": self.text(), "assertions": assertions}

    def increment(self):
        title = f"Step {next(self.serial)}"
        return {"title": title, "goal": self.text(), "non_goals": [self.text()], "journeys": [self.journey()]}

    def change_list(self, items, make):
        action = self.random.choice(["add", "remove", "shuffle"])
        if action == "shuffle":
            self.random.shuffle(items)
        elif action == "remove" and len(items) > 1:
            items.pop(self.random.randrange(len(items)))
        else:
            items.insert(self.random.randint(0, len(items)), make())

    def change(self):
        brief, pick = self.brief, self.random.choice
        increment = pick(brief["increments"])
        journey = pick(increment["journeys"])
        changes = [
            lambda: brief["values"].update(price=f"{next(self.serial)} HBAR"),
            lambda: brief.update(stages=pick(STAGE_SETS[:3]), max_attempts=pick([2, 3])),
            lambda: self.change_list(brief["increments"], self.increment),
            lambda: self.change_list(increment["journeys"], self.journey),
            lambda: self.change_list(journey["assertions"], self.assertion),
            lambda: self.change_list(increment["non_goals"], self.text),
            lambda: increment.update(title=f"Step {next(self.serial)}"),
            lambda: journey.update(route=f"/p{next(self.serial)}", title=f"Trip {next(self.serial)}"),
            lambda: pick(journey["assertions"]).update(statement=self.text()),
        ]
        for change in self.random.sample(changes, 3):
            change()
        return json.dumps(brief)

    def edit_by_hand(self, sale):
        """Add a new word to a random file."""
        word = f"mine{next(self.serial)}x"
        path, text = self.random.choice(sorted(sale.generated().items()))
        if path.endswith(".json"):
            data = json.loads(text)
            self.random.choice(data.get("assertions") or data.get("commands") or [data])[word] = "noted"
            sale.write({path: json.dumps(data, indent=self.random.choice([None, 2, 4]))})
            return
        lines = text.split("\n")
        index = self.random.choice([index for index, line in enumerate(lines) if line])
        addition = f"# {word}" if path.endswith(".yaml") else word
        lines[index] += self.random.choice([" ", "\n"]) + addition
        sale.write({path: "\n".join(lines)})


def without_ids(files):
    return {path: re.sub(r'"id": "[CE]\d+"', "", text) for path, text in files.items()}


@pytest.mark.parametrize(("version", "seed"), CASES)
def test_without_hand_edits_updates_give_what_new_writes(tmp_path, version, seed):
    author = Author(seed)
    sale = Sale.written(tmp_path / "app", version, json.dumps(author.brief))
    for _ in range(5):
        before = sale.ids()
        sale.write({BRIEF_PATHS[version]: author.change()}).update()
        after = sale.ids()
        assert all(after[statement] == before[statement] for statement in after.keys() & before.keys())
        assert len(set(after.values())) == len(after)

    fresh = Sale.written(tmp_path / "fresh", version, json.dumps(author.brief))
    assert without_ids(sale.generated()) == without_ids(fresh.generated())
    assert (sale.update(), sale.copies()) == ("nothing to change\n", [])


@pytest.mark.parametrize(("version", "seed"), CASES)
def test_no_hand_edit_is_lost(tmp_path, version, seed):
    author = Author(100 + seed)
    sale = Sale.written(tmp_path / "app", version, json.dumps(author.brief))
    for _ in range(5):
        for _ in range(4):
            author.edit_by_hand(sale)
        words = set(re.findall(r"mine\d+x", "".join(sale.generated().values())))
        before = sale.write({BRIEF_PATHS[version]: author.change()}).snapshot()
        ran = sale.try_update()
        if ran.status:
            assert ("both changed" in ran.err, sale.snapshot()) == (True, before), ran.err
            sale.update("--prefer", "brief")
        may_be_in_a_copy = ran.status or "removed " in ran.out
        texts = [*sale.generated().values(), *(sale.copies() if may_be_in_a_copy else ())]
        assert words <= set(re.findall(r"mine\d+x", "".join(texts)))
