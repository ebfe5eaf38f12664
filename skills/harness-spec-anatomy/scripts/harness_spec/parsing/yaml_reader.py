"""Reads YAML 1.2 as npm's `yaml` package does, from the events of PyYAML's parser.

PyYAML's own loader implements YAML 1.1, in which `no` is false. For the harness `no` is a string, so a stage with
`enabled: no` is on. Working from events also lets us limit depth and aliases before they use much memory.
"""

from __future__ import annotations

import re
from typing import Any

import yaml

from . import limits
from .nodes import Document, DocumentError, Node, NodeStyle, Text, js_number, limit_error

_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_TYPE_BY_TAG = {
    "tag:yaml.org,2002:int": "number",
    "tag:yaml.org,2002:float": "number",
    "tag:yaml.org,2002:bool": "boolean",
    "tag:yaml.org,2002:null": "null",
}


def _spellings(words: str, value: object) -> dict[str, object]:
    return {form: value for word in words.split() for form in (word, word.title(), word.upper())}


_KEYWORDS = {"": None, **_spellings("~ null", None), **_spellings("true", True), **_spellings("false", False)}
_KEYWORDS_1_1 = {**_KEYWORDS, **_spellings("y yes on", True), **_spellings("n no off", False)}
_DECIMAL = r"[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?"

# npm takes these as ordinary text, where PyYAML refuses them or breaks the line. Each is swapped for one
# private-use character while parsing, which keeps every offset. So is the backslash of a surrogate escape.
_NEEDS_MASK = re.compile(r"\\\\|\\(?=u[dD][89a-fA-F])|[\x01-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u2028\u2029\ufeff]|\r(?!\n)")
_MASK_BASE = 0x100000
_LONE_CR = re.compile(r"\r(?!\n|$)")
_LINE_ENDS_REMEDY = "save the file with LF or CRLF line endings, because a CR alone does not end a line"

_REMEDY_BY_PYYAML_PROBLEM = {
    "mapping values are not allowed": "put quotes around a value that contains `: `, and check the indentation",
    "unknown escape": "use single quotes, because a backslash is ordinary text inside them",
    "cannot start any token": "indent with spaces, not tabs, and quote a value that starts with ` or @ or %",
    "tab character": "indent with spaces, not tabs",
    "alphabetic or numeric": "put quotes around a value that starts with * or &",
    "expected ':'": "write each key with an ASCII colon and a space after it",
    "',' or ']'": "close the list, and quote any entry that contains brackets",
    "end of stream": "add the closing quote",
}


def parse_plain_scalar(word: str, legacy: bool = False) -> Any:
    """Return the value of an unquoted word. `legacy` is for files that start with `%YAML 1.1`."""
    keywords = _KEYWORDS_1_1 if legacy else _KEYWORDS
    if word in keywords:
        return keywords[word]
    digits = word.replace("_", "") if legacy and not word.startswith("_") else word
    binary_or_octal = "0b[01]{1,200}" if legacy else "0o[0-7]{1,200}"
    if re.fullmatch("0x[0-9a-fA-F]{1,200}|" + binary_or_octal, digits):
        return js_number(float(int(digits, 0)))
    if legacy and re.fullmatch(r"[-+]?0[0-7]{1,200}", digits):
        return int(digits, 8)
    if re.fullmatch(_DECIMAL, digits):
        return js_number(float(digits))
    if re.fullmatch(r"[-+]?\.(inf|Inf|INF)|\.(nan|NaN|NAN)", word):
        return float(word.replace(".", ""))
    return word


class _Anchor:
    def __init__(self, node: Node) -> None:
        self.node = node
        self.size = 0  # values inside it; 0 while it is still open
        self.uses = 1
        self.weight = 1  # npm multiplies the uses of anchors that hold aliases


class _OpenCollection:
    """A list or mapping whose end has not been read yet."""

    def __init__(self, node: Node, anchor: _Anchor | None, values_before: int) -> None:
        self.node, self.anchor, self.values_before = node, anchor, values_before
        self.key: Node | None = None
        self.weight = 1


class _TreeBuilder:
    def __init__(self, text: Text) -> None:
        self.text = text
        self.document = Document(text, Node(None, text))
        self.stack: list[_OpenCollection] = []
        self.anchors: dict[str, _Anchor] = {}
        self.masks: dict[int, str] = {}
        self.value_count = 0
        self.legacy = False
        self.started = False

    def build(self) -> Document:
        event: Any
        for event in yaml.parse(_NEEDS_MASK.sub(self._mask, self.text.content), Loader=_LOADER):
            start, end = event.start_mark.index, event.end_mark.index
            if isinstance(event, yaml.ScalarEvent):
                self._add_scalar(event, start, end)
            elif isinstance(event, yaml.CollectionStartEvent):
                self._open(event, start, end)
            elif isinstance(event, yaml.CollectionEndEvent):
                self._close(end)
            elif isinstance(event, yaml.AliasEvent):
                self._add_alias(str(event.anchor), start, end)
            elif isinstance(event, yaml.DocumentStartEvent):
                if self.started:
                    raise self._syntax_error(start, "a second document starts here", "remove this `---` line")
                self.started, self.legacy = True, event.version == (1, 1)
        if not self.started and (lone := _LONE_CR.search(self.text.content)):
            raise self._syntax_error(lone.start(), "the whole file is one comment", _LINE_ENDS_REMEDY)
        return self.document

    def _syntax_error(self, offset: int, problem: str, remedy: str) -> DocumentError:
        return DocumentError("syntax", self.text.place(offset), f"not valid YAML: {problem}", remedy)

    def _mask(self, match: re.Match[str]) -> str:
        """Return a private-use character in place of one that PyYAML would misread."""
        if len(match.group()) > 1:
            return match.group()
        self.masks[_MASK_BASE + ord(match.group())] = match.group()
        return chr(_MASK_BASE + ord(match.group()))

    def _unmask(self, word: str, style: str) -> str:
        """Put the masked characters back into a parsed scalar."""
        if style == '"':
            word = re.sub(
                chr(_MASK_BASE + ord("\\")) + "u([0-9a-fA-F]{4})", lambda escape: chr(int(escape[1], 16)), word
            )
            word = word.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        return word.translate(self.masks)

    def _add_scalar(self, event: Any, start: int, end: int) -> None:
        style: NodeStyle = event.style or ""
        content = self.text.content
        word = self._unmask(event.value, style) if self.masks else event.value
        value = word
        if event.tag is None and not style:
            value = parse_plain_scalar(word, legacy=self.legacy)
        elif event.tag in _TYPE_BY_TAG:
            typed = Node(parse_plain_scalar(word, legacy=self.legacy), self.text)
            if typed.type == _TYPE_BY_TAG[event.tag]:
                value = typed.value
        body = start
        if style in ("|", ">"):  # the header line may hold a comment, and the mark runs over trailing blank lines
            end = start + len(content[start:end].rstrip())
            header, newline, _ = content[start:end].partition("\n")
            if not newline:
                end = start + len(header.partition("#")[0].rstrip())
            body = min(start + len(header), end)
        elif style:
            self._check_delimited(start, end)
        self.document.scalars.append((body, end))
        node = Node(value, self.text, start, end, style)
        if anchor := self._register_anchor(event, node):
            anchor.size = 1
        self._add(node, size=1)

    def _check_delimited(self, start: int, end: int) -> None:
        """Refuse two things that PyYAML allows in quoted and bracketed values, and npm does not.

        They are a comment with no space before it, and a continued line that is not indented.
        """
        content = self.text.content
        if content[end : end + 1] == "#":
            raise self._syntax_error(end, "there is no space between a value and its comment", "put a space before `#`")
        if not self.stack or self.stack[-1].node.style != "block" or content.find("\n", start, end) < 0:
            return
        parent = self.stack[-1]
        indent = (parent.key or parent.node).place.column - 1
        quoted = content[end - 1] in "'\""
        for line in re.compile(r"\n( *)(\S)").finditer(content, start, end):
            closes = not quoted and line.end() == end and len(line[1]) == indent
            if len(line[1]) <= indent and not closes and (quoted or line[2] != "#"):
                raise self._syntax_error(line.start(2), "a value continues without indentation", "indent this line")

    def _register_anchor(self, event: Any, node: Node) -> _Anchor | None:
        if not event.anchor:
            return None
        node.shared = True
        self.anchors[event.anchor] = _Anchor(node)
        return self.anchors[event.anchor]

    def _open(self, event: Any, start: int, end: int) -> None:
        if len(self.stack) >= limits.MAX_DEPTH:
            raise limit_error(self.text.place(start), f"values are nested more than {limits.MAX_DEPTH} deep")
        empty: object = {} if isinstance(event, yaml.MappingStartEvent) else []
        node = Node(empty, self.text, start, end, "flow" if event.flow_style else "block")
        self.stack.append(_OpenCollection(node, self._register_anchor(event, node), self.value_count))

    def _close(self, end: int) -> None:
        closed = self.stack.pop()
        if closed.node.style == "flow":  # a block's mark runs on over the next key's comments
            closed.node.end = end
            self._check_delimited(closed.node.start, end)
        if closed.anchor:
            closed.anchor.size, closed.anchor.weight = self.value_count - closed.values_before + 1, closed.weight
        self._add(closed.node, size=1, weight=closed.weight)

    def _add_alias(self, name: str, start: int, end: int) -> None:
        anchor = self.anchors.get(name)
        if not anchor:
            raise self._syntax_error(start, "an alias has no anchor", "put quotes around a value that starts with *")
        if not anchor.size:
            raise DocumentError(
                "unreadable",
                self.text.place(start),
                "an alias refers to itself",
                "replace the alias with the value itself",
            )
        anchor.uses += 1
        if anchor.uses * anchor.weight > limits.MAX_ALIAS_USES:
            raise limit_error(self.text.place(start), f"aliases repeat a value {limits.MAX_ALIAS_USES} times or more")
        if len(self.stack) + _depth(anchor.node) > limits.MAX_DEPTH:
            raise limit_error(self.text.place(start), f"aliases nest values more than {limits.MAX_DEPTH} deep")
        node = Node(anchor.node.value, self.text, start, end, "alias")
        node.shared = True
        self._add(node, anchor.size, anchor.uses * anchor.weight)

    def _add(self, node: Node, size: int, weight: int = 1) -> None:
        """Add a finished node to the open collection. `size` is the number of values that it adds to the file."""
        self.value_count += size
        if self.value_count > limits.MAX_VALUES:
            raise limit_error(node.place, f"the file has more than {limits.MAX_VALUES:,} values")
        if not self.stack:
            self.document.root = node
            return
        parent = self.stack[-1]
        parent.weight = max(parent.weight, weight)
        parent.node.end = max(parent.node.end, node.end)
        if isinstance(parent.node.value, list):
            parent.node.value.append(node)
        elif parent.key is None:
            parent.key = node
        else:
            self._add_entry(parent.node.value, parent.key, node)
            parent.key = None

    def _add_entry(self, mapping: dict[str, Node], key: Node, node: Node) -> None:
        name = key.value if isinstance(key.value, str) else key.source
        if self.legacy and name == "<<" and not key.style:
            for merged in node.items or [node]:
                for inherited, value in merged.entries.items():
                    mapping.setdefault(inherited, value)
            return
        earlier = mapping.get(name)
        if earlier and earlier.key_or_self.type == key.type and not (self.legacy and self._is_merged(earlier)):
            first = earlier.key_or_self.place.line
            raise self._syntax_error(
                key.start, f"this key is already set on line {first}", "merge the two entries into one"
            )
        node.key = key
        mapping[name] = node

    def _is_merged(self, value: Node) -> bool:
        """Return whether `value` came into the open mapping through `<<`."""
        parent = self.stack[-1].node
        return value.start < parent.start or value.key_or_self.place.column > parent.place.column


def _depth(node: Node) -> int:
    return 1 + max(map(_depth, node.items or node.entries.values()), default=0)


def read_yaml(text: Text) -> Document:
    """Parse YAML, or raise `DocumentError`."""
    builder = _TreeBuilder(text)
    try:
        return builder.build()
    except yaml.MarkedYAMLError as error:
        # The error's own text quotes the line, which may hold a secret.
        problem = error.problem or "it cannot be parsed"
        mark = error.context_mark if "expected ':'" in problem or "end of stream" in problem else None
        offset = getattr(mark or error.problem_mark, "index", 0)
        remedy = next(
            (hint for fragment, hint in _REMEDY_BY_PYYAML_PROBLEM.items() if fragment in problem),
            "check indentation and quotes here",
        )
        cause = _invisible_fault_remedy(text, offset)
        raise DocumentError("syntax", text.place(offset), f"not valid YAML: {problem}", cause or remedy) from None
    except (yaml.YAMLError, UnicodeError):
        raise DocumentError(
            "syntax", text.place(0), "not valid YAML: it contains an invalid Unicode character", "remove it"
        ) from None


def _invisible_fault_remedy(text: Text, offset: int) -> str:
    """Return the remedy for a fault near `offset` that is hard to see in an editor, or ""."""
    before = text.content[:offset].rsplit("\n", 2)[-2:]
    nearby = "\n".join(before) + text.content[offset:].partition("\n")[0]
    if _LONE_CR.search(nearby):
        return _LINE_ENDS_REMEDY
    if text.content.startswith("```", offset):
        return "remove the Markdown code fence"
    if re.search("(?m)^[ -]*[A-Za-z]+(:[\u3000\xa0]|[\u3000\xa0]:)", nearby):
        return "replace the full-width or no-break space beside the colon with an ordinary one"
    if re.search("(?m)^ *[\u3000\xa0]", nearby):
        return "indent with ordinary spaces, not full-width or no-break ones"
    if re.search("(?m)^ *[A-Za-z]+\uff1a", nearby):
        return "replace the full-width colon with `: `"
    return ""
