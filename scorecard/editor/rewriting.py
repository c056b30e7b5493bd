"""A config's text with some settings changed, and its comments and layout kept."""

import io
import re
from difflib import SequenceMatcher
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap, CommentedSeq
from ruamel.yaml.resolver import VersionedResolver
from ruamel.yaml.scalarstring import DoubleQuotedScalarString

from scorecard.labels import name_key, number_label

Changes = dict[tuple[str, ...], Any]
_PLAIN = re.compile(r"(?!(?i:null)$)-?\w([\w .\-]*[\w.])?")
_COMMENT = re.compile(r"(?m)(?:^|[ \t])(#.*?)\s*$")


class _AsText(VersionedResolver):
    """Leaves every value as the text that it is, as the config's loader does, so that none is spelled anew."""

    def resolve(self, kind: Any, value: Any, implicit: Any) -> Any:
        if isinstance(value, str) and value not in ("", "<<"):
            return self.DEFAULT_SCALAR_TAG
        return super().resolve(kind, value, implicit)


def rewritten(text: str, changes: Changes, *, includes: bool) -> str:
    """A setting that goes back to its default is removed, or set to null if the config `includes` a file."""
    yaml = _yaml_like(text)
    content = yaml.load(text)
    unchanged = _dumped(yaml, content)
    for keys, value in changes.items():
        _change(content, keys, value, includes)
    lines = _patched(text.removesuffix("\n").split("\n"), unchanged, _dumped(yaml, content))
    kept = "\n".join(lines)
    # A comment within a value that was replaced has no place of its own any more.
    lost = [comment for comment in _COMMENT.findall(text) if comment not in kept]
    return "\n".join([*lines, *lost, ""])


def commented(text: str, section: str, comment: str) -> str:
    """With a line of comment above a section, or at the end if the section starts no line."""
    found = re.search(rf"(?m)^{section}\s*:", text)
    place = found.start() if found else len(text)
    return f"{text[:place]}# {comment}\n{text[place:]}"


def _yaml_like(text: str) -> YAML:
    yaml = YAML()
    yaml.Resolver, yaml.preserve_quotes, yaml.width = _AsText, True, 2**20
    nested = re.search(r"(?m)^ +(?=[^\s#-])", text)
    indent = len(nested[0]) if nested else 2
    yaml.indent(mapping=indent, sequence=indent + 2, offset=indent)
    return yaml


def _dumped(yaml: YAML, content: Any) -> list[str]:
    stream = io.StringIO()
    yaml.dump(content, stream)
    return stream.getvalue().removesuffix("\n").split("\n")


def _change(section: CommentedMap, keys: tuple[str, ...], value: Any, includes: bool) -> None:
    spellings = [key for key in section if key == keys[0]] or [
        key for key in section if name_key(key) == name_key(keys[0])
    ]
    key = spellings[0] if spellings else _node(keys[0])
    if len(keys) == 1:
        if value is not None or includes or section.merge:
            section[key] = _node(value)
        elif key in section:
            del section[key]
        return
    inner = section.get(key)
    if not isinstance(inner, CommentedMap):
        inner = CommentedMap()
    elif inner.anchor.value or key not in dict(section.non_merged_items()):  # other settings share it
        inner = CommentedMap(inner.items())
    _change(inner, keys[1:], value, includes)
    if inner:
        section[key] = inner
    elif key in section:
        del section[key]


def _node(value: Any) -> Any:
    if value is None or isinstance(value, bool):
        return {None: "null", True: "true", False: "false"}[value]
    if isinstance(value, int | float):
        return number_label(value)
    if isinstance(value, str):
        return value if _PLAIN.fullmatch(value) else DoubleQuotedScalarString(value)
    if isinstance(value, dict):
        node: Any = CommentedMap((_node(key), _node(each)) for key, each in value.items())
    else:
        node = CommentedSeq(map(_node, value))
    node.fa.set_flow_style()
    return node


def _patched(original: list[str], unchanged: list[str], changed: list[str]) -> list[str]:
    """The changed lines, with each new setting above the comments that lead the next section."""
    # Where writing only respaced a line, as in `{ a: 1 }`, it keeps its own spacing.
    own = list(unchanged)
    if len(original) == len(unchanged):
        own = [was if _indent(was) == _indent(now) else now for was, now in zip(original, unchanged, strict=True)]
    lines: list[str] = []
    for operation, start, end, new_start, new_end in SequenceMatcher(None, unchanged, changed, False).get_opcodes():
        new = own[start:end] if operation == "equal" else changed[new_start:new_end]
        place = len(lines)
        if operation == "insert":
            while place and _leads_what_follows(lines[place - 1], _indent(new[0])):
                place -= 1
        elif operation != "equal":
            new += [line for line in own[start:end] if line.lstrip().startswith("#") and line not in changed]
        lines[place:place] = new
    return lines


def _leads_what_follows(line: str, indent: int) -> bool:
    return indent > 0 and (not line.strip() or (line.lstrip().startswith("#") and _indent(line) < indent))


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
