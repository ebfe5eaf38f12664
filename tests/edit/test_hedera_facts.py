"""What `new` and the guides tell the generator, the evaluator and the user about Hedera and the browser."""

import json
import re

import pytest

import apps
from briefs import STAGE_SETS, brief, pin
from harness_spec.recipe.known_ids import confirmation_urls
from harness_spec.recipe.spec_keys import CHECKLIST, OLD_CHECKLIST, PRD
from projects import run

PAGES = "packages/nextjs/app"
GRADED, ALL = STAGE_SETS[2:]
ADDRESS, ID_AS_ADDRESS = "0x" + "a5" * 20, "0x" + "4d2".zfill(40)
DEPLOYED = {
    "packages/nextjs/contracts/deployedContracts.ts": f"""const deployedContracts = {{
  296: {{
    Coin: {{
      address: "{ADDRESS}",
      abi: [{{ inputs: [{{ internalType: "address", name: "owner", type: "address" }}] }}],
    }},
    "Vault": {{ "address": "{ADDRESS}", "abi": [] }},
  }},
}} as const;
"""
}


@pytest.fixture
def app(empty):
    apps.scaffold(empty.root)
    return pin(empty, "2.0.0-rc.4")


def contract_brief(**more):
    data = brief(ALL, 1, PAGES, contracts="hardhat", **more)
    data["increments"][0]["files"].append("packages/hardhat/contracts/TipJar.sol")
    return data


@pytest.mark.parametrize(("version", "path"), [("2.0.0-rc.4", CHECKLIST), ("1.2.2", OLD_CHECKLIST)])
def test_the_evaluator_is_told_to_disconnect_and_to_start_clean(app, version, path):
    pin(app, version).brief("new", brief(GRADED, 1, PAGES))

    rules = app.json(path)["evaluationRules"]
    assert "Disconnect" in rules["noWallet"] and "localStorage" in rules["cleanStart"]
    assert "60 days" in rules["mirrorNode"] and "in order" in rules["testSigner"]
    assert "has disconnected it" in app.read(PRD)
    assert app.check().problems == []


def test_a_spec_for_3x_tells_the_judge_the_same(app):
    assert pin(app, "3.0.0").brief("new", brief(GRADED, 1, PAGES)).status == 0

    notes = app.read("specs/tip-jar.md").partition("## Notes for the judge")[2].partition("\n## ")[0]
    assert "Disconnect" in notes and "60 days" in notes and "\n- " not in notes


def test_an_app_without_a_burner_wallet_hears_nothing_of_one(empty):
    apps.plain(empty.root)
    empty.brief("new", brief(GRADED))

    assert "burner" not in empty.read(PRD) + empty.read(CHECKLIST)


def test_the_prd_demands_no_clean_console_after_a_failed_request(app):
    app.brief("new", brief(GRADED, 1, PAGES))

    assert "logs no console error while it loads" in app.read(PRD)
    assert "even when a request fails" not in app.read(PRD)


def test_a_signed_assertion_that_names_no_cost_is_pointed_out(app):
    data = brief(ALL, 1, PAGES)
    assert re.search(r"gets 10 HBAR, .* for `E2`.* token .* 15 HBAR", app.brief("new", data).out)

    data["increments"][0]["journeys"][1]["assertions"][0]["spends_hbar"] = 15
    assert "only fees" not in app.brief("new", data, "--force").out
    assert "fundingHbar: 51" in app.read() and "10^8 in Solidity" in app.read(PRD)


def test_the_apps_contracts_are_deployed_again_and_paid_for(app):
    ran = app.write(DEPLOYED).brief("new", contract_brief())

    assert "--network hederaTestnet --reset\n" in app.read()
    assert f"fundingHbar: {3 * (3 * 5 + 2)}" in app.read()
    assert "`Coin`, `Vault`. Keep their deploy scripts" in app.read(PRD) and "at new addresses" in ran.out
    assert app.check().problems == []


def test_with_chosen_tags_the_prd_has_the_other_contracts_copied(app):
    app.write(DEPLOYED).brief("new", contract_brief(chain={"tags": ["TipJar"]}))

    assert "--reset --tags TipJar\n" in app.read()
    assert re.search(r"`Coin`, `Vault`.*`packages/nextjs/contracts/externalContracts.ts`", app.read(PRD))


def test_the_deploy_does_not_delete_the_users_own_records(app):
    app.write({**DEPLOYED, "packages/hardhat/deployments/hederaTestnet/Coin.json": json.dumps({"address": ADDRESS})})
    app.brief("new", contract_brief())

    assert "--network hederaTestnet --tags tip-jar\n" in app.read()
    assert "`deployments.delete(NAME)`" in app.read(PRD)


@pytest.mark.parametrize(
    ("text", "places"),
    [
        (f"The ERC-20 token {ADDRESS} is deployed on testnet.", [f"testnet contracts/{ADDRESS}"]),
        (f"See {ADDRESS}.", [f"testnet accounts/{ADDRESS}", f"testnet contracts/{ADDRESS}"]),
        (f"Token {ID_AS_ADDRESS}.", [f"testnet tokens/{ID_AS_ADDRESS}"]),
        ("ERC-20 token 0.0.8", ["testnet contracts/0.0.8", "testnet tokens/0.0.8"]),
        (
            "USDC is token 0.0.4 on mainnet and token 0.0.5 on testnet.",
            ["mainnet tokens/0.0.4", "testnet tokens/0.0.5"],
        ),
        ("Testnet: topic 0.0.4. Mainnet: topic 0.0.4.", ["testnet topics/0.0.4", "mainnet topics/0.0.4"]),
        ("Topic 0.0.4 and topic 0.0.5 are on previewnet.", ["previewnet topics/0.0.4", "previewnet topics/0.0.5"]),
        ("メインネットのトークン0.0.4", ["mainnet tokens/0.0.4"]),
    ],
)
def test_each_id_is_confirmed_on_its_own_network_and_as_its_own_kind(text, places):
    addresses = [address for found in confirmation_urls([text]).values() for address in found]

    assert addresses == ["https://" + place.replace(" ", ".mirrornode.hedera.com/api/v1/") for place in places]


def test_an_unclear_network_is_left_to_the_user(app):
    data = brief(GRADED, 1, PAGES)
    data["increments"][0]["given"] = ["Not on mainnet but on testnet, topic 0.0.4 has the news."]
    said = app.brief("new", data).out

    assert "0.0.4, if it is on mainnet, at https://mainnet." in said
    assert "0.0.4, if it is on testnet, at https://testnet." in said


@pytest.mark.parametrize("topic", ["brief", "eval-checklist-guide"])
def test_a_guide_that_recommends_the_list_of_transactions_gives_its_limits(topic):
    page = run("explain", topic).out

    assert "transactions?account.id" in page and "25 rows" in page and "60 days" in page
