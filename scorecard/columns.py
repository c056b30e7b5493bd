"""The two forms that a parsed column takes."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]
# Those that a float holds exactly, so that scaling by one and back gives the nearest float to a decimal.
POWERS_OF_TEN = np.array([float(10**power) for power in range(23)])


@dataclass(frozen=True)
class Text:
    """Categories. `codes` index `levels`, and -1 is no value.

    Levels are distinct and spelled as `category_label` spells them. Each chunk has its own, and some may be unused.
    """

    codes: Ints
    levels: pa.StringArray

    def __len__(self) -> int:
        return len(self.codes)

    def take(self, rows: Ints) -> "Text":
        return Text(self.codes.take(rows), self.levels)

    def rows_by_level(self) -> Ints:
        return np.bincount(self.codes.astype(np.intp) + 1, minlength=len(self.levels) + 1)[1:]  # the first is no value

    def decode(self) -> pa.StringArray:
        return self.levels.take(pa.array(self.codes, mask=self.codes < 0))


# Numbers are float64 with NaN for no value. Dates are numbers too: days since 1970-01-01.
Column = Floats | Text


def look_up(table: np.ndarray, codes: Ints) -> np.ndarray:
    """`table[codes]`, read-only. Arrow takes by small integers as they are, where numpy would first widen them."""
    if codes.size and not 0 <= codes.min() <= codes.max() < len(table):  # far quicker than Arrow's own check
        raise IndexError(f"Expected codes from 0 to {len(table) - 1}.")
    return pc.take(pa.array(table), pa.array(codes.ravel()), boundscheck=False).to_numpy().reshape(codes.shape)
