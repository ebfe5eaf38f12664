"""A mock mirror node on loopback: `python -m evals.studies.mirror PORT FLAG`. Once FLAG exists, it is grading time."""

from __future__ import annotations

import json
import re
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit

from .ledger import BUILDING, GRADING, Ledger

_VALUES = {
    "limit": r"[1-9]\d{0,8}",
    "offset": r"\d{1,9}",
    "order": "asc|desc",
    "type": "credit|debit",
    "result": "success|fail",
    "account.id": r"\d+\.\d+\.\d+",
    "token.id": r"\d+\.\d+\.\d+",
    "transactiontype": "[a-z]+",
}


class _Invalid(Exception):
    pass


def _checked(name: str, value: str, pattern: str = _VALUES["account.id"]) -> str:
    if not re.fullmatch(pattern, value, re.A):
        raise _Invalid(f"Invalid parameter: {name}")
    return value


class _Request:
    def __init__(self, ledger: Ledger, address: str) -> None:
        url = urlsplit(address)
        self.ledger, self.path, self.query = ledger, url.path.rstrip("/"), dict(parse_qsl(url.query.lower()))
        for name, value in self.query.items():
            if name not in _VALUES:
                raise _Invalid(f"Unknown query parameter: {name}")
            _checked(name, value, _VALUES[name])

    def _page(self, key: str, items: list[Any], order: str = "asc") -> dict[str, Any]:
        """`items` come oldest or lowest first."""
        start = int(self.query.get("offset", 0))
        end = start + min(int(self.query.get("limit", 25)), 100)
        items = items if self.query.get("order", order) == "asc" else items[::-1]
        following = f"{self.path}?{urlencode({**self.query, 'offset': end})}" if items[end:] else None
        return {key: items[start:end], "links": {"next": following}}

    def _admits(self, name: str, value: str) -> bool:
        return self.query.get(name, value) == value

    def _account(self, account: str) -> dict[str, Any]:
        holdings = self.ledger.holdings
        tokens = [{"token_id": token, "balance": held[account]} for token, held in holdings.items() if account in held]
        balance = {"balance": self.ledger.hbar[account], "timestamp": f"{self.ledger.now}.000000000", "tokens": tokens}
        return {"account": account, "memo": self.ledger.memos[account], "deleted": False, "balance": balance}

    def accounts(self, account: str = "", part: str = "") -> Any:
        if not account:
            listed = [account for account in self.ledger.hbar if self._admits("account.id", account)]
            return self._page("accounts", list(map(self._account, listed)))
        found = self._account(_checked("idOrAliasOrEvmAddress", account))
        held = [holding for holding in found["balance"]["tokens"] if self._admits("token.id", holding["token_id"])]
        held = [{**holding, "decimals": self.ledger.tokens[holding["token_id"]]["decimals"]} for holding in held]
        return {"": found, "tokens": self._page("tokens", held)}[part]

    def _is_wanted(self, transaction: dict[str, Any]) -> bool:
        moves = [move for move in transaction["transfers"] if self._admits("account.id", move["account"])]
        return (
            any(self._admits("type", "credit" if move["amount"] > 0 else "debit") for move in moves)
            and self._admits("result", "success" if transaction["result"] == "SUCCESS" else "fail")
            and self._admits("transactiontype", transaction["name"].lower())
        )

    def transactions(self, wanted: str = "") -> Any:
        if not wanted:
            return self._page("transactions", list(filter(self._is_wanted, self.ledger.transactions)), "desc")
        by_id = {transaction["transaction_id"]: transaction for transaction in self.ledger.transactions}
        return {"transactions": [by_id[_checked("transactionId", wanted, r"\d+\.\d+\.\d+-\d+-\d+")]]}

    def tokens(self, token: str = "", part: str = "") -> Any:
        if not token:
            return self._page("tokens", list(self.ledger.tokens.values()))
        found, held = self.ledger.tokens[_checked("tokenId", token)], self.ledger.holdings[token]
        balances = [
            {"account": account, "balance": balance, "decimals": found["decimals"]}
            for account, balance in held.items()
            if self._admits("account.id", account)
        ]
        details = {**found, "decimals": str(found["decimals"]), "total_supply": str(sum(held.values()))}
        return {"": details, "balances": self._page("balances", balances, "desc")}[part]

    def topics(self, topic: str, part: str, number: str = "") -> Any:
        messages = {"messages": self.ledger.topics[_checked("topicId", topic)]}[part]
        by_number = {str(message["sequence_number"]): message for message in messages}
        return by_number[number] if number else self._page("messages", messages)

    def network(self, part: str) -> Any:
        rate = {"cent_equivalent": self.ledger.cents, "hbar_equivalent": 30_000}
        return {"exchangerate": {"current_rate": rate, "next_rate": {**rate, "cent_equivalent": 301_000}}}[part]


def answer(ledger: Ledger, address: str) -> tuple[int, Any]:
    try:
        request = _Request(ledger, address)
        served = (
            r"/api/v1/((?:accounts|tokens)(?:/[^/]+){0,2}|transactions(?:/[^/]+)?|topics(?:/[^/]+){2,3}|network/\w+)"
        )
        if not (found := re.fullmatch(served, request.path)):
            raise KeyError(request.path)
        resource, *steps = found[1].split("/")
        return 200, getattr(request, resource)(*steps)
    except (KeyError, _Invalid) as error:
        status, message = (400, str(error)) if isinstance(error, _Invalid) else (404, "Not found")
        return status, {"_status": {"messages": [{"message": message}]}}


def serve(port: int, flag: Path) -> None:
    building, grading = Ledger(BUILDING), Ledger(GRADING)

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            status, body = answer(grading if flag.exists() else building, self.path)
            self.send_response(204 if self.path == "/favicon.ico" else status)
            self.send_header("Content-Type", "application/json; charset=utf-8")
            self.send_header("Access-Control-Allow-Origin", "*")
            self.end_headers()
            self.wfile.write(json.dumps(body).encode())

    server = ThreadingHTTPServer(("127.0.0.1", port), Handler)
    print(f"Local: http://127.0.0.1:{server.server_port}", flush=True)
    server.serve_forever()


if __name__ == "__main__":
    serve(int(sys.argv[1]), Path(sys.argv[2]))
