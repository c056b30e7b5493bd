"""Opening a `model.json` of format 1, which release 0.1.0 wrote."""

import math
import re
from typing import Any

from scorecard.card.characteristic import Characteristic
from scorecard.card.schema import CardRecord, CharacteristicRecord
from scorecard.data.parsing.arrow import unambiguous
from scorecard.labels import number_label

_FRACTION = re.compile(r"-?[0-9]+\.[0-9]+(e-[0-9]+)?")
# Format 1 has no checksum, but every field was always written. These are the fields of each object, by its key.
_FIELDS = {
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


def migrate(content: dict[str, Any]) -> dict[str, Any]:
    """The fields of today's card. Raises ValueError if the file is not as it was written."""
    _check_fields("model", content)
    try:
        agree = all(_adds_up(content, side) for side in ("good", "bad"))
        agree = agree and all(map(_has_one_neutral, content["characteristics"]))
    except (TypeError, ValueError, OverflowError):
        agree = False
    if not agree:
        raise ValueError("its characteristics' points and counts do not add up to its training scores")
    items = [Characteristic.model_validate(item) for item in content["characteristics"]]
    fields = content | {"characteristics": tuple(map(CharacteristicRecord.of, items))}
    del fields["format_version"]
    record = CardRecord.model_validate(fields)
    if record.reading.decimal == ",":
        items = list(map(_with_decimal_commas, items))
    return {name: value for name, value in record if value is not None} | {"characteristics": items}


def _with_decimal_commas(item: Characteristic) -> Characteristic:
    """Release 0.1.0 spelled a workbook's number 1.5 with a dot. Under a decimal comma it now arrives as 1,5."""
    levels = item.bins.level_bins
    aliases: dict[str, int] = {}
    for level in filter(_FRACTION.fullmatch, levels):
        short = number_label(float(level))
        if level in (short, unambiguous(short)):
            aliases |= {spelling.replace(".", ","): levels[level] for spelling in (short, unambiguous(short))}
    unused = tuple((alias, code) for alias, code in aliases.items() if alias not in levels)
    return item.model_copy(update={"bins": item.bins.model_copy(update={"aliases": unused})})


def _check_fields(key: str, value: Any) -> None:
    for part in value if isinstance(value, list) else [value]:
        if not isinstance(part, dict):
            continue
        for name in _FIELDS[key].split():
            if name not in part:
                raise ValueError(f"it has lost the field {name} from its {key}")
            if name in _FIELDS:
                _check_fields(name, part[name])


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
