"""Recognises a PRD's sections by their headings. The whole heading must match, and not just one word of it."""

from __future__ import annotations

import re
import unicodedata

_OUT_OF_SCOPE = r"""(?x)
    (?:explicit(?:ly)?\ )?(?:non[- ]?goals?|out[- ]of[- ]scope)(?:\ (?:user\ )?(?:journeys|items|features|work))?
    | (?:what\ is\ |what's\ )?(?:not\ in\ scope|out\ of\ scope) | not\ in\ this\ increment
    | must\ not | what\ (?:the\ app|it)\ must\ not\ do
    | (?:future|later)\ (?:user\ )?(?:journeys|work|increments)
    | 非目標 | 対象外 | スコープ外 | やらないこと
"""
_JOURNEYS = r"""(?x)
    (?:(?:the|main|core|key|primary|required)\ )?(?:user\ )?(?:journeys?|flows?|stor(?:y|ies)|scenarios?|use\ cases?)
    | what\ the\ app\ must\ do | what\ users\ can\ do
    | (?:ユーザー?)?(?:ジャーニー|フロー|ストーリー|シナリオ) | ユースケース
    | (?:用户)?(?:旅程|故事|流程) | (?:사용자\ )?여정
    | (?:recorridos?|historias|jornadas?)(?:\ d(?:e|el|o)\ usu[aá]rios?)? | parcours(?:\ utilisateurs?)?
    | percors[oi](?:\ utente)? | nutzerreisen? | (?:пользовательские\ )?сценари[ий]
"""
_JOURNEY_WORD = r"""(?x)
    \b(?:journey|user\ flow|user\ stor|user\ scenario|use\ case|what\ the\ app\ must\ do|what\ users\ can\ do)
    | \b(?:recorrido|historias\ de\ usuario|parcours|jornada|percors|nutzerreise|сценари)
    | ジャーニー | ユーザーフロー | ユーザーストーリー | シナリオ | ユースケース | 旅程 | 用户故事 | 用户流程 | 여정
"""
_REMARK = r" ?[(:,/&]| [-\u2013\u2014] | (?:and|for|in (?:this|v\d))\b(?! increment$)"


def _label(heading: str) -> str:
    """Return a heading without its number, markup and closing remark: "3. Non-goals (v1)" gives "non-goals"."""
    text = " ".join(unicodedata.normalize("NFKC", heading[:200]).casefold().split())
    text = re.sub(r"^[\W\d_]+", "", text)
    return re.sub(r"[\W_]+$", "", re.split(_REMARK, text)[0])


def is_out_of_scope_heading(heading: str) -> bool:
    return bool(re.fullmatch(_OUT_OF_SCOPE, _label(heading)))


def is_journeys_heading(heading: str) -> bool:
    return bool(re.fullmatch(_JOURNEYS, _label(heading)))


def mentions_journeys(heading: str) -> bool:
    """Return whether a heading has a word for journeys. It may still mean something else: "Unsupported use cases"."""
    return bool(re.search(_JOURNEY_WORD, heading.casefold())) or _label(heading) in ("flows", "scenarios")
