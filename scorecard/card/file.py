"""Reading and writing `model.json`, and telling whether it is still as it was written."""

import hashlib
import json
import math
from pathlib import Path
from typing import Any

from scorecard.errors import ConfigError

FORMAT_VERSION = 2
_ADVICE = "Give the model.json of a run, unedited."

# Format 1 has no checksum, but every field was always written. These are the fields of each object, by its key.
_FORMAT_1_FIELDS = {
    "model": "format_version method target reading scale characteristics cutoff costs baseline",
    "target": "column bad good",
    "reading": "columns id weight date date_format separator decimal encoding sheet missing percent ignore",
    "scale": "points odds pdo",
    "characteristics": "name reason bins points good bad trend min max statistics",
    "bins": "kind cuts groups special",
    "statistics": "chi_square df p_value vif coefficient std_error",
    "costs": "accept_bad reject_good",
    "baseline": "scores good bad rows effective_rows unit bad_factor train_gini test_gini",
}
# Counts are written to ten digits.
_ROUNDING = 2e-9


def encode(fields: dict[str, Any]) -> bytes:
    """The file for a card with these fields."""
    content = {"format_version": FORMAT_VERSION, **fields}
    return json.dumps(content | {"checksum": _checksum(content)}, indent=1, ensure_ascii=False).encode() + b"\n"


def read(file: Path) -> dict[str, Any]:
    """The card's fields, from a file of any format so far."""
    try:
        content = json.loads(file.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise ConfigError(f"Can't read the model {file}: {error.strerror}. {_ADVICE}") from None
    except (ValueError, RecursionError) as error:
        raise ConfigError(f"{file} is not a model: {error}. {_ADVICE}") from None
    version = content.get("format_version") if isinstance(content, dict) else None
    if not isinstance(version, int):
        raise ConfigError(f"{file} is not a model: it has no format_version. {_ADVICE}")
    if version > FORMAT_VERSION:
        raise ConfigError(f"{file} has format {version} and this release reads {FORMAT_VERSION}. Upgrade the package.")
    if version == 1 and "checksum" not in content:
        _check_format_1(file, content)
    elif content.pop("checksum", None) != _checksum(content):
        raise damaged(file, "it was changed after it was written, and no longer matches its checksum")
    del content["format_version"]
    return content


def damaged(file: Path, how: str) -> ConfigError:
    return ConfigError(f"{file} is damaged: {how}. {_ADVICE}")


def _checksum(content: dict[str, Any]) -> str:
    """Of the values alone, since other programs change layout, key order and escapes, and write 600.0 as 600."""
    values = json.loads(json.dumps(content), parse_int=float, parse_float=lambda text: float(text) or 0.0)
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()


def _check_format_1(file: Path, content: dict[str, Any]) -> None:
    _check_fields(file, "model", content)
    try:
        agree = all(_adds_up(content, side) for side in ("good", "bad"))
        agree = agree and all(map(_has_one_neutral, content["characteristics"]))
    except (TypeError, ValueError, OverflowError):
        agree = False
    if not agree:
        raise damaged(file, "its characteristics' points and counts do not add up to its training scores")


def _check_fields(file: Path, key: str, value: Any) -> None:
    for part in value if isinstance(value, list) else [value]:
        if not isinstance(part, dict):
            continue
        for name in _FORMAT_1_FIELDS[key].split():
            if name not in part:
                raise damaged(file, f"it has lost the field {name} from its {key}")
            if name in _FORMAT_1_FIELDS:
                _check_fields(file, name, part[name])


def _adds_up(content: dict[str, Any], side: str) -> bool:
    """Whether the goods, or the bads, have the same number and total score by bin as by score."""
    items, baseline = content["characteristics"], content["baseline"]
    by_bin = [points * count for item in items for points, count in zip(item["points"], item[side], strict=True)]
    by_score = [score * count for score, count in zip(baseline["scores"], baseline[side], strict=True)]
    same_rows = all(math.isclose(sum(item[side]), sum(baseline[side]), rel_tol=_ROUNDING) for item in items)
    return same_rows and abs(sum(by_bin) - sum(by_score)) <= _ROUNDING * sum(map(abs, by_bin))


def _has_one_neutral(item: dict[str, Any]) -> bool:
    """Bins with no training rows add nothing to the totals, but they all had the same points."""
    bins = zip(item["points"], item["good"], item["bad"], strict=True)
    return len({points for points, good, bad in bins if not good + bad}) == 1
