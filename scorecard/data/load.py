"""From a source to a validated table of loans."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import chain
from operator import attrgetter
from typing import Any

import numpy as np
import pyarrow as pa

from scorecard.columns import Ints
from scorecard.config.settings import Settings
from scorecard.data.batch_reader import Keys, RowKeys
from scorecard.data.copies import find_copies, has_repeats, join_copies, surplus_rows
from scorecard.data.declared_codes import with_declared_codes
from scorecard.data.dictionary import Dictionary, dictionary_findings, read_dictionary, with_labels
from scorecard.data.formulas import input_names
from scorecard.data.hashing import Hashes, mix, tell_apart
from scorecard.data.joining import with_chunks_joined
from scorecard.data.parse_plan import EarlierCard, ParsePlan, candidate_names, first_plan
from scorecard.data.parsing.type_stats import TypeStats
from scorecard.data.scan import ScanResult, scan
from scorecard.data.sources.base import UNNAMED, Batch, Source
from scorecard.data.split import SplitKeys
from scorecard.data.table import Chunk, Table
from scorecard.data.validation import check_derived, check_settings, data_findings, refuse_if_unfit
from scorecard.data.waterfall import Waterfall
from scorecard.engines.local import Engine, total
from scorecard.errors import DataError
from scorecard.findings import Finding
from scorecard.labels import name_key
from scorecard.options import Kind, ReadOptions

FOOTER = "totals or notes under the table"
_HEAD_ROWS = 500
# The types settle in one revision, the decimal mark in the next, and what depends on it in a third. Exclusions
# need the types and then change the rows, which may take two more.
_REVISIONS = 5


@dataclass(frozen=True)
class Dataset:
    """The rows with a known outcome, and what was learned in reading them."""

    table: Table
    split_keys: SplitKeys
    plan: ParsePlan
    type_stats: dict[str, TypeStats]
    outcomes: Counter[str]
    left_out: dict[str, int]
    waterfall: Waterfall
    findings: list[Finding]
    decimal: str | None
    """The decimal mark, where the file had to prove it."""
    dictionary: Dictionary

    @cached_property
    def settings(self) -> Settings:
        """As the data resolves them: the good value, how numbers and dates are written, and forced names' spelling."""
        settings = self.plan.settings
        reading = {name: getattr(settings.data, name) for name in ReadOptions.model_fields}
        reading["decimal"] = settings.data.decimal or self.decimal
        if self.plan.date_format.ordered:
            reading["date_format"] = self.plan.date_format.pattern
        signed = [name for name, found in self.type_stats.items() if found.percents]
        reading["percent"] = sorted({*settings.data.percent, *signed})
        names = [*self.plan.types, *self.plan.derived_kinds]
        spelled = {name_key(name): name for name in names}
        force = tuple(dict.fromkeys(spelled[name_key(name)] for name in settings.selection.force))
        selection = settings.selection.model_copy(update={"force": force})
        features = with_labels(settings.features, self.dictionary, names)
        resolved = {"target": self.plan.target, "data": ReadOptions(**reading), "selection": selection}
        return settings.model_copy(update=resolved | {"features": features})


def load_dataset(source: Source, settings: Settings, engine: Engine, earlier: EarlierCard | None = None) -> Dataset:
    """Parses with the plan that the first rows suggest, and again if the rest of the file calls for another.

    `earlier` is the card under `benchmark.model`.
    """
    source.require(settings.role_columns, "Check the config.")
    _require_compared(source, settings, earlier)
    # Exports must name a column with the blanks that it has in the data, whichever the config gives it.
    spelled = {tuple(name.split()): name for name in source.names}
    derived = {name_key(name): name for name in settings.derived}
    features = {
        spelled.get(tuple(name.split()), derived.get(name_key(name), name)): each
        for name, each in settings.features.items()
    }
    settings = with_declared_codes(source, settings.model_copy(update={"features": features}))
    dictionary = read_dictionary(source, settings)
    names = candidate_names(source, settings)
    check_settings(settings, {name: kind for name in names if (kind := settings.feature(name).kind)})
    ignored = {name_key(name): name for name in settings.never_candidates if name in source}
    used, held, found = _read_until_settled(source, names, tuple(ignored.values()), settings, engine, earlier)
    refuse_if_unfit(source, used, found)
    kinds: dict[str, Kind] = {
        name: kind
        for name, kind in used.types.items()
        if kind != "date" and not (name.startswith(UNNAMED) and found.type_stats[name].empty)
    }
    kinds |= used.derived_kinds
    check_derived(used)
    check_settings(settings, kinds)
    pa.default_memory_pool().release_unused()  # the text is gone, and numpy can't reuse Arrow's memory
    made = tuple(used.formulas.derived.values())
    table = Table(engine, held[0], found.loans.sizes, kinds, derived=made, ignored_inputs=used.ignored_inputs)
    table = with_chunks_joined(replace(table, knock_outs=used.formulas.knock_outs))
    table, split_keys, copies = _draw_split_keys(table, found.loans, settings.seed)
    if found.waterfall.rejects.rows:
        rejects = Table(engine, held[1], found.rejects.sizes, kinds)
        table = replace(table, rejects=_with_draws(rejects, _row_keys(found.rejects, settings.seed)[1], settings.seed))
    left_out = {reason: each.rows for reason, each in found.waterfall.left_out.items()} | {FOOTER: source.footer_lines}
    left_out = {reason: rows for reason, rows in left_out.items() if rows}
    decimal_hints = used.decimal_hints(found.type_stats)
    needed = source.usual_decimal is None or "," in decimal_hints.proven | decimal_hints.ambiguous
    decimal = used.number_format.decimal if needed and len(decimal_hints.proven) == 1 else None
    findings = [*data_findings(used, found, left_out, copies), *dictionary_findings(dictionary, source, settings)]
    return Dataset(
        table,
        split_keys,
        used,
        found.type_stats,
        found.outcomes,
        left_out,
        found.waterfall,
        findings,
        decimal,
        dictionary,
    )


def _require_compared(source: Source, settings: Settings, earlier: EarlierCard | None) -> None:
    derived = set(map(name_key, settings.derived))
    named = {
        "segments": settings.segments,
        "fairness.groups": tuple(settings.fairness.groups),
        "benchmark.column": (settings.old_score,) if settings.old_score else (),
    }
    for setting, names in named.items():
        source.require([name for name in names if name_key(name) not in derived], f"Check {setting}.")
    if earlier:
        source.require(earlier.columns, "The card under benchmark.model needs each of its own columns.")


def _read_until_settled(
    source: Source,
    names: list[str],
    ignored: tuple[str, ...],
    settings: Settings,
    engine: Engine,
    earlier: EarlierCard | None,
) -> tuple[ParsePlan, list[list[Any]], ScanResult]:
    """The last plan, the chunks of loans and of any rejects that it gave, and what their scan found."""
    inputs = tuple(input_names(source, settings))
    columns = [*names, *settings.role_columns, *ignored]
    batches: Iterator[Batch] = filter(len, source.batches(columns))
    first = next(batches, None)
    if first is None:
        raise DataError(f"{source.title} has no rows of data.")
    plan = replace(_opening_plan(source, first, names, inputs, settings), ignored=ignored, earlier=earlier)
    # In memory the reading goes on from the first batch. Other engines cut the file in their own way.
    batches = chain(iter([first]), batches) if engine.in_memory else source.work_for(engine, columns)
    del first  # so that its text is freed once it is parsed
    for _ in range(_REVISIONS + 1):
        held = engine.hold(partial(scan, plan=plan, keep=engine.in_memory), batches)
        parts = ("loans", "rejects") if settings.rejects else ("loans",)
        chunks = [engine.hold(attrgetter(part), held) for part in parts]
        found = total(engine.run(attrgetter("found"), held))
        used, plan = plan, plan.revised(source, found.type_stats, found.outcomes).dated(found.days)
        plan = plan.with_formulas(source, found.inputs)
        if plan == used:
            break
        batches = source.work_for(engine, columns)
    return used, chunks, found


def _opening_plan(
    source: Source, first: Batch, names: list[str], inputs: tuple[str, ...], settings: Settings
) -> ParsePlan:
    # Spread over the batch, in case the file is sorted by outcome.
    head = first.take(np.arange(0, len(first), max(1, len(first) // _HEAD_ROWS)))
    plan = replace(first_plan(names, settings, head), inputs=inputs)
    for _ in range(2 if inputs else 1):  # the second time without the rows that are excluded
        found = scan(head, plan, keep=False, check=False).found
        plan = plan.revised(source, found.type_stats, found.outcomes).with_formulas(source, found.inputs, settled=False)
    with suppress(DataError):  # later rows may settle the order of day and month
        plan = plan.dated(found.days)
    return plan


def _row_keys(found: RowKeys, seed: int) -> tuple[Keys, Hashes, bool]:
    """The batches' keys end to end, a random number for each row, and whether any rows are alike."""
    keys = Keys._make(None if parts[0] is None else np.concatenate(parts) for parts in zip(*found.keys, strict=True))
    # A column that holds one value says nothing of any row, so it has no part in the split.
    constant = set.intersection(*(set(each.items()) for each in found.constants))
    hashes = keys.hashes - np.uint64(sum(value for _, value in constant) % 2**64)
    alike = has_repeats(keys.content)
    return keys, mix(tell_apart(hashes, keys.weight) if alike else hashes, seed), alike


def _with_draws(table: Table, row_keys: Hashes, seed: int) -> Table:
    draws = table.per_chunk(mix(row_keys, seed).astype(np.uint32))
    return replace(table, chunks=table.engine.hold(_with_draw, table.chunks, draws))


def _draw_split_keys(table: Table, found: RowKeys, seed: int) -> tuple[Table, SplitKeys, int]:
    """Also how many rows are copies of another."""
    keys, split_keys, alike = _row_keys(found, seed)
    table = _with_draws(table, split_keys, seed)
    if keys.ids is not None:
        split_keys = np.where(keys.ids == 0, split_keys, mix(keys.ids, seed))
    surplus = 0
    if alike:
        copies = find_copies(keys.content, keys.bad)
        split_keys, surplus = join_copies(split_keys, copies), surplus_rows(copies)
    grouped = bool(surplus) or (keys.ids is not None and has_repeats(split_keys))
    return table, SplitKeys(split_keys, keys.bad, grouped), surplus


def _with_draw(chunk: Chunk, draw: Ints) -> Chunk:
    return replace(chunk, draw=draw)
