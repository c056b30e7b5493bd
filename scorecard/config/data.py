"""Where the loans are, under `data` in the config."""

from pathlib import Path

from scorecard.options import ReadOptions


class Data(ReadOptions):
    """The file to read, and how to read it."""

    path: Path
