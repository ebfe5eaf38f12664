"""Asks a Hedera mirror node for records. Only `plan --online` uses it."""

from __future__ import annotations

import json
import urllib.request
from http.client import HTTPException
from typing import Any, Literal, NamedTuple
from urllib.error import HTTPError
from urllib.parse import urlsplit

TIMEOUT_SECONDS = 10
_MAX_BODY_BYTES = 1 << 20
_API_PATH = "/api/v1"
_LOOPBACK_HOSTS = ("localhost", "127.0.0.1", "::1")
_RECORD_FIELDS = {"deleted", "account", "topic_id", "token_id", "contract_id", "schedule_id", "transactions"}


class Reply(NamedTuple):
    state: Literal["exists", "deleted", "missing", "unknown"]
    record: dict[str, Any]
    trouble: str = ""  # why the state is unknown


class _NoRedirects(urllib.request.HTTPRedirectHandler):
    """Keeps a request from going to a host that the user did not choose."""

    def redirect_request(self, *_arguments: object, **_options: object) -> None:
        return None


def _json_object(body: bytes) -> dict[str, Any] | None:
    try:
        found = json.loads(body)
    except (ValueError, RecursionError):
        return None
    return found if isinstance(found, dict) else None


class MirrorClient:
    """One mirror node. After a request that got no answer, it sends no more, so that nobody waits twice."""

    def __init__(self, url: str) -> None:
        self._base = url.rstrip("/").removesuffix(_API_PATH) + _API_PATH
        self._host = urlsplit(url).netloc  # the rest of the URL may hold an API key, so it is never shown
        proxies: dict[str, str] | None = {} if urlsplit(url).hostname in _LOOPBACK_HOSTS else None
        self._opener = urllib.request.build_opener(urllib.request.ProxyHandler(proxies), _NoRedirects)
        self._no_answer: Reply | None = None

    def get(self, path: str) -> Reply:
        """Return what the mirror node has at a path such as `topics/0.0.55`."""
        if self._no_answer:
            return self._no_answer
        query = "?transactions=false" if path.startswith("accounts/") else ""
        try:
            status, body = self._request(f"{self._base}/{path}{query}")
        except (OSError, HTTPException, ValueError):
            self._no_answer = self._unknown("gave no answer")
            return self._no_answer
        return self._read_reply(status, body)

    def _request(self, url: str) -> tuple[int, bytes]:
        try:
            with self._opener.open(url, timeout=TIMEOUT_SECONDS) as response:
                return response.status, response.read(_MAX_BODY_BYTES)
        except HTTPError as error:
            with error:
                return error.code, error.read(_MAX_BODY_BYTES)

    def _read_reply(self, status: int, body: bytes) -> Reply:
        record = _json_object(body or b"{}")
        if status not in (200, 400, 404):
            return self._unknown(f"answered with status {status}")
        if record is None or (status == 200 and not record.keys() & _RECORD_FIELDS):
            return self._unknown("did not answer as a mirror node does")
        is_empty_list = record.get("transactions") == [] and "account" not in record
        if status != 200 or is_empty_list:
            return Reply("missing", {})  # 400 means that no entity can have this id
        return Reply("deleted" if record.get("deleted") is True else "exists", record)

    def _unknown(self, what_happened: str) -> Reply:
        return Reply("unknown", {}, f"{self._host} {what_happened}")
