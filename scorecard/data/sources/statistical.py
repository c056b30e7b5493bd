"""A SAS, Stata or SPSS file."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyreadstat

from scorecard.columns import Mask
from scorecard.data.parsing.arrow import as_mask
from scorecard.data.sources.base import Batch, Source, batch_rows
from scorecard.data.sources.stored_dates import date_conversion
from scorecard.errors import DataError
from scorecard.labels import category_label, name_key
from scorecard.options import ReadOptions

_READERS: dict[str, Any] = {"SAS": pyreadstat.read_sas7bdat, "Stata": pyreadstat.read_dta, "SPSS": pyreadstat.read_sav}
_TYPES = {"string": pa.string(), "float": pa.float32()}
# To reach a block, pyreadstat goes through the rows before it. With a limit on their number, time stays linear.
_MOST_BLOCKS = 8
_LEAST_BLOCK_CELLS = 4_000_000
# A declared range with more values than this holds wrong amounts, not codes.
_MOST_CODES = 20
_FIRST_DAY, _LAST_DAY = (np.datetime64(day).astype(int) for day in ("0001-01-01", "9999-12-31"))


class StatisticalSource(Source):
    """A file of SAS, Stata or SPSS, which is the `program`.

    Special missing values such as .A, and the codes that an SPSS file declares missing, are read as no value. `codes`
    names, by column, the declared codes that stay as they are because the config or the card has a bin for them.
    """

    typed = True

    def __init__(self, path: Path, program: str, reading: ReadOptions, codes: Mapping[str, Collection[object]]) -> None:
        self.path, self.program, self.encoding = path, program, reading.encoding
        self._ignored = set(map(name_key, reading.ignore))
        self._codes = {name_key(name): set(map(category_label, values)) for name, values in codes.items()}
        self._meta = self._read(metadataonly=True)[1]
        super().__init__(path.name, self._meta.column_names)
        for name, stored in zip(self.names, self._meta.column_names, strict=True):
            if label := (self._meta.column_names_to_labels.get(stored) or "").strip():
                self.labels[name] = label
            if labelled := self._value_labels(stored):
                self.value_labels[name] = labelled

    def estimated_rows(self) -> int:
        return self._meta.number_rows or 0  # an SPSS file need not say

    def keep_declared_codes(self, names: Sequence[str]) -> dict[str, list[str]]:
        """Those that are declared singly, and those of a declared range that occur."""
        found = {}
        for name in names:
            stored = self._stored(name)
            ranges, form = self._meta.missing_ranges.get(stored), self._meta.original_variable_types.get(stored)
            if not ranges or date_conversion(self.program, form):
                continue
            codes = {each["lo"] for each in ranges if each["lo"] == each["hi"]}
            if len(codes) < len(ranges):
                values = pa.array(self._read(usecols=[stored])[0][stored], pa.float64(), from_pandas=True)
                occurring = values.filter(_declared(values, ranges)).drop_null().unique().to_pylist()
                if len(occurring) <= _MOST_CODES:
                    codes.update(occurring)
            found[name] = [label for label in map(category_label, sorted(codes)) if label]
            self._codes.setdefault(name_key(name), set()).update(found[name])
        return found

    def batches(self, names: Sequence[str]) -> Iterator[Batch]:
        coded, first = self._coded, 1
        for columns in self._columns(names):
            rows = len(next(iter(columns.values())))
            columns |= {key: columns[key].dictionary_encode() for key in columns.keys() & coded}
            yield Batch(columns.__getitem__, range(first, first + rows), "row")
            first += rows

    @cached_property
    def _coded(self) -> set[str]:
        """The numeric columns in which every value has a label. They hold categories, as 1 for own and 2 for rent."""
        labelled = {
            name_key(name): labels
            for name, labels in self.value_labels.items()
            if self._meta.readstat_variable_types[self._stored(name)] != "string"
        }
        found: dict[str, set[str]] = {key: set() for key in labelled}
        for columns in self._columns(list(labelled)) if labelled else ():
            for key in list(found):
                values = columns[key].drop_null().unique()
                values = values.filter(~_declared(values, self._meta.missing_ranges.get(self._stored(key), [])))
                found[key].update(map(category_label, values.to_pylist()))
                if not found[key] <= labelled[key].keys():
                    del found[key]
            if not found:
                break
        return {key for key, values in found.items() if len(values) > 1}

    def _value_labels(self, stored: str) -> dict[str, str]:
        numeric = self._meta.readstat_variable_types[stored] != "string"
        return {
            category_label(value): label.strip()
            for value, label in self._meta.variable_value_labels.get(stored, {}).items()
            # Among numbers, a letter is a special missing value.
            if label.strip() and not (numeric and isinstance(value, str))
        }

    def _stored(self, name: str) -> str:
        return self._meta.column_names[self.positions[name_key(name)]]

    def _columns(self, names: Sequence[str]) -> Iterator[dict[str, pa.Array]]:
        """Each batch's columns, by `name_key`."""
        stored = {name_key(name): self._stored(name) for name in names or self.names[:1]}
        total, size = self.estimated_rows(), batch_rows(len(stored))
        block = max(total // _MOST_BLOCKS + 1, _LEAST_BLOCK_CELLS // len(stored))
        # A limit of 0 reads every row, for a file that does not say how many it has.
        for offset in range(0, total, block) if total else [0]:
            cells = self._read(usecols=list(stored.values()), row_offset=offset, row_limit=block if total else 0)[0]
            for start in range(0, max(map(len, cells.values()), default=0), size):
                yield {key: self._array(name, cells[name][start : start + size]) for key, name in stored.items()}
            del cells  # before the next block is read

    def _array(self, stored: str, cells: Sequence[Any]) -> pa.Array:
        kind = _TYPES.get(self._meta.readstat_variable_types[stored], pa.float64())
        values = pa.array(cells, kind, from_pandas=True)
        if ranges := self._meta.missing_ranges.get(stored):
            values = _without_declared(values, ranges, self._codes.get(name_key(stored), set()))
        to_days = date_conversion(self.program, self._meta.original_variable_types.get(stored))
        if not to_days or kind == pa.string():
            return values
        days = to_days(values.cast(pa.float64()).to_numpy(zero_copy_only=False))
        impossible = (days < _FIRST_DAY) | (days > _LAST_DAY)
        if impossible.any() and name_key(stored) not in self._ignored:
            raise DataError(
                f"{self.title}: {stored} has the date format {self._meta.original_variable_types[stored]}, but "
                f"{values[int(impossible.argmax())]} is no date in it. Mend the format, or list it under data.ignore."
            )
        blank = np.isnan(days) | impossible
        return pa.array(np.where(blank, 0, days).astype(np.int32), pa.date32(), mask=blank)

    def _read(self, **options: Any) -> tuple[dict[str, Any], Any]:
        # The file's own encoding comes first: data.encoding may be that of the text file that a card was fitted on.
        for encoding in (None, self.encoding):
            try:
                return _READERS[self.program](
                    str(self.path),
                    encoding=encoding,
                    output_format="dict",
                    disable_datetime_conversion=True,
                    user_missing=self.program == "SPSS",
                    **options,
                )
            except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError) as error:
                reason = str(error).rstrip(".")
        raise DataError(
            f"Can't read {self.path} as a file of {self.program}: {reason}. Is the file whole? "
            "If its text is not in the encoding that it declares, set data.encoding."
        )


def _declared(values: pa.Array, ranges: list[dict[str, Any]]) -> Mask:
    """SPSS declares its missing values as ranges. A single code is a range from itself to itself."""
    declared = np.zeros(len(values), bool)
    for each in ranges:
        # LOWEST and HIGHEST may arrive as NaN, beyond which nothing lies.
        declared |= ~as_mask(pc.or_(pc.less(values, each["lo"]), pc.greater(values, each["hi"])))
    return declared


def _without_declared(values: pa.Array, ranges: list[dict[str, Any]], kept: set[str]) -> pa.Array:
    declared = _declared(values, ranges)
    codes = [code for code in values.filter(declared).drop_null().unique().to_pylist() if category_label(code) in kept]
    declared &= ~as_mask(pc.is_in(values, pa.array(codes, values.type)))
    return pc.if_else(pa.array(declared), None, values)
