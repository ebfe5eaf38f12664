"""A three-increment ticket sale, for the tests of `update`."""

import json

import apps
from briefs import pin
from projects import Project, run

BRIEF, LOCK = ".harness/brief.yaml", ".harness/brief.lock"
PRD, CHECKLIST = ".harness/prds/01-see-the-event.md", ".harness/evals/01-see-the-event.json"
TEXT = """\
# Agreed with the venue.
name: tickets
description: Sell tickets for ${price}.
values:
  price: 5 HBAR # the only place
stages: [assert, smoke, evaluate]
increments:
  - title: See the event
    goal: Visitors see that a ticket costs ${price}.
    non_goals:
      - Refunds
      - A price other than ${price}
      - Seat maps
    journeys:
      - title: See the price
        route: /event
        outcome: A visitor sees the price of ${price} and the seats that are left.
        assertions:
          - statement: The price is ${price}.
            verify: Open /event and read the price.
            severity: critical
          - statement: The seats left agree with the mirror node.
            verify: Compare the count with the supply of the token.
  - title: Buy a ticket
    goal: Visitors buy tickets.
    journeys:
      - title: Order tickets
        route: /buy
        outcome: A visitor picks a number and sees the total, at ${price} each.
        assertions:
          - statement: The total is the number times ${price}.
            verify: Pick a number on /buy.
  - title: Sales report
    goal: The organiser sees the income.
    journeys:
      - title: Read the report
        route: /report
        outcome: The organiser sees how much came in.
        assertions:
          - statement: The income agrees with the transfers on the mirror node.
            verify: Add up the transfers and compare with /report.
"""


class Sale(Project):
    @classmethod
    def written(cls, root, version="2.0.0-rc.4", brief=TEXT):
        sale = cls(root)
        apps.scaffold(root)
        ran = pin(sale, version).brief("new", brief)
        assert ran.status == 0, ran.err
        return sale

    def replace(self, path, old, new):
        text = self.read(path)
        assert old in text, text
        return self.write({path: text.replace(old, new)})

    def raise_price(self, brief=BRIEF):
        return self.replace(brief, "price: 5 HBAR", "price: 8 HBAR")

    def try_update(self, *flags):
        return run("update", self.root, *flags)

    def update(self, *flags):
        ran = self.try_update(*flags)
        assert ran.status == 0, ran.err
        return ran.out

    def refused_update(self):
        """Return the message, after making sure that nothing was written."""
        before = self.snapshot()
        ran = self.try_update()
        assert (ran.status, self.snapshot()) == (2, before), ran.out
        return ran.err

    def generated(self):
        """Return the text of each generated file, by path."""
        paths = [*self.root.glob(".harness/**/*"), *self.root.glob("specs/*"), *self.root.glob("harness.yaml")]
        names = [path.relative_to(self.root).as_posix() for path in paths if path.is_file()]
        return {name: self.read(name) for name in names if "brief." not in name and "/runs/" not in name}

    def copies(self):
        return [path.read_text(encoding="utf-8") for path in self.root.glob(".harness/runs/replaced-*")]

    def ids(self):
        """Return the id of each assertion, by its statement."""
        checklists = [json.loads(text) for text in self.generated().values() if '"assertions"' in text]
        return {entry["statement"]: entry["id"] for checklist in checklists for entry in checklist["assertions"]}
