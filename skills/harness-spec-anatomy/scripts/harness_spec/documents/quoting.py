"""Users' text on its way into our output: it stays text, on one line, and gives away no secret."""

from __future__ import annotations

import re
from collections.abc import Iterable

HIDDEN = "[hidden]"
_SECRETS = (
    r"(?<![0-9a-fA-F])(?!(?<=0x)[0-9a-fA-F]{40}\b)[0-9a-fA-F]{32,}"  # keys, but not EVM addresses
    r"|\beyJ[\w-]{10,}\.[\w.-]{10,}|\b(?:sk|ghp|gho|npm|xox[abp])[-_](?=[\w-]{0,60}\d)[\w-]{20,}"
    r"|(?<=://)[^\s/:@]{1,100}:[^\s/@]{1,200}(?=@)"
)
_ASSIGNED = (
    r"""((?:KEY|SECRET|TOKEN|PASSWORD|MNEMONIC)(?:[ \t]*=|["']?:[ \t])[ \t]*|--(?:private-key|password|mnemonic)[ =]"""
    r"""|privateKeyEnv["']?:[ \t]+(?![ \t]|["']?[A-Z_][A-Z0-9_]*["']?(?:[\s,}]|$)))"""
    r"""(?!\$|\[hidden)("[^"\n]+"|'[^'\n]+'|(?<=Env: )[^\r\n#,}]+|[^\s"'`,;]+)"""
)


def redact(text: str) -> str:
    return re.sub(_SECRETS, HIDDEN, re.sub(_ASSIGNED, rf"\1{HIDDEN}", text))


def printable(text: str) -> str:
    """Line breaks, terminal escapes and direction marks, shown as their escape sequences."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() or c in "\u3000\xa0\u200d" else ascii(c)[1:-1] for c in text)


def safe(text: str) -> str:
    return printable(redact(text))


def clip(text: str, most: int = 100) -> str:
    text = redact(text[: most * 20])  # before cutting, or the front of a secret would get through
    return text if len(text) <= most else text[: most - 3] + "..."


def code(text: object) -> str:
    return f"`{clip(str(text))}`"


def listed(words: Iterable[object], most: int = 5) -> str:
    unique = list(dict.fromkeys(words))
    more = f" and {len(unique) - most} more" if len(unique) > most else ""
    return ", ".join(map(code, unique[:most])) + more
