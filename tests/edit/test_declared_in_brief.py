"""What a brief declares reaches the recipe, whatever it looks like."""

import pytest

import apps
from harness_spec.recipe.spec_keys import PRD, SMOKE, STATIC


def brief(route="/prices", title="Prices", **fields):
    assertion = {"statement": "An item of your choice has its price.", "verify": "Pick one and reload."}
    journey = {"title": title, "route": route, "outcome": "A visitor sees each price.", "assertions": [assertion]}
    increment = {"title": title, "goal": "Visitors read the prices.", "journeys": [journey], **fields}
    return {"name": "prices", "description": "Prices.", "stages": ["evaluate"], "increments": [increment]}


@pytest.mark.parametrize("route", ["/packages", "/src/list", "/tokens", "/people/jane.doe"])
def test_smoke_visits_a_declared_route_that_looks_like_something_else(empty, route):
    apps.plain(empty.root)
    ran = empty.brief("new", brief(route))

    assert (ran.status, ran.err) == (0, "")
    assert f"path: {route}\n" in empty.read(SMOKE)
    assert empty.check().problems == []


@pytest.mark.parametrize(
    ("written", "served"),
    [
        ("app/prices/page.tsx", "packages/nextjs/app/prices/page.tsx"),
        ("packages/web/src/app/(shop)/prices/page.jsx", "packages/nextjs/app/(shop)/prices/page.jsx"),
        ("packages/nextjs/src/app/prices/page.tsx", "packages/nextjs/app/prices/page.tsx"),
    ],
)
def test_a_page_file_outside_the_app_is_asked_for_inside_it(empty, written, served):
    apps.scaffold(empty.root)
    ran = empty.brief("new", brief(files=[written], contains={written: ["usePrices"]}))

    assert f"asked for {served} in place of {written}" in ran.out
    assert empty.json(STATIC)["fileAssertions"]["required"][1:] == [served]
    assert empty.json(STATIC)["textAssertions"] == [{"file": served, "contains": ["usePrices"]}]
    assert f"`{written}`" not in empty.read(PRD)


@pytest.mark.parametrize(
    "files",
    [
        ["packages/nextjs/app/prices/page.tsx"],
        ["packages/nextjs/components/pages/prices.tsx"],
        ["packages/admin/package.json", "packages/admin/app/prices/page.tsx"],
    ],
)
def test_other_files_stay_where_the_brief_puts_them(empty, files):
    apps.scaffold(empty.root)
    empty.brief("new", brief(files=files))

    assert empty.json(STATIC)["fileAssertions"]["required"][1:] == files


@pytest.mark.parametrize("title", ["Voters must not vote twice", "Out of scope requests", "Abuse cases"])
def test_a_title_hides_no_journey(empty, title):
    apps.plain(empty.root)
    assert empty.brief("new", brief(title=title)).status == 0

    assert [(row.route, row.assertions) for row in empty.plan().coverage] == [("/prices", ["E1"])]
    assert empty.check().problems == []


@pytest.mark.parametrize("command", ["add-journey", "add-increment"])
def test_a_page_that_is_added_later_is_asked_for_inside_the_app_too(empty, command):
    apps.scaffold(empty.root)
    empty.brief("new", brief())
    increment = brief("/offers", "Offers", files=["app/offers/page.tsx"])["increments"][0]
    journey = {**increment["journeys"][0], "files": increment["files"]}
    ran = empty.brief(command, journey if command == "add-journey" else increment)

    assert "asked for packages/nextjs/app/offers/page.tsx in place of" in ran.out
    assert "`packages/nextjs/app/offers/page.tsx`" in empty.read(empty.check().resolved["prd"][-1])
