"""Small chunks read as larger ones.

A wide file is parsed a few thousand rows at a time, to save memory. Each later pass has a cost for every column of
every chunk, and on so few rows that cost outweighs the work.
"""

from dataclasses import replace
from itertools import groupby

import numpy as np

from scorecard.columns import Column, Text
from scorecard.data.parsing.categories import join_texts
from scorecard.data.sources.base import even_rows
from scorecard.data.table import Chunk, Table


def with_chunks_joined(table: Table) -> Table:
    if not table.engine.in_memory:
        return table
    size, middles = even_rows(len(table)), np.cumsum(table.sizes) - np.array(table.sizes) / 2
    groups = groupby(zip(middles // size, table.chunks, strict=True), key=lambda pair: pair[0])
    categorical = [name for name, kind in table.kinds.items() if kind == "categorical"]
    chunks = [_joined([chunk for _, chunk in group], categorical) for _, group in groups]
    return replace(table, chunks=chunks, sizes=list(map(len, chunks)))


def _joined(parts: list[Chunk], categorical: list[str]) -> Chunk:
    if len(parts) == 1:
        return parts[0]

    def joined(name: str) -> Column:
        return join_columns([part.column(name) for part in parts])

    def read(name: str) -> Column:
        return texts[name] if name in texts else joined(name)

    # Numbers are joined at each reading: that is quick, and a copy of them all would double the memory.
    texts = {name: joined(name) for name in categorical}
    weight = None if parts[0].weight is None else np.concatenate([part.weights() for part in parts])
    return Chunk(read, np.concatenate([part.bad for part in parts]), weight)


def join_columns(parts: list) -> Column:
    if len(parts) == 1:
        return parts[0]
    return join_texts(parts) if isinstance(parts[0], Text) else np.concatenate(parts)
