"""The headings and phrases that `new` writes into a PRD, and that later edits look for.

They are a stored format. Users have PRDs with these exact texts, so do not reword them.
"""

GOAL = "Goal"
CONTEXT = "Context"
ALREADY_BUILT = "Already built"
DELIVERABLES = "Deliverables"
CHECKS = "Checks"

APP_SENTENCE = "This changes a working app."  # starts the paragraph after the goal
ALREADY_BUILT_INTRO = "Earlier increments delivered this. Build on it, and keep it working unless this PRD changes it."
EXAMPLE_PREFIX = ", such as "  # in a journey, between a route pattern and a real path
ROUTE_PREFIX = "The route "  # starts a route under Deliverables
NEEDLES_PREFIX = ", with the exact text "  # follows a file under Deliverables
KEPT_PAGES_PREFIX = "These pages keep working: "  # starts a bullet under Checks
