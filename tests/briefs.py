"""Briefs for the tests of `new` and `add-increment`."""

import json

STAGE_SETS = [["assert", "smoke", "evaluate", "chain"][:count] for count in range(1, 5)]
FEATURES = [("Tip jar", "tips"), ("Leaderboard", "leaders"), ("Receipts", "receipts")]


def increment(title, page, signer=False, app="app"):
    seeing = {
        "title": f"See the {page}",
        "route": f"/{page}",
        "outcome": f"A visitor without a wallet sees the {page} of account 0.0.1234.",
        "assertions": [
            {"statement": f"The {page} include 'first'.", "verify": f"Open /{page} and look.", "severity": "critical"}
        ],
    }
    acting = {
        "title": f"Open one of the {page}",
        "route": f"/{page}/[id]",
        "example": f"/{page}/1",
        "outcome": "A connected visitor signs it.",
        "wallet": True,
        "assertions": [{"statement": "It can be signed.", "verify": ["Connect.", "Press Sign."], "signer": signer}],
    }
    return {
        "title": title,
        "goal": f"Visitors see {page}.",
        "services": ["mirror node reads"],
        "non_goals": ["No refunds"],
        "given": ['Account 0.0.1234 has an entry with the memo "first".'],
        "files": [f"{app}/{page}/page.tsx"],
        "journeys": [seeing, acting],
    }


def brief(stages=("assert",), count=1, app="app", **more):
    increments = [increment(title, page, "chain" in stages, app) for title, page in FEATURES[:count]]
    return {"name": "tip-jar", "description": "Tips.", "stages": list(stages), "increments": increments, **more}


def full_brief(count=3):
    """Every field, for the scaffold."""
    data = brief(STAGE_SETS[-1], count, "packages/nextjs/app", contracts="hardhat", agent="claude", max_attempts=2)
    data.update(forbidden_workspaces=["packages/foundry"], server="yarn next:start", fail_on_console_error=True)
    data["chain"] = {"env_vars": ["MY_KEY"], "tags": ["TipJar"]}
    for increment in data["increments"]:
        increment["context"] = (
            "Reuse `useTargetNetwork`.\n\n- Amounts come in tinybars.\n\n```ts\nconst HBAR = 1e8;\n```\n"
        )
        increment.update(keep=["/debug"], contains={increment["files"][0]: ["useTargetNetwork", "`${id}`"]})
        seeing, acting = increment["journeys"]
        seeing["states"] = {"loading": "A spinner.", "empty": "A notice.", "failure": "A retry button."}
        start = {"statement": "Nothing is signed yet.", "verify": "Count the signed ones.", "severity": "critical"}
        seeing["assertions"].append({**start, "repeat": False})
        acting["assertions"][0].update(repeat=True, spends_hbar=3)
    data["increments"][0]["files"].append("packages/hardhat/contracts/TipJar.sol")
    return data


def pin(project, version):
    """With the peers of the older releases, and the burner wallet that the test signer needs."""
    manifest, app = project.json("package.json"), project.json("packages/nextjs/package.json")
    manifest["devDependencies"] = {"hedera-harness": version, "playwright": "*", "@hiero-ledger/sdk": "*"}
    app["dependencies"]["burner-connector"] = "0.0.20"
    return project.write({"package.json": json.dumps(manifest), "packages/nextjs/package.json": json.dumps(app)})
