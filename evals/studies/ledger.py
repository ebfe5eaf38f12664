"""A small made-up network, in the mirror node's shapes. Its history at grading time continues that at building time."""

from __future__ import annotations

import base64
import random
from typing import Any

BUILDING, GRADING = 20, 36  # how many days of history there are
FUND, OFFICE, NODE, FEES = "0.0.5001", "0.0.5002", "0.0.3", "0.0.98"
ACCOUNTS = [f"0.0.{number}" for number in range(5001, 5041)]
HBAR = 100_000_000

_START = 1_767_225_600
_HOLDERS = ACCOUNTS[1:30]
_TOKENS = {  # by the day on which each is created
    0: [("Harbour Credit", "HRB", 2), ("Mooring Pass", "MOOR", 0), ("Tide Dollar", "TIDE", 6), ("Kelp", "KELP", 8)],
    11: [("Regatta Point", "RGT", 3)],
    27: [("Lantern Share", "LNTN", 4)],
    33: [("Ferry Token", "FERRY", 1)],
}
_THINGS = ("ropes", "paint", "the regatta", "diesel", "sails", "the café", "charts", "the slipway", "灯台", "buoys")
_NEWS = ("Meeting about", "Volunteers wanted for", "Invoice paid for", "Réunion: update on", "お知らせ:")


class Ledger:
    def __init__(self, days: int) -> None:
        self._random = random.Random(1)
        self.now = _START
        self.hbar = {account: self._random.randrange(900 * HBAR, 9000 * HBAR) for account in [*ACCOUNTS, NODE, FEES]}
        self.memos = {account: f"Berth {self._random.randrange(1, 400)}" for account in self.hbar}
        self.memos.update({FUND: "Roof fund", OFFICE: "Harbour office", NODE: "", FEES: ""})
        self.transactions: list[dict[str, Any]] = []
        self.tokens: dict[str, dict[str, Any]] = {}
        self.holdings: dict[str, dict[str, int]] = {}  # by token, then by account
        self.topics: dict[str, list[dict[str, Any]]] = {"0.0.8001": [], "0.0.8002": []}
        self._pay("0.0.5007", FUND, 1_250_000_000, "for the new roof")
        self._post("0.0.8001", OFFICE, "Harbour opens at dawn")
        for day in range(days):
            self.now = _START + day * 86_400 + 30_000
            self._live(day)

    def _live(self, day: int) -> None:
        pick, between = self._random.choice, self._random.randrange
        self.cents = between(150_000, 450_000)  # for 30,000 HBAR
        for name, symbol, decimals in _TOKENS.get(day, []):
            self._create_token(name, symbol, decimals)
        for token in self.tokens:
            self._trade(token)
        for topic in self.topics:
            self._post(topic, pick(ACCOUNTS[1:6]), f"{pick(_NEWS)} {pick(_THINGS)}, room {between(1, 99)}")
        self._pay(pick(ACCOUNTS[3:]), FUND, between(10, 4000) * 1_000_000, f"towards {pick(_THINGS)}")
        if day % 4 == 1:
            self._pay(FUND, pick(ACCOUNTS[3:]), between(1, 30) * HBAR, "roofer's bill")
        if day % 5 == 2:
            self._pay(pick(ACCOUNTS[3:]), FUND, 0, "a big gift", "INSUFFICIENT_ACCOUNT_BALANCE")
        for sender in ACCOUNTS[1 + day % 8 :: 8]:  # every balance moves within eight days
            receiver = pick([account for account in ACCOUNTS[1:] if account != sender])
            self._pay(sender, receiver, between(HBAR // 10, 60 * HBAR), f"order {between(100, 999)}: {pick(_THINGS)}")

    def _pay(self, payer: str, receiver: str, amount: int, memo: str, result: str = "SUCCESS") -> None:
        fee = self._random.randrange(60_000, 190_000)
        moves = {NODE: fee // 20, FEES: fee - fee // 20, payer: -amount - fee, receiver: amount}
        for account, change in moves.items():
            self.hbar[account] += change
        self.transactions.append(
            {
                "transaction_id": f"{payer}-{self.now}-000000000",
                "consensus_timestamp": self._tick(),
                "name": "CRYPTOTRANSFER",
                "result": result,
                "charged_tx_fee": fee,
                "memo_base64": _encoded(memo),
                "transfers": [{"account": account, "amount": change} for account, change in moves.items() if change],
            }
        )

    def _tick(self) -> str:
        reached = f"{self.now + 3}.{self._random.randrange(10**9):09}"
        self.now += self._random.randrange(60, 3000)
        return reached

    def _post(self, topic: str, payer: str, text: str) -> None:
        self.topics[topic].append(
            {
                "topic_id": topic,
                "sequence_number": len(self.topics[topic]) + 1,
                "consensus_timestamp": self._tick(),
                "payer_account_id": payer,
                "message": _encoded(text),
            }
        )

    def _create_token(self, name: str, symbol: str, decimals: int) -> None:
        token, treasury = f"0.0.{7001 + len(self.tokens)}", ACCOUNTS[1 + len(self.tokens)]
        self.tokens[token] = {
            "token_id": token,
            "name": name,
            "symbol": symbol,
            "decimals": decimals,
            "type": "FUNGIBLE_COMMON",
            "treasury_account_id": treasury,
        }
        holders = [account for account in _HOLDERS if self._random.random() < (0.95 if symbol == "HRB" else 0.5)]
        self.holdings[token] = {account: self._random.randrange(300 * 10**decimals) for account in holders}

    def _trade(self, token: str) -> None:
        """Some holders receive newly minted tokens, and one hands over all that it has."""
        held = self.holdings[token]
        giver, taker, *paid = self._random.sample(list(held), 5)
        for account in paid:
            held[account] += self._random.randrange(1, 40 * 10 ** self.tokens[token]["decimals"])
        held[giver], held[taker] = 0, held[taker] + held[giver]


def _encoded(text: str) -> str:
    return base64.b64encode(text.encode()).decode()
