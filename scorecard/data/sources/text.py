"""CSV, TSV and space-separated text, plain or gzipped."""

import codecs
import csv
import gzip
import io
import math
import zlib
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import chain, islice, pairwise, takewhile
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from scorecard.data.sources.base import Batch, Source, batch_rows
from scorecard.data.sources.footer import TAIL_ROWS, TailRow, footer_length, is_stock_note, may_be_footer
from scorecard.data.sources.grid import grid_batch
from scorecard.data.sources.header import filled
from scorecard.data.sources.layout import find_layout, single_spaced
from scorecard.data.sources.records import NotTextError, Parser, check_text
from scorecard.errors import ConfigError, DataError
from scorecard.labels import name_key
from scorecard.limits import MAX_LINE_BYTES, MAX_TITLE_ROWS
from scorecard.options import ReadOptions
from scorecard.wording import shown

_HEAD_BYTES = 2**16
# Work on a batch has a fixed cost for each column, so more columns earn a larger batch.
_BYTES_FOR_A_COLUMN, _BATCH_LIMITS = 2**18, (2**23, 2**27)
# A larger batch is parsed in several blocks, whose memory is reused. Fresh memory costs as much as parsing does.
_MOST_BLOCK_BYTES = 2**24


class _Line(NamedTuple):
    """A line with something in it. `place` goes up by one for each line, and `start` is its first byte's offset."""

    place: int
    start: int
    text: str


class TextSource(Source):
    """A text file, read in blocks of whole lines."""

    def __init__(self, path: Path, reading: ReadOptions, expected: Sequence[str]) -> None:
        self.path, self.encoding = path, _known(reading.encoding)
        self._gzipped = path.suffix.lower() == ".gz"
        with self._explained():
            head = list(islice(chain.from_iterable(map(io.BytesIO, self._blocks(_HEAD_BYTES))), MAX_TITLE_ROWS + 10))
            check_text(b"".join(head), 1)
        self.layout = find_layout(path.name, [line.decode() for line in head], reading, expected)
        sizes = [len(line) for line in head[self.layout.skipped :] if line.strip()] or [1]
        self._line_bytes = max(sum(sizes) / len(sizes), self.layout.width)
        # Programs that separate with semicolons or tabs may well write 1.234 for a thousand and more.
        self.usual_decimal = None if self.layout.separator in ";\t" else "."
        super().__init__(path.name, self.layout.names)

    def estimated_rows(self) -> int:
        return int(self.path.stat().st_size * (3 if self._gzipped else 1) / self._line_bytes)

    def batches(self, names: Sequence[str]) -> Iterator[Batch]:
        layout, self.empty_rows = self.layout, 0
        wanted = sorted({self.positions[name_key(name)] for name in names} | set(range(len(self.names), layout.width)))
        most = np.clip(len(wanted) * _BYTES_FOR_A_COLUMN, *_BATCH_LIMITS)
        size = int(min(batch_rows(len(wanted)) * self._line_bytes, most))
        in_a_batch = math.ceil(size / _MOST_BLOCK_BYTES)
        blocks = _after(self._blocks(size // in_a_batch), layout.skipped)
        blocks = map(_squeezed, blocks) if layout.separator == " " else blocks
        parser = Parser(self.title, layout.separator, layout.width, wanted)
        with self._explained():
            parsed = parser.rows(self._without_footer(blocks), layout.skipped + 1)
            while parts := list(islice(parsed, in_a_batch)):
                table = pa.concat_tables([part.table for part in parts], promote_options="default")
                batch = grid_batch(self, table, np.concatenate([part.lines for part in parts]), "line", names)
                self.empty_rows += len(table) - len(batch)
                yield batch

    def _without_footer(self, blocks: Iterable[bytes]) -> Iterator[bytes]:
        """A block is held back until enough lines follow it that it can't be part of the footer."""
        separator = self.layout.separator
        held: deque[bytes] = deque()
        tails: deque[list[_Line]] = deque()
        for block in blocks:
            held.append(block)
            tails.append(_last_lines(block, separator))
            while sum(map(len, tails)) - len(tails[0]) >= TAIL_ROWS:
                tails.popleft()
                yield held.popleft()
        # Only the ends of the blocks are joined: a copy of a whole one would cost time.
        start = tails[0][0].start if tails and tails[0] else 0
        end = b"".join(block[start:] if number == 0 else block for number, block in enumerate(held))
        lines = _last_lines(end, separator)
        self.footer_lines = _footer_length(lines, separator, len(self.names))
        kept = start + (lines[-self.footer_lines].start if self.footer_lines else len(end))
        for block in held:
            if kept > 0:
                yield block[:kept]
            kept -= len(block)

    def _blocks(self, size: int) -> Iterator[bytes]:
        """Whole lines as UTF-8, each ending in LF, with no byte-order mark."""
        rest = b""
        for piece, following in pairwise(chain(filter(None, self._pieces(size)), [b""])):
            data = rest + piece
            if not following and not data.endswith(b"\n"):
                data += b"\n"
            # A CR at the very end may be half of a CRLF.
            end = 1 + (data.rfind(b"\n") if b"\n" in data else data.rfind(b"\r", 0, -1))
            rest = data[end:]
            if end:
                yield _without_boms(_with_line_feeds(data[:end]))
            if len(rest) > MAX_LINE_BYTES:
                raise DataError(
                    f"{self.path.name} has a line over the limit of {MAX_LINE_BYTES:,} bytes. "
                    "Is it a table with one row on each line?"
                )

    def _pieces(self, size: int) -> Iterator[bytes]:
        with gzip.open(self.path) if self._gzipped else self.path.open("rb") as file:
            pieces = iter(partial(file.read, size) if self._gzipped else partial(_to_a_line_end, file, size), b"")
            if codecs.lookup(self.encoding).name in ("utf-8", "utf-8-sig"):
                yield from pieces
            else:
                yield from map(str.encode, codecs.iterdecode(pieces, self.encoding))

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (UnicodeError, NotTextError) as error:
            where = f", line {error}" if isinstance(error, NotTextError) else ""
            raise DataError(
                f"{self.path.name}{where} is not {self.encoding} text, or holds NUL bytes. Set data.encoding to the "
                "encoding that it was saved in, such as cp1252 (Excel on Windows), utf-16 or utf-8."
            ) from None
        except (OSError, EOFError, zlib.error) as error:
            raise DataError(f"Can't read {self.path}: {error}. Is the file whole?") from None


def _to_a_line_end(file: io.BufferedIOBase, size: int) -> bytes:
    """About this many bytes. If they end with a line, they need not be copied to cut off the start of the next."""
    start = file.tell()
    file.seek(start + size)
    size += len(file.readline(size))
    file.seek(start)
    return file.read(size)


def _known(encoding: str) -> str:
    try:
        "a".encode(encoding)
    except (LookupError, ValueError):
        raise ConfigError(f"data.encoding: {shown(encoding)} is not an encoding. Try cp1252.") from None
    return encoding


def _with_line_feeds(data: bytes) -> bytes:
    return data.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in data else data


def _without_boms(data: bytes) -> bytes:
    """Files joined end to end have a byte-order mark where each began."""
    mark = codecs.BOM_UTF8
    return data.removeprefix(mark).replace(b"\n" + mark, b"\n") if mark[:1] in data else data


def _after(blocks: Iterable[bytes], lines: int) -> Iterator[bytes]:
    for block in blocks:
        *skipped, rest = block.split(b"\n", lines) if lines else [block]
        lines -= len(skipped)
        if rest:
            yield rest


def _last_lines(block: bytes, separator: str) -> list[_Line]:
    lines: list[_Line] = []
    place, end = 0, len(block)
    while end and len(lines) < TAIL_ROWS:
        start = block.rfind(b"\n", 0, end - 1) + 1
        text = block[start : end - 1].decode(errors="replace")
        if text.replace(separator, "").replace('""', "").strip():
            lines.append(_Line(place, start, text))
        place, end = place - 1, start
    return lines[::-1]


def _footer_length(lines: list[_Line], separator: str, width: int) -> int:
    def cells(line: _Line) -> list[str]:
        text = line.text
        if separator == " " and is_stock_note(text):
            return [text]
        found = next(csv.reader([text], delimiter=separator, skipinitialspace=True))
        return found if filled(found) else [text]

    if not lines or not may_be_footer(cells(lines[-1])):
        return 0
    # A lone quote opens or closes a value with line breaks, whose lines are no rows of their own.
    clear = len(list(takewhile(lambda line: line.text.count('"') % 2 == 0, reversed(lines))))
    length = footer_length([TailRow(line.place, cells(line)) for line in lines], width)
    return min(length, clear)


def _squeezed(block: bytes) -> bytes:
    """With one space between fields. Bytes that are not UTF-8 pass through, for the parser to refuse by line."""
    if not block.startswith(b" ") and not any(blanks in block for blanks in (b"  ", b"\t", b" \n", b"\n ")):
        return block
    lines = block.decode(errors="surrogateescape").split("\n")[:-1]
    return "".join(map(single_spaced, lines)).encode(errors="surrogateescape")
