import pytest

from harness_spec.parsing.markdown import read_markdown
from harness_spec.parsing.nodes import Text
from harness_spec.recipe.prd import Prd
from harness_spec.recipe.routes import RouteSet, parse_route, routes_in


def journeys(text):
    found = Prd(read_markdown(Text("prd.md", text))).journeys
    return [(journey.number, journey.title, journey.page and journey.page.text) for journey in found]


@pytest.mark.parametrize(
    "text",
    [
        "## Journeys\n\n1. **See tips.** On `/tips`.\n   1. Open it.\n   2. Read.\n2. **Pay**: on /pay.\n",
        "## User journeys\n\n- See tips: on `/tips`\n  - a step\n- Pay: on `/pay`\n",
        "## What the app must do\n\n### 1. See tips\n\n1. Open `/tips`.\n\n### Journey 2: Pay\n\nAt `/pay`.\n",
        "## Journeys\n\n| # | Journey | Route |\n|---|---|---|\n| 1 | See tips | `/tips` |\n| 2 | Pay | /pay |\n",
        "## ユーザージャーニー\n\n1. **See tips**：`/tips`を開く。\n2. **Pay**（/pay）で払う。\n",
        "\ufeff## Journeys\r\n\r\n**See tips** on `/tips`.\r\n\r\n**Pay** on `/pay`.\r\n",
        "```\n## Journeys\n1. **No**\n```\n\nJourneys\n--------\n\n1) **See tips** `/tips`\n1) **Pay** `/pay`\n",
        "---\nt: x\n---\n## Journeys\n<!--\n1. **No**\n-->\n1. **See tips** `/tips`\n2. **Pay** `/pay`",
    ],
)
def test_every_layout_gives_the_same_journeys(text):
    assert journeys(text) == [(1, "See tips", "/tips"), (2, "Pay", "/pay")]


@pytest.mark.parametrize(
    ("written", "path", "matches"),
    [
        ("/a/[id]", "/a/1", True),
        ("/a/:id", "/a/{x}", True),
        ("/docs/*", "/docs/a/b", True),
        ("/a/[...rest]", "/a/b/c", True),
        ("GET /x", "/x/?q=1", True),
        ("/%E4%B8%80", "/一", True),
        ("/a/[id]", "/a", False),
        ("/a/[id]", "/a/1/2", False),
        ("/a", "/ab", False),
    ],
)
def test_route_matching(written, path, matches):
    assert RouteSet([parse_route(written)]).matches(parse_route(path)) == matches


def test_mirror_node_and_file_paths_are_not_routes():
    prose = "Call `/api/v1/accounts/1`, edit `/packages/x/a.ts` and/or app/b.ts, see https://a.test/c, then /tips."
    assert [route.text for route in routes_in(prose)] == ["/tips"]
