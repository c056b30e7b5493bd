"""Blocks of lines to tables of text, with the line that each row starts on. No row is ever dropped or shifted.

Each block is parsed in one call. Arrow's streaming reader would read ahead in threads of its own, and one that is
left halfway with a Python file or callback can hang the process as it exits.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from scorecard.columns import Ints
from scorecard.data.parsing.arrow import holds_byte
from scorecard.data.sources.grid import blank_rows
from scorecard.engines.local import LocalEngine, cores
from scorecard.errors import DataError
from scorecard.limits import MAX_LINE_BYTES
from scorecard.wording import counted, shown

# A row of ours, put after each block. If it does not come back as a row, the block ended inside quotes.
_END = "\0"
# Arrow is quickest on pieces that stay in the processor's cache, but each piece costs something for every column.
_STEP_BYTES, _STEP_BYTES_FOR_A_COLUMN = 2**19, 2**14
# Each holds a block in memory.
_PARSERS = 2


class NotTextError(Exception):
    """Bytes that are not UTF-8 text. Its argument is their line."""


class ParsedLines(NamedTuple):
    """The rows of a block, and the line that each starts on."""

    table: pa.Table
    lines: Ints


def check_text(block: bytes, line: int) -> None:
    """`line` is that of the block's first byte."""
    try:
        wrong = block.find(b"\0")
        block.decode()
    except UnicodeDecodeError as error:
        wrong = error.start
    if wrong >= 0:
        raise NotTextError(line + block.count(b"\n", 0, wrong))


@dataclass(frozen=True)
class Parser:
    """A parser of delimited text.

    Tables name their fields by number. They have the `wanted` ones, and may have the rest.
    """

    title: str
    separator: str
    width: int
    wanted: list[int]

    def rows(self, blocks: Iterable[bytes], line: int) -> Iterator[ParsedLines]:
        """Each block is whole lines that end in LF, and the first starts at `line`."""
        unfinished = b""
        # Most blocks start with a row of their own, so they can be parsed ahead, in threads.
        engine = LocalEngine(min(cores(), _PARSERS))
        for block, table in engine.run(lambda block: (block, self._line_by_line(block)), blocks):
            block = unfinished + block
            rows, following, closed = self._block(block, line, None if unfinished else table)
            unfinished = b"" if closed else block.split(b"\n", following - line)[-1]
            line = following
            yield rows
            if len(unfinished) > MAX_LINE_BYTES:
                break
        if unfinished:
            raise DataError(
                f"{self.title}, line {line} opens a quote that is never closed. "
                "Is the file cut off? If not, close the quote or remove it."
            )

    def _block(self, block: bytes, line: int, table: pa.Table | None) -> tuple[ParsedLines, int, bool]:
        """The finished rows, the line after them, and whether they are the whole block.

        `table` has the rows already, if each is one line.
        """
        if b"\0" in block:
            check_text(block, line)
        if table is not None:
            return ParsedLines(table, np.arange(line, line + len(table))), line + len(table), True
        table, odd = self._parse(block, line)
        broken = [column for column in table.columns if holds_byte(column, b"\n")]
        regular = np.ones(len(table) + len(odd), bool)
        regular[[row.number - 1 for row in odd]] = False
        spans = np.ones(len(regular), int)
        spans[regular] += sum(_count(column, "\n") for column in broken)
        spans[~regular] += np.array([row.text.count("\n") for row in odd], int)
        starts = line + np.cumsum(spans) - spans
        # The last record is our own row, or the unfinished one that took it in.
        closed = bool(regular[-1]) and table.column(0)[-1].as_py() == _END
        lines = starts[:-1][regular[:-1]]
        for column in broken:
            self._check_quotes(column[: len(lines)], lines)
        for row in odd:
            if row.number < len(regular):
                self._check_blank(row, starts[row.number - 1])
        table = table.slice(0, len(lines))
        return ParsedLines(_unquoted(table, block), lines), int(starts[-1]), closed

    def _line_by_line(self, block: bytes) -> pa.Table | None:
        """The wanted fields, if each line is one whole row with something in them. The rest then need no look."""
        try:
            table = self._table(block, self.wanted, max(_STEP_BYTES, len(self.wanted) * _STEP_BYTES_FOR_A_COLUMN), None)
        except pa.ArrowInvalid:
            return None
        pieces = np.array_split(np.frombuffer(block, np.uint8), len(block) // _STEP_BYTES + 1)
        lines = sum(int(np.count_nonzero(piece == ord("\n"))) for piece in pieces)
        rows = _unquoted(table[:lines], block)
        return rows if len(table) == lines + 1 and not blank_rows(rows).any() else None

    def _parse(self, block: bytes, line: int) -> tuple[pa.Table, list[csv.InvalidRow]]:
        """The records with the right number of fields, and the others."""
        odd: list[csv.InvalidRow] = []

        def set_aside(row: csv.InvalidRow) -> str:
            odd.append(row)
            return "skip"

        check_text(block, line)
        return self._table(block, range(self.width), len(block) + self.width + 1, set_aside), odd

    def _table(self, block: bytes, wanted: Iterable[int], step: int, on_ragged: object) -> pa.Table:
        end = f"{_END}{self.separator * (self.width - 1)}\n".encode()
        data = pa.allocate_buffer(len(block) + len(end))
        pa.FixedSizeBufferWriter(data).writelines([block, end])
        fields, kept = list(map(str, range(self.width))), list(map(str, wanted))
        return csv.read_csv(
            pa.BufferReader(data),
            # Only a single-threaded reader numbers the rows that it refuses.
            csv.ReadOptions(column_names=fields, use_threads=False, block_size=step),
            csv.ParseOptions(
                delimiter=self.separator,
                newlines_in_values=b'"' in block,
                ignore_empty_lines=False,
                invalid_row_handler=on_ragged,
            ),
            csv.ConvertOptions(
                column_types=dict.fromkeys(kept, pa.string()),
                include_columns=kept,
                null_values=[""],
                strings_can_be_null=True,
                quoted_strings_can_be_null=False,
            ),
        )

    def _check_blank(self, row: csv.InvalidRow, line: int) -> None:
        if row.text.replace(self.separator, "").strip() not in ("", '""'):
            raise DataError(
                f"{self.title}, line {line} has {counted(row.actual_columns, 'field')} where {self.width} are "
                f"expected: {shown(row.text)}. Is the file cut off, or does a value hold a separator or a stray "
                "quote? Mend or remove the line."
            )

    def _check_quotes(self, column: pa.ChunkedArray, lines: Ints) -> None:
        """Two stray quotes make one value of the rows between them, and the parser sees nothing wrong."""
        breaks = _count(pc.replace_substring_regex(column, r"\n\s*\n", "\n"), "\n")
        swallowing = (breaks > 0) & (_count(column, self.separator) >= breaks * (self.width - 1))
        if swallowing.any():
            raise DataError(
                f"{self.title}, line {lines[swallowing.argmax()]} opens a quote that takes in the lines below it. "
                "Close the quote or remove it. If the line break belongs in the value, save as xlsx or Parquet."
            )


def _count(column: pa.ChunkedArray, text: str) -> Ints:
    return pc.count_substring(column, text).fill_null(0).to_numpy()


def _unquoted(table: pa.Table, block: bytes) -> pa.Table:
    """`a, "b"` is as good as `a,"b"`, though the parser leaves those quotes on."""
    if b'"' not in block or b" " not in block or b' "' not in block:  # one byte is far quicker to rule out
        return table
    return pa.table([_without_quotes(column) for column in table.columns], names=table.column_names)


def _without_quotes(column: pa.ChunkedArray) -> pa.ChunkedArray:
    if not holds_byte(column, b'"'):
        return column
    inner = pc.replace_substring_regex(column, r'^ +"(.*)" *$', r"\1")
    return pc.if_else(pc.equal(inner, column), column, pc.replace_substring(inner, '""', '"'))
