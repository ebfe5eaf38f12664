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
