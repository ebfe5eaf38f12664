"""`plan --online`, against a mirror node on loopback."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from harness_spec.checker import mirror_lookups
from harness_spec.project import mirror_client
from harness_spec.recipe.spec_keys import PRD
from harness_spec.rule_api import sample_builders
from harness_spec.rules import RULES
from projects import run

KEY = "ab12" * 16
ADDRESS = "0x" + "5c" * 20
NOT_FOUND = {"_status": {"messages": [{"message": "Not found"}]}}
LIVE, DELETED = {"deleted": False}, {"deleted": True}


def account(tinybars=100 * 10**8, key_type="ECDSA_SECP256K1", **fields):
    key = {"_type": key_type} if key_type else None
    return {"account": "0.0.7", "key": key, "balance": {"balance": tinybars}, "transactions": [], **LIVE, **fields}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(f"{self.path} {self.headers}")
        network, _, path = self.path[1:].partition("?")[0].partition("/api/v1/")
        answer = self.server.records.get(f"{network}/{path}", self.server.otherwise)
        status, body = answer if isinstance(answer, tuple) else (200, answer)
        if status is None:
            return  # the connection closes with no answer
        self.send_response(status)
        self.send_header("Location", "/moved")
        self.end_headers()
        self.wfile.write((body if isinstance(body, str) else json.dumps(body)).encode())

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def mirror(monkeypatch):
    """Serve every network from loopback, in place of the public mirror nodes."""
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.otherwise = [], (404, NOT_FOUND)
        server.records = {"testnet/topics/0.0.55": LIVE, "testnet/accounts/0.0.7": account()}
        server.url = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setattr(mirror_lookups, "MIRROR_URL", server.url + "/{network}/api/v1")
        monkeypatch.setenv("HEDERA_OPERATOR_ID", "0.0.7")
        monkeypatch.setenv("HEDERA_OPERATOR_KEY", KEY)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def knowing(project, text):
    return project.write({PRD: f"{sample_builders.JOURNEY}\n## Known data\n\n- {text}\n"})


def online(project, *flags):
    """Return the exit status, the severities of the mirror node's findings, and the plan."""
    ran = run("plan", project.root, "--no-doctor", "--online", "--format", "json", *flags)
    plan = json.loads(ran.out)
    ours = [found for found in plan["findings"] if found["rule"] in ("known-id-missing", "operator-unusable")]
    return ran.status, [found["severity"] for found in ours], plan


@pytest.mark.parametrize("name", ["known-id-missing", "operator-unusable"])
def test_the_samples_of_each_rule(empty, name):
    status, _, plan = online(empty.lay(RULES[name].bad))
    assert (status, plan["first_fix"]["rule"], plan["next"]) == (1, name, "")
    assert online(empty.lay(RULES[name].good))[:2] == (0, [])


@pytest.mark.parametrize(
    ("text", "records", "status", "severities"),
    [
        ("Topic 0.0.9", {"testnet/topics/0.0.9": DELETED}, 1, ["error"]),
        ("See 0.0.9.", {"testnet/schedules/0.0.9": LIVE}, 0, []),
        ("The token's topic 0.0.9", {"testnet/tokens/0.0.9": LIVE}, 0, ["note"]),
        ("メインネットのトピック0.0.9", {"mainnet/topics/0.0.9": LIVE}, 0, []),
        ("Topic 0.0.9, not on testnet", {"mainnet/topics/0.0.9": LIVE}, 3, ["note"]),
        ("Topic 0.0.9 on mainnet or testnet", {"testnet/topics/0.0.9": LIVE}, 0, []),
        ("Topic 0.0.9", {"mainnet/accounts/0.0.9": (503, "")}, 3, []),
        ("Topic 0.0.9 and topic 0.0.8", {"testnet/topics/0.0.9": (429, "")}, 1, ["error"]),
        (f"Token {ADDRESS}", {f"testnet/contracts/{ADDRESS}": LIVE}, 0, []),
        ("0.0.7@1790000000.1", {"testnet/transactions/0.0.7-1790000000-000000001": {"transactions": [{}]}}, 0, []),
        ("0.0.7@1790000000.1", {"testnet/transactions/0.0.7-1790000000-000000001": {"transactions": []}}, 1, ["error"]),
    ],
)
def test_only_an_id_that_lives_nowhere_is_an_error(project, mirror, text, records, status, severities):
    mirror.records.update(records)
    assert online(knowing(project, text))[:2] == (status, severities)


@pytest.mark.parametrize(
    "answer", [(429, {}), (500, ""), (302, ""), (403, {}), (404, "<html>"), (200, "<html>"), (200, {}), (None, "")]
)
def test_an_unclear_answer_is_partial(project, mirror, answer):
    mirror.otherwise = answer
    status, severities, plan = online(knowing(project, "Topic 0.0.9"))

    assert (status, severities, plan["online"]["ids"][0]["state"]) == (3, [], "unknown")
    assert not any(request.startswith("/moved") for request in mirror.requests)


def test_a_mirror_that_gave_no_answer_is_not_asked_again(project, mirror):
    mirror.otherwise = (None, "")
    assert online(knowing(project, "0.0.1, 0.0.2, 0.0.3"), "--mirror", f"{mirror.url}/testnet")[0] == 3
    assert len(mirror.requests) == 1


def test_a_silent_mirror_is_given_up(project, monkeypatch):
    monkeypatch.setattr(mirror_client, "TIMEOUT_SECONDS", 0.05)
    with HTTPServer(("127.0.0.1", 0), Handler) as silent:
        assert online(knowing(project, "0.0.1"), "--mirror", f"http://127.0.0.1:{silent.server_port}")[0] == 3


@pytest.mark.parametrize("ending", ["", "/", "/api/v1/"])
def test_a_chosen_mirror_is_the_only_one_and_speaks_for_one_network(project, mirror, ending):
    flags = ("--mirror", f"{mirror.url}/testnet{ending}")
    states = online(knowing(project, "Topic 0.0.55\n- Topic 0.0.9\n- Mainnet topic 0.0.9"), *flags)[2]["online"]["ids"]

    assert [row["state"] for row in states] == ["exists", "missing", "unknown"]
    assert all(request.startswith("/testnet/api/v1/") for request in mirror.requests)


@pytest.mark.parametrize(
    ("record", "status"),
    [
        (account(10 * 10**8), 0),
        (account(10 * 10**8 - 1), 1),
        (account(key_type="ED25519"), 1),
        (account(key_type="ProtobufEncoded"), 1),
        (account(deleted=True), 1),
        ((404, NOT_FOUND), 1),
        (account(key_type=None), 3),
        (account(balance=None), 3),
        ((429, ""), 3),
    ],
)
def test_the_operator_must_exist_have_an_ecdsa_key_and_hold_the_funding(project, mirror, record, status):
    mirror.records["testnet/accounts/0.0.7"] = record
    assert online(project.lay(sample_builders.chain()))[0] == status


def test_no_key_is_sent(project, mirror, monkeypatch):
    monkeypatch.setenv("HEDERA_OPERATOR_ID", KEY)
    plan = online(knowing(project.lay(sample_builders.chain()), f"Topic 0.0.55 and 0x{KEY}"))[2]

    assert [request.split()[0] for request in mirror.requests] == ["/testnet/api/v1/topics/0.0.55"]
    assert plan["online"]["operator"]["state"] == "unknown" and plan["partial"]


def test_nothing_is_sent_without_the_flag_or_for_an_id_outside_the_known_data(project, mirror):
    assert run("plan", knowing(project.lay(sample_builders.chain()), "0.0.9").root, "--no-doctor").status == 0
    project.lay(sample_builders.prd(f"{sample_builders.JOURNEY}\nAn id looks like 0.0.123.\n"))

    assert "none was looked up" in run("plan", project.root, "--no-doctor", "--online", "--short").out
    assert mirror.requests == []


def test_ids_past_the_limit_make_the_result_partial(project, mirror):
    mirror.otherwise = LIVE
    assert online(knowing(project, ", ".join(f"0.0.{number}" for number in range(100, 160))))[0] == 3
    assert len(mirror.requests) == mirror_lookups.MAX_IDS


@pytest.mark.parametrize(
    "form", ["127.0.0.1:{}", "ftp://127.0.0.1:{}", "http://me@127.0.0.1:{}", "http://127.0.0.1:{}?a", ""]
)
def test_a_bad_mirror_url_is_refused(project, mirror, form):
    assert run("plan", project.root, "--online", "--mirror", form.format(mirror.server_port)).status == 2


def test_mirror_needs_online(project, mirror):
    assert "--mirror needs --online" in run("plan", project.root, "--mirror", mirror.url).err
