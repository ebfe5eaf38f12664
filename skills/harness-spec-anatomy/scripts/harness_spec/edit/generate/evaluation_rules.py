"""What the evaluator must know about its browser, the wallet and the mirror node. The harness's prompt omits it."""

from __future__ import annotations

from ...project.remembered import remembered
from ...project.source_facts import has_burner_wallet
from ...project.workspaces import Project
from ...rule_api.context import CheckContext

MIRROR_NODE = (
    "Each network has its own mirror node. A list there has 25 rows by default, and a page of transactions "
    "covers at most 60 days. Follow links.next before you decide that a row is missing. A new record can "
    "take 30 seconds to appear. After status 429 or 5xx, ask again."
)
_ALWAYS = {
    "posture": "Judge only what you see in the running app.",
    "failOnUncertainty": "An assertion that you cannot confirm has failed.",
    "cleanStart": (
        "Your browser keeps cookies and localStorage from earlier attempts. Before anything else, open the app, "
        "clear both and reload."
    ),
    "mirrorNode": MIRROR_NODE,
}
NO_WALLET = (
    "The app may connect a burner wallet by itself on each page load. That is not a fault. To see a page with "
    "no wallet, load it, choose Disconnect in the wallet menu, and do not reload."
)
_ONE_SIGNER = (
    "If you were given a test signer, store its key again whenever you have cleared localStorage. All assertions "
    "share its funds and the same contracts. Verify them in order, and do not repeat a transaction unless a step "
    "asks for it."
)


@remembered("connects-burner-wallet")
def connects_burner_wallet(project: Project) -> bool:
    """Return whether the app uses `burner-connector`, which wagmi connects on each page load by default."""
    return "burner-connector" in project.app.dependencies and has_burner_wallet(project, project.app)


def evaluation_rules(context: CheckContext) -> dict[str, str]:
    """Return a checklist's `evaluationRules`. With CHAIN, an app that has no burner wallet yet will get one."""
    if context.settings.chain_on or connects_burner_wallet(context.project):
        return {**_ALWAYS, "noWallet": NO_WALLET, "testSigner": _ONE_SIGNER}
    return dict(_ALWAYS)
