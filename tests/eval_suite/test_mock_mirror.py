"""The mock mirror node, and the keeper of a study's servers."""

import base64
import json
import os
import time
from urllib.error import URLError
from urllib.request import urlopen

import pytest

from evals.studies.ledger import ACCOUNTS, BUILDING, FUND, GRADING, Ledger
from evals.studies.mirror import answer

EARLY, LATE = Ledger(BUILDING), Ledger(GRADING)


def get(ledger, path):
    status, body = answer(ledger, path if path.startswith("/") else f"/api/v1/{path}")
    assert status == 200
    return body


@pytest.mark.parametrize("ledger", [EARLY, LATE])
def test_what_the_requests_give_as_known_is_true_at_both_times(ledger):
    first = get(ledger, f"transactions?account.id={FUND}&type=credit&order=asc")["transactions"][0]

    assert get(ledger, "transactions/0.0.5007-1767225600-000000000")["transactions"] == [first]
    assert {"account": FUND, "amount": 1_250_000_000} in first["transfers"]
    assert base64.b64decode(first["memo_base64"]) == b"for the new roof"
    assert base64.b64decode(get(ledger, "topics/0.0.8001/messages/1")["message"]) == b"Harbour opens at dawn"
    assert get(ledger, "accounts/0.0.5002")["memo"] == "Harbour office"
    assert get(ledger, "accounts/0.0.5040/tokens")["tokens"] == []
    assert get(ledger, "tokens/0.0.7001").items() >= {"name": "Harbour Credit", "symbol": "HRB"}.items()


@pytest.mark.parametrize("ledger", [EARLY, LATE])
def test_the_data_adds_up_and_has_the_cases_that_the_requests_need(ledger):
    held = [holder["balance"] for holder in get(ledger, "tokens/0.0.7001/balances?limit=100")["balances"]]
    stamps = [transaction["consensus_timestamp"] for transaction in ledger.transactions]

    assert sum(held) == int(get(ledger, "tokens/0.0.7001")["total_supply"])
    assert (
        0 in held and any(0 < balance < 10_000 for balance in held) and sum(balance >= 10_000 for balance in held) > 8
    )
    assert min(ledger.hbar.values()) > 0
    assert stamps == sorted(set(stamps))
    assert {sum(move["amount"] for move in transaction["transfers"]) for transaction in ledger.transactions} == {0}
    for query in ("result=fail", f"account.id={FUND}&type=debit"):
        assert 0 < len(get(ledger, f"transactions?{query}")["transactions"]) < 25


def test_history_goes_on_and_every_live_value_moves():
    assert LATE.transactions[: len(EARLY.transactions)] == EARLY.transactions != LATE.transactions
    moving = [f"accounts/{account}" for account in ACCOUNTS] + [f"tokens/{token}" for token in EARLY.tokens]
    for path in [*moving, "tokens", "topics/0.0.8001/messages?order=desc", "network/exchangerate"]:
        assert get(EARLY, path) != get(LATE, path)
    assert [account for account in ACCOUNTS if EARLY.hbar[account] == LATE.hbar[account]] == []


def test_pages_give_each_item_once_newest_first():
    found, path = [], "transactions?limit=500"
    while path:
        page = get(LATE, path)
        assert len(page["transactions"]) <= 100
        found, path = found + page["transactions"], page["links"]["next"]

    assert found == LATE.transactions[::-1]


@pytest.mark.parametrize(
    ("path", "status"),
    [
        ("accounts/0.0.999", 404),
        ("accounts/abc", 400),
        ("tokens/0.0.7001/nfts", 404),
        ("topics/0.0.8001/messages/0", 404),
        ("transactions/0.0.1-2-3", 404),
        ("transactions?limit=0", 400),
        ("transactions?colour=red", 400),
        ("blocks", 404),
    ],
)
def test_a_bad_request_gets_an_error_in_the_mirror_nodes_shape(path, status):
    code, body = answer(EARLY, f"/api/v1/{path}")

    assert (code, list(body)) == (status, ["_status"])


def test_the_mock_moves_on_at_the_same_address_and_comes_back_there(study):
    address = study.mirror(5)
    path = "/api/v1/network/exchangerate"
    assert json.load(urlopen(address + path)) == get(EARLY, path)
    study.grading.touch()
    assert json.load(urlopen(address + path)) == get(LATE, path)
    assert study.stop() == 1
    with pytest.raises(URLError):
        urlopen(address + path)
    assert study.mirror(5) == address


def test_a_server_ends_by_itself_when_its_time_is_up(study, tmp_path):
    server = study.server("brief")
    server.start("echo Local: http://localhost:1; sleep 200", tmp_path, 0.01)
    deadline = time.monotonic() + 100
    while server.running and time.monotonic() < deadline:
        time.sleep(0.1)

    assert (server.address, server.running) == ("http://localhost:1", False)


def test_a_process_id_that_is_no_longer_the_keepers_is_left_alone(study):
    (study.key / "old.pid").write_text(str(os.getpid()))

    assert study.stop() == 0
