"""What changed between two runs."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from scorecard.binning.bins import MISSING
from scorecard.card.card import Card
from scorecard.card.characteristic import Characteristic

# Smaller moves don't show in a report's four decimals.
_NEGLIGIBLE = 5e-5
_METRICS = ("auc", "gini", "ks", "brier", "approval_rate", "cost")


@dataclass(frozen=True)
class SavedRun:
    """A run folder, read back."""

    name: str
    summary: dict[str, Any]
    card: Card


class Change(NamedTuple):
    """One difference between two runs."""

    section: str
    item: str
    old: Any
    new: Any

    @property
    def change(self) -> float | None:
        numbers = all(isinstance(value, int | float) for value in (self.old, self.new))
        return self.new - self.old if numbers else None


def changes(old: SavedRun, new: SavedRun) -> list[Change]:
    return [
        *_differences("Data", _data(old), _data(new)),
        *_test_rows(old, new),
        *_differences("Config", _config(old), _config(new), negligible=0),
        *_features(old, new),
        *_differences("IV", _ivs(old), _ivs(new)),
        *_characteristics(old.card, new.card),
        *_differences("Points", {"Cut-off": old.card.cutoff}, {"Cut-off": new.card.cutoff}),
        *_differences("Metrics", _metrics(old), _metrics(new)),
    ]


def flattened(content: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """Nested settings by their dotted keys, without the empty ones."""
    flat: dict[str, Any] = {}
    for key, value in content.items():
        if isinstance(value, Mapping):
            flat |= flattened(value, f"{prefix}{key}.")
        elif isinstance(value, list | tuple):
            flat |= {f"{prefix}{key}": _joined(value)} if value else {}
        elif value is not None:
            flat[f"{prefix}{key}"] = value
    return flat


def _joined(values: Any) -> str:
    return ", ".join(f"[{_joined(value)}]" if isinstance(value, list | tuple) else str(value) for value in values)


def _differences(
    section: str, old: Mapping[str, Any], new: Mapping[str, Any], negligible: float = _NEGLIGIBLE
) -> Iterator[Change]:
    for key in {**new, **old}:
        change = Change(section, key, old.get(key), new.get(key))
        if change.old != change.new and (change.change is None or abs(change.change) >= negligible):
            yield change


def _data(run: SavedRun) -> dict[str, Any]:
    return {"Rows": run.summary["rows"], "Bads": run.summary["bads"], "SHA-256": run.summary["data"]["sha256"]}


def _test_rows(old: SavedRun, new: SavedRun) -> Iterator[Change]:
    before, after = (run.summary.get("test_rows_hash", "not recorded") for run in (old, new))
    if before != after:
        differ = "may differ" if "not recorded" in (before, after) else "differ"
        yield Change("Data", f"Test rows {differ}, so test figures also move by chance", before, after)


def _config(run: SavedRun) -> dict[str, Any]:
    return {key: value for key, value in flattened(run.summary["config"]).items() if key != "output"}


def _ivs(run: SavedRun) -> dict[str, float]:
    return {name: feature["iv"] for name, feature in run.summary["features"].items()}


def _metrics(run: SavedRun) -> dict[str, float]:
    sides = run.summary["metrics"].items()
    return {
        f"{side} {name}": figures[name] for side, figures in sides if figures for name in _METRICS if name in figures
    }


def _features(old: SavedRun, new: SavedRun) -> Iterator[Change]:
    def status(run: SavedRun, name: str) -> str:
        decision = run.summary["features"].get(name, {}).get("decision", "not in the data")
        return "in" if name in run.card.features else f"out ({decision})"

    for name in dict.fromkeys([*new.card.features, *old.card.features]):
        if (name in old.card.features) != (name in new.card.features):
            yield Change("Features", name, status(old, name), status(new, name))


def _characteristics(old: Card, new: Card) -> Iterator[Change]:
    before = {item.name: item for item in old.characteristics}
    pairs = [(before[item.name], item) for item in new.characteristics if item.name in before]
    for was, now in pairs:
        if not _same_bins(was, now):
            yield Change(
                "Bins", now.name, *("; ".join(item.bins.labels[item.bins.special_and_ordinary]) for item in (was, now))
            )
    for was, now in pairs:
        if _same_bins(was, now):
            yield from _differences("Points", _points(was), _points(now))
        else:
            yield Change("Points", now.name, *map(_all_points, (was, now)))


def _same_bins(was: Characteristic, now: Characteristic) -> bool:
    return was.bins.model_dump(exclude={"aliases"}) == now.bins.model_dump(exclude={"aliases"})


def _points(item: Characteristic) -> dict[str, int]:
    bins = zip(item.bins.labels, item.bins.roles, item.points, strict=True)
    return {
        f"{item.name}: {label}": points
        for label, role, points in bins
        if role != "unseen" or item.bins.kind != "numeric"
    }


def _all_points(item: Characteristic) -> str:
    """In the order of the bins, for a characteristic whose bins can't be paired."""
    return f"{'; '.join(map(str, item.points[item.bins.special_and_ordinary]))}; missing {item.points[MISSING]}"
