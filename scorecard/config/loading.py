"""From YAML, `--set` and keyword arguments to validated settings."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, TypeVar, get_args

import yaml
from pydantic import BaseModel, ValidationError

from scorecard.config.data import Database, Origin
from scorecard.config.include import overlaid
from scorecard.config.settings import Config
from scorecard.errors import ConfigError
from scorecard.limits import MAX_CONFIG_BYTES, MAX_CONFIG_VALUES
from scorecard.wording import listed, shown, suggestion

M = TypeVar("M", bound=BaseModel)
_MAX_DEPTH = 12
_DATA_FILES = ("path", "dictionary")
# On the command line these start no comment, tag or alias. While YAML is parsed, private-use characters stand in.
_MARKS = "#?!*&@%|>`"
_STAND_INS = "".join(chr(0xF0000 + number) for number in range(len(_MARKS)))
_HIDE_MARKS, _SHOW_MARKS = str.maketrans(_MARKS, _STAND_INS), str.maketrans(_STAND_INS, _MARKS)
_IN_QUOTES = re.compile(r"(?s)'(?:[^']|'')*'" r'|"(?:[^"\\]|\\.)*"')
_ONLY_MARKS = re.compile(r"""[^\w~]|[^\w\s~'"\[{]+|%.*""")
_UNQUOTED_ERROR = re.compile(r"""(?m)^[^#'"\n]*[-:,\[] +(#(?:N/A|DIV/0!|REF!|VALUE!|NUM!|NULL!|NAME\?))""")


class _Loader(yaml.SafeLoader):
    """A YAML loader for configs.

    Leaves every scalar but null as text, for the setting's own type to interpret.

    Plain YAML would read the category NO as false, 007 as 7 and 12:30 as 750.
    """

    yaml_implicit_resolvers = {
        first: [(tag, pattern) for tag, pattern in resolvers if tag.endswith((":null", ":merge"))]
        for first, resolvers in yaml.SafeLoader.yaml_implicit_resolvers.items()
    }

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode):
                if key.value in seen:
                    raise yaml.MarkedYAMLError(problem=f"{key.value} is given twice", problem_mark=key.start_mark)
                seen.add(key.value)
        return super().construct_mapping(node, deep)


class _CommandLineLoader(_Loader):
    """A YAML loader for the values of --set. Puts back the marks that were hidden from the parser."""

    def construct_scalar(self, node: Any) -> str:
        return str(super().construct_scalar(node)).translate(_SHOW_MARKS)


class _Located(BaseModel):
    """An origin under its key in the config, so that messages name its settings in full."""

    data: Origin


def load_config(path: Path, changes: Sequence[str] = (), data: Path | None = None, out: Path | None = None) -> Config:
    """Paths in the file are relative to the file. Those from the command line are relative to where it runs."""
    content = _content(path, "It needs at least data.path and target.")
    given: dict[str, Any] = {}
    apply_changes(given, changes)
    apply_changes(content, changes)
    if data is not None:
        for settings in (given, content):
            _assign(settings, ["data", "path"], str(data.absolute()))
    content = _giving_way(content, given)
    if out is not None:
        content["output"] = str(out.absolute())
    source = str(path)
    if isinstance(content.get("include"), str):
        included = _beside(path, Path(content["include"]))
        source = f"{path} with {content['include']}"
        content = overlaid(_giving_way(_included(included, path), content), content) | {"include": included}
    config = validated(Config, content, source)
    files = {key: _beside(path, file) for key in _DATA_FILES if (file := getattr(config.data, key))}
    if config.benchmark and config.benchmark.model:
        benchmark = config.benchmark.model_copy(update={"model": _beside(path, config.benchmark.model)})
        config = config.model_copy(update={"benchmark": benchmark})
    located = config.data.model_copy(update=files)
    return config.model_copy(update={"data": located, "output": _beside(path, config.output)})


def _giving_way(content: dict[str, Any], over: dict[str, Any]) -> dict[str, Any]:
    """A file that is named `over` some settings takes the place of their query, and a query that of their file."""
    if not isinstance(content.get("data"), dict) or not isinstance(over.get("data"), dict):
        return content
    named = {key for key in Origin.model_fields if over["data"].get(key) is not None}
    replaced = Origin.model_fields.keys() - named if named else set()
    return content | {"data": {key: value for key, value in content["data"].items() if key not in replaced}}


def take_location(content: dict[str, Any], file: Path | None) -> Path | Database:
    """The file that a command was given, or else the query that its `--set` gave, which is taken out of `content`."""
    database = content["data"].pop("database", None) if isinstance(content.get("data"), dict) else None
    if file is None and database is None:
        raise ConfigError(
            'Give a data file, or a query with --set data.database.url_env=NAME --set "data.database.query=SELECT ...".'
        )
    return validated(_Located, {"data": {"path": file, "database": database}}, "the command").data.location


def _content(path: Path, advice: str) -> dict[str, Any]:
    text = _read(path)
    if unquoted := _UNQUOTED_ERROR.search(text):
        line = text.count("\n", 0, unquoted.end()) + 1
        raise ConfigError(f"{path}, line {line}: YAML takes {unquoted[1]} for a comment. Write it as '{unquoted[1]}'.")
    content = parse_yaml(text, str(path))
    if not isinstance(content, dict):
        raise ConfigError(f"{path} holds no settings. {advice}")
    return content


def _included(path: Path, config: Path) -> dict[str, Any]:
    """The settings of an included file, with its paths written out in full."""
    if not path.is_file():
        raise ConfigError(f"{config} includes {path}, which is not a file. The path is relative to the config.")
    content = _content(path, f"Remove include from {config}, or name a run's bins.yaml.")
    if content.get("include") is not None:
        raise ConfigError(f"{config} includes {path}, which has an include of its own. Only the config can have one.")
    paths = [(content.get("data"), key) for key in _DATA_FILES]
    for section, key in (*paths, (content, "output"), (content.get("benchmark"), "model")):
        if isinstance(section, dict) and isinstance(section.get(key), str):
            section[key] = _beside(path, Path(section[key]))
    return content


def _beside(config: Path, path: Path) -> Path:
    try:
        return (config.parent / path.expanduser()).resolve()
    except (RuntimeError, ValueError, OSError):
        raise ConfigError(f"{config}: {shown(path)} is not a usable path. Write it out in full.") from None


def apply_changes(content: dict[str, Any], changes: Sequence[str]) -> None:
    for change in changes:
        key, equals, value = change.partition("=")
        if not equals or not key.strip():
            raise ConfigError(f"--set {change}: expected key.path=value, such as model.method=woe.")
        keys = key.strip().split(".")
        if keys[0] == "features" and len(keys) > 3:  # a column's name may hold dots
            keys = [keys[0], ".".join(keys[1:-1]), keys[-1]]
        # SQL is taken as it is typed. YAML would fold its lines, so that a comment took in the rest of the query.
        is_rule = keys[:2] == ["policy", "rules"] and (len(keys) == 3 or keys[3:] == ["where"])
        is_rule = is_rule and value.strip() not in ("", "null") and not value.startswith("{")
        is_sql = (is_rule or keys == ["data", "database", "query"]) and not _IN_QUOTES.fullmatch(value)
        _assign(content, keys, value if is_sql else _typed_value(value, f"--set {key}"))


def _typed_value(value: str, source: str) -> Any:
    # Marks alone, as in data.decimal=, or data.missing=---, are YAML syntax but can only mean themselves.
    if _ONLY_MARKS.fullmatch(value):
        return value
    return parse_yaml(value.translate(_HIDE_MARKS), source, _CommandLineLoader)


def validated(model: type[M], content: dict[str, Any], source: str) -> M:
    try:
        return model.model_validate(_without_nulls(content))
    except ValidationError as error:
        problems = [_problem(model, problem) for problem in error.errors()[:30]]
        raise ConfigError("\n- ".join([f"Wrong settings in {source}:", *dict.fromkeys(problems)])) from None


def parse_yaml(text: str, source: str, loader: type[_Loader] = _Loader) -> Any:
    try:
        content = yaml.load(text, loader)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise ConfigError(f"{source}{line} is not valid YAML: {error.problem}.{_yaml_hint(error, text)}") from None
    except (yaml.YAMLError, RecursionError, ValueError, KeyError, AttributeError) as error:
        raise ConfigError(f"{source} is not valid YAML: {str(error).splitlines()[0]}.") from None
    _check_size(content, source)
    return content


def _yaml_hint(error: yaml.MarkedYAMLError, text: str) -> str:
    if "'\\t'" in str(error.problem):
        return " Indent with spaces, not tabs."
    if odd := re.search(r"(?m)(^ *|:)\xa0", text):
        line = text.count("\n", 0, odd.start()) + 1
        return f" Line {line} has a no-break space, as text from a web page may. Type an ordinary one."
    return " Check the indentation, and put a value with marks in single quotes: ',' or '%d/%m/%Y' or 'C:\\loans.csv'."


def _read(path: Path) -> str:
    try:
        if path.stat().st_size > MAX_CONFIG_BYTES:
            raise ConfigError(
                f"{path} is over the limit of {MAX_CONFIG_BYTES:,} bytes for a config. Is it a data file?"
            )
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise ConfigError(f"Can't read the config {path}: {error.strerror}.") from None
    except UnicodeError:
        raise ConfigError(f"{path} is not UTF-8 text. Save the config with the UTF-8 encoding.") from None


def _check_size(content: Any, source: str) -> None:
    """Aliases can make a small file stand for billions of values, or for itself."""
    level, values = [content], 0
    for _ in range(_MAX_DEPTH):
        nested = [item for item in level if isinstance(item, dict | list)]
        values += sum(map(len, nested))
        if values > MAX_CONFIG_VALUES:
            break
        if not (level := [inner for item in nested for inner in (item.values() if isinstance(item, dict) else item)]):
            return
    raise ConfigError(f"{source} is over the limit of {MAX_CONFIG_VALUES:,} values or {_MAX_DEPTH} levels of nesting.")


def _assign(content: dict[str, Any], keys: list[str], value: Any) -> None:
    for key in keys[:-1]:
        if not isinstance(section := content.get(key) or {}, dict):
            raise ConfigError(f"Can't set {'.'.join(keys)}: {key} is a single value, with no settings under it.")
        # A copy, since a YAML alias may share this section with another feature.
        content[key] = dict(section)
        content = content[key]
    content[keys[-1]] = value


def _without_nulls(content: Any) -> Any:
    """A key with nothing after it, as when its lines are commented out, takes its default."""
    if not isinstance(content, dict):
        return content
    return {key: _without_nulls(value) for key, value in content.items() if value is not None}


def _problem(model: type[BaseModel], error: Any) -> str:
    where = ".".join(map(str, error["loc"]))
    if error["type"] == "extra_forbidden":
        keys = _keys_at(model, error["loc"][:-1])
        return f"{where} is not a setting.{suggestion(str(error['loc'][-1]), keys) or f' Use {listed(keys, 20)}.'}"
    if error["type"] == "missing":
        return f"{where} is required."
    if error["type"] == "value_error":
        return f"{where}: {error['ctx']['error']}." if where else f"{error['ctx']['error']}."
    if error["type"].startswith("date_"):
        return f"{where} takes a date written as 2024-01-31, not {shown(error['input'])}."
    if error["type"] == "model_type":
        return f"{where} takes settings ({listed(_keys_at(model, error['loc']))}), not {shown(error['input'])}."
    return f"{where}: {error['msg'][0].lower()}{error['msg'][1:]}, not {shown(error['input'])}."


def _keys_at(model: Any, location: Sequence[Any]) -> list[str]:
    for key in location:
        fields = getattr(model, "model_fields", {})
        model = fields[key].annotation if key in fields else get_args(model)[-1]
        if type(None) in get_args(model):
            model = get_args(model)[0]
    return list(model.model_fields)
