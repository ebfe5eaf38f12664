"""Keeping secrets out of our output.

The values of secret variables are hidden everywhere (see `secret_values.py`). Other secrets are found by their label or
their form. Checksums, addresses and transaction hashes stay. A command line is shown as an outline, which leaves out
every value that is not known to be harmless.
"""

from __future__ import annotations

import re
from typing import Any

from .bip39_words import WORDS
from .secret_values import HIDDEN, hide_known_secrets

__all__ = ["HIDDEN", "command_outline", "redact", "redact_json"]

_GAP = r"(?:[ \t]|\\?\r?\n|\\n){0,40}"  # also a continued line
_AFTER_OPENING_QUOTE = r"(?![\s,}\])])"  # a quote before one of these closes a string, as in `pattern: 'API_KEY='`
_QUOTED = rf"""\\?"{_AFTER_OPENING_QUOTE}[^"]{{1,4000}}"|'{_AFTER_OPENING_QUOTE}[^']{{1,4000}}'"""
_BARE = r"""[^\s"'`,;\\]+"""
_REFERENCE_OR_ID = r"[$<{]|\[hidden|\d+\.\d+\.\d+\b|0x[0-9a-fA-F]{40}\b|process\.env"
_PLACEHOLDER = r"(?:0x)?(?:\.\.\.|…|\[\w-\w)"  # an ellipsis, or the start of a pattern such as [0-9a-f]
# After a label, these words say something about the secret, as in "API_KEY: not set". They are not its value.
_STATE_WORD = (
    r"(?i:missing|wrong|found|set|unset|not|no|none|null|undefined|empty|invalid|expired|required|optional|true|false"
    r"|string|never|must|please|expected|the|an?)(?=[.,;:!]?(?:[\s\"'`)]|$))"
)
_NO_SECRET = rf"""(?!\\?["']?(?:{_REFERENCE_OR_ID}|{_PLACEHOLDER})|{_STATE_WORD}|""|'')"""
_KEY = r"(?<!public_)(?<!public)(?<!storage_)(?<!storage)key"
_SECRET_NAME_END = rf"(?:{_KEY}|secret|token|pass(?:word|wd|phrase)?|pwd|credentials?|[_-](?:pk|pat|auth|seed))"
# In prose and in YAML a plain "token:" or "key:" is seldom followed by a secret.
_SECRET_LABEL_END = (
    r"(?:(?-i:KEY|TOKEN|_PK|_PASS)|secret|pass(?:word|wd|phrase)|cookie"
    r"|(?:private|secret|operator|deployer|signer|signing|api|access|auth|bearer|session|license)[ _-]?(?:key|token))"
)
_PHRASE_LABEL = r"(?:mnemonic(?:[ _-]?phrase)?s?|(?:seed|recovery)[ _-]?(?:phrase|words)|ニーモニック|シードフレーズ)"
_TICKER = r"token=(?-i:[A-Z]{2,5})\b"  # as in /swap?token=USDC
_AUTH_SCHEME = r"(?:bearer|basic|token)"
_VALUE = rf"{_NO_SECRET}(?:{_QUOTED}|{_BARE})"
_BETWEEN_WORDS = r"(?:,?[ \t\r\n]{1,20}(?:\d\d?[.)] )?|,)"
_MIN_PHRASE_WORDS = 12
_SHORT_WORDS = rf"(?<![A-Za-z0-9])(?:[a-z]{{3,8}}{_BETWEEN_WORDS}){{{_MIN_PHRASE_WORDS - 1},}}[a-z]{{3,8}}\b"
_RANDOM = r"(?=[\w-]{0,200}?(?:[A-Za-z]\d[A-Za-z0-9]{10}|[A-Za-z0-9]{10}\d[A-Za-z]|[A-Za-z0-9]{16}))[\w-]{20,}"

# The first group of each pattern is kept, and the rest of its match is hidden.
_SECRET_PATTERNS = (
    # A PEM key.
    r"(-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----)(?s:.{1,10000}?)(?=-----END|\Z)",
    # A recovery phrase after its label.
    (
        rf"(?i)({_PHRASE_LABEL}(?:[*`\"']{{0,3}}[ \t]?[:=\uff1a][*]{{0,2}}|(?<=-mnemonic)|(?<=-phrase))"
        rf"{_GAP}(?:[|>]-?|```\w*)?{_GAP})"
        rf"{_NO_SECRET}(?:{_QUOTED}|`[^`]{{1,400}}`"
        r"|\w+(?:(?:[ \t,\u3000]|\\?\r?\n(?![ \t]*\r?\n)){1,40}\w+\b(?![:=])){0,48})"
    ),
    # API_KEY=value
    rf"(?i)((?!{_TICKER}){_SECRET_NAME_END}[ \t]?=(?![=>])(?:[ \t]|(?=\\\r?\n){_GAP})?){_VALUE}",
    # password: value
    rf"(?i)({_SECRET_LABEL_END}[\"'*`]{{0,3}}:[*]{{0,2}}[ \t](?:[|>]-?{_GAP})?[ \t]*`?){_VALUE}",
    # --private-key value
    rf"(?i)((?<![\w-])--[\w-]{{0,40}}{_SECRET_NAME_END}s?(?=[\s\\]){_GAP})(?!-){_VALUE}",
    # Authorization: Bearer value
    (
        rf"(?i)(authorization[\"']?: ?[\"']?(?:{_AUTH_SCHEME} |(?!{_AUTH_SCHEME}[ `\"']))|\bbearer (?=\S{{0,60}}\d))"
        rf"{_NO_SECRET}{_BARE}"
    ),
    # curl -u user:password
    r"""((?<!\S)(?:-u|--user) ["']?[^\s:]{1,100}:)(?!\$)[^\s"']+""",
    # A `privateKeyEnv` that holds something other than a variable's name.
    r"""(privateKeyEnv["']?:[ \t]+)(?![ \t]|\[hidden|["']?[A-Z_][A-Z0-9_]*["']?(?:[\s,}]|$))[^\r\n#,}]+""",
    # The login in a URL.
    r"(://)[^\s/]{1,400}(?=@)",
    # A key in the path or query of a URL.
    rf"(://[^\s/]{{1,200}}/(?:[^\s/]{{0,100}}[/=]){{0,8}}?)(?!0x|[0-9a-f]{{40}}){_RANDOM}",
    # A JSON Web Token.
    r"()\beyJ[\w-]{10,}\.[\w.-]{10,}",
    # A token with the prefix of a well-known service.
    r"()\b(?:sk|gh[pousr]|github_pat|glpat|npm|xox[abp])[-_](?=[\w-]{0,60}\d)[\w-]{20,}",
)
_HEX = r"(?<![0-9a-fA-F])[0-9a-fA-F]{32,}"
# What every ED25519 or ECDSA key starts with. Secret patterns hold these, without a key after them.
_DER_HEADERS = ("302e020100300506032b657004220420", "3030020100300706052b8104000a04220420")
_CALLED_A_HASH = (
    r"(?i)(?:sha-?\d*|md5|hash(?:es)?|checksum|integrity|digest|commit|\btx|transactions?|results)(?![a-z])"
)


def _hide_after_label(found: re.Match[str]) -> str:
    """Hide a match after its first group. Line breaks stay, so a file can be compared with its redacted form."""
    return found[1] + re.sub(r"\S[^\r\n]*", HIDDEN, found[0][len(found[1]) :])


def _hide_hex_key(found: re.Match[str]) -> str:
    """Hide hexadecimal digits that may be a key.

    A key looks like a hash. So digits of a key's length stay only if the words before them call them a hash.
    """
    digits, before = found[0], found.string[max(0, found.start() - 60) : found.start()].rpartition("\n")[2]
    if digits.lower() in _DER_HEADERS:
        return digits
    labels = re.findall(rf"{_CALLED_A_HASH}|key", before)
    is_der_key = re.match("30[0-9a-f]{2}0201", digits.lower())
    harmless = len(digits) in (40, 96) or (labels and labels[-1].lower() != "key")
    return digits if harmless and not is_der_key else HIDDEN


def _hide_recovery_phrase(found: re.Match[str]) -> str:
    """Hide the wallet's recovery phrase in a run of short words, if it has one.

    A phrase has twelve or more words of the BIP-39 list in a row, of which one may be mistyped. A sentence does not:
    the list lacks plurals, past tenses and most small words.
    """
    text = found[0]
    words = list(re.finditer(r"[a-z]+", text))
    listed = [word[0] in WORDS for word in words]
    starts = [
        start
        for start in range(len(words) - _MIN_PHRASE_WORDS + 1)
        if sum(listed[start : start + _MIN_PHRASE_WORDS]) >= _MIN_PHRASE_WORDS - 1
    ]
    if not starts:
        return text
    begin, end = words[starts[0]].start(), words[starts[-1] + _MIN_PHRASE_WORDS - 1].end()
    return text[:begin] + re.sub(r"\S[^\r\n]*", HIDDEN, text[begin:end]) + text[end:]


def redact(text: str) -> str:
    """Hide every secret in `text`: first the values that we know, then whatever has a secret's label or form."""
    text = hide_known_secrets(text)
    for pattern in _SECRET_PATTERNS:
        text = re.sub(pattern, _hide_after_label, text)
    text = re.sub(_SHORT_WORDS, _hide_recovery_phrase, text)
    return re.sub(_HEX, _hide_hex_key, text)


def redact_json(value: Any) -> Any:
    """Return a copy of JSON data with the secrets hidden in every string."""
    if isinstance(value, dict):
        return {redact(name): redact_json(child) for name, child in value.items()}
    if isinstance(value, (list, tuple)):
        return [redact_json(child) for child in value]
    return redact(value) if isinstance(value, str) else value


# Flags that take no value, or one that names a part of the project.
_HARMLESS_FLAGS = (
    r"-(?:[wCFrRfnsy]|rf|ws)|--(?:|yes|silent|recursive|if-present|workspaces?|filter|cwd|prefix|dir|network|tags|config"
    r"|project|port|check|write|fix|noEmit|watch|reset|run|test|match-\w+|max-warnings|ignore-path|chain-id|mode|parallel)"
)
_SHELL_WORD = r"""(?:\\.|"(?:\\.|[^"\\])*"?|'[^']*'?|[^\s"'\\;&|()])+"""
_NAME_OR_PATH = r"[\w@./*:~^+,{}\[\]<>-]{1,100}"
_HARMLESS_VALUE = (
    r"\d{1,5}|true|false|production|development|test|(?:test|main)net|\.|\$\{?\w+\}?|[\w./*{},-]+/\*[\w./*{},-]*"
)
_SCRIPT_OR_CONFIG = r"[\w./-]+\.(?:[cm]?[jt]sx?|json|ya?ml|sol|sh|toml)"


def _shown_value(word: str, allowed_pattern: str) -> str:
    """Return a word of a command line if it is harmless or matches `allowed_pattern`. Otherwise hide it."""
    bare = word.strip("\"'")
    if address := re.match(r"(\w+://)(?:\S*@)?([\w.-]+(?::\d{1,5})?)(?=[/?]|$)(.*)", bare, re.S):
        return address[1] + address[2] + (f"/{HIDDEN}" if address[3].strip("/") else "")
    harmless = re.fullmatch(f"{_HARMLESS_VALUE}|{_SCRIPT_OR_CONFIG}|{allowed_pattern}", bare)
    return word if harmless and not re.search(r"(?=[A-Za-z]*\d)[A-Za-z0-9]{16}", bare) else HIDDEN


def _is_operator_or_flag(word: str) -> bool:
    return not word.strip(";&|()") or bool(re.fullmatch(r"--?[A-Za-z]?|--[\w:-]{1,40}|-[a-z]{2,4}", word))


def _shown_argument(word: str, *, may_be_flag_value: bool) -> str:
    """Return an argument or an assignment, with any value hidden that is not known to be harmless."""
    name, equals, value = word.partition("=")
    if equals and re.fullmatch(r"[\w:-]{1,60}", name):
        allowed_pattern = _NAME_OR_PATH if re.fullmatch(_HARMLESS_FLAGS, name) else ""
        return f"{name}={_shown_value(value, allowed_pattern)}"
    has_login = "@" in word.partition(":")[2]
    may_be_secret = may_be_flag_value or word.startswith("-") or has_login
    return _shown_value(word, "" if may_be_secret else _NAME_OR_PATH)


def command_outline(command: str) -> str:
    """Return a command line with its programs, scripts, paths and flags, but without the values that it passes."""
    shown: list[str] = []
    after_unknown_flag = False
    for word in re.findall(rf"{_SHELL_WORD}|[;&|()]+", redact(command[:10_000]).replace("\\\n", " "), re.S):
        if _is_operator_or_flag(word):
            after_unknown_flag = word.startswith("-") and not re.fullmatch(_HARMLESS_FLAGS, word)
        else:
            word = _shown_argument(word, may_be_flag_value=after_unknown_flag)
        if not (word == HIDDEN and shown[-1:] == [HIDDEN]):
            shown.append(word)
    return " ".join(shown)
