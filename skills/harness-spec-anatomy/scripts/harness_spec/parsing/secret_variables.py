"""Deciding which variables hold a secret, and which hold an ordinary setting."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from urllib.parse import unquote

from .secret_values import looks_random

# These match one word of a variable's name.
_SECRET_WORD = (
    r"\w*(?:SECRET|PASSWORD|PASSWD|PASSPHRASE|MNEMONIC|CREDENTIAL|(?:API|PRIV|PRIVATE|ACCESS|AUTH)(?:KEY|TOKEN))S?"
    r"|PASS|PWD|PW|PK|SK|PAT|PRIVATE|PRIV|JWT|BEARER|COOKIE|AUTHORIZATION|SALT|WIF"
)
_MAYBE_SECRET_WORD = r"\w*(?:KEY|TOKEN)S?|AUTH|SEED|PHRASE|PIN"
# A last word that makes the variable a fact about a secret: TOKEN_NAME, KEY_TYPE, PASSWORD_FILE.
_SETTING_WORD = (
    r"IDS?|NAME|SYMBOL|ADDRESS|DECIMALS|SUPPLY|AMOUNT|MEMO|TYPE|FORMAT|ALGORITHM|CURVE|LENGTH|PATH|FILE|DIR|SOCK|ENV"
    r"|HOST|PORT|DOMAIN|USER|USERNAME|EMAIL|PROVIDER|MODE|METHOD|HEADER|ISSUER|AUDIENCE|NETWORK|REGION|VERSION"
    r"|TTL|TIMEOUT|EXPIRY|MS|SECONDS|LIMIT|ENABLED|STORE|HELPER"
)
_KEY_THAT_IS_NO_SECRET = (
    r"(?:PUBLIC|PUB|PUBLISHABLE|STORAGE|CACHE|SORT|PARTITION|CONFIG)_?KEY|(?:MAX|MIN|NUM)_\w*TOKENS"
)
_PUBLIC_VALUE = r"""(?xi)
      \d+\.\d+\.\d+(?:-[a-z]{5})?       # a Hedera id, or a version
    | 0x[0-9a-f]{40}                    # an EVM address
    | \$\{\w+\} | \$(?-i:[A-Z_]+)       # another variable
    | <.*> | your[ _-][a-z _-]+ | change[_-]?me | placeholder | x+ | (?:0x)?0+
    | true | false | null | undefined | enabled | disabled | required | missing | default | example | password | secret
    | development | production | testing | localhost | (?:test|main|preview)net
"""
_URL = r"[A-Za-z][\w+.:-]*://"
_MIN_LENGTH = 6
_MIN_MIXED_LENGTH = 4  # for a value with both letters and digits, which is seldom an ordinary word
_MAX_SETTING_WORD = 11  # PAYMENT_TOKEN=HBARX names a token, but a longer word may be one


def _is_named_as_secret(name: str, value: str) -> bool:
    words = re.findall(r"[A-Z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name).upper())
    if not words or re.search(_KEY_THAT_IS_NO_SECRET, "_".join(words)):
        return False
    if any(re.fullmatch(_SECRET_WORD, word) for word in words):
        return not re.fullmatch(_SETTING_WORD, words[-1]) or looks_random(value)
    if any(re.fullmatch(_MAYBE_SECRET_WORD, word) for word in words) and not re.fullmatch(_SETTING_WORD, words[-1]):
        is_credential = not {"API", "ACCESS", "OPERATOR", "DEPLOYER", "SIGNER"}.isdisjoint(words)
        return is_credential or not (value.isalpha() and len(value) <= _MAX_SETTING_WORD)
    return False


def _can_be_secret(value: str) -> bool:
    is_mixed = re.search(r"\d", value) and re.search(r"[A-Za-z]", value)
    if len(value) < (_MIN_MIXED_LENGTH if is_mixed else _MIN_LENGTH):
        return False
    is_path = value.startswith(("./", "../", "~/")) or (os.path.isabs(value) and os.path.exists(value))
    return not is_path and not re.fullmatch(_PUBLIC_VALUE, value)


def _secrets_in_url(url: str) -> Iterator[str]:
    """Yield a URL's password, and the keys in its path and query. The rest of the URL is public."""
    login, _, address = url.partition("://")[2].rpartition("@")
    user, _, password = login.partition(":")
    if password and password != user:  # postgres:postgres is a default, and a common word
        yield from (password, unquote(password))
    for name, value in re.findall(r"[?&;]([\w-]+)=([^&;#]+)", address):
        if _is_named_as_secret(name, value):
            yield from (value, unquote(value))
    for part in (user, *re.split(r"[/?&=#]", address)[1:]):
        if re.fullmatch(r"(?!0x)[\w-]{20,}", part) and looks_random(part):
            yield part


def _secrets_in_value(value: str) -> Iterator[str]:
    """Yield each line of a secret value, and the parts that a program may print alone."""
    for line in (value if "\n" not in value else "", *re.split(r"[\r\n]+|\\n", value)):
        if not line.startswith("-----"):  # the first and last lines of a PEM key are the same for everyone
            yield line.strip()
            yield re.split(r"\s+#", line)[0].strip().strip("\"'")


def secrets_in_variable(name: str, value: str, always_secret: bool = False) -> set[str]:
    """Return the secrets in a variable's value, or nothing for an ordinary setting.

    With `always_secret` the name is not looked at. An account id or a placeholder is still no secret.
    """
    value = value.strip()
    if re.match(_URL, value):
        return set(filter(_can_be_secret, _secrets_in_url(value)))
    if always_secret or _is_named_as_secret(name, value):
        return set(filter(_can_be_secret, _secrets_in_value(value)))
    return set()
