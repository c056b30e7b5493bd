"""The record of what was run, which every report ends with."""

import platform
from collections.abc import Mapping
from importlib.metadata import version
from typing import Any

import pandas as pd

from scorecard import __version__
from scorecard.evaluation.changes import flattened
from scorecard.report.content import Section, Table

_LIBRARIES = ("numpy", "pandas", "pyarrow", "scipy", "pandera", "openpyxl", "matplotlib")


def versions(*extras: str) -> dict[str, str]:
    libraries = {name: version(name) for name in (*_LIBRARIES, *extras)}
    return {"credit-scorecard": __version__, "python": platform.python_version(), **libraries}


def record_section(record: Mapping[str, Any]) -> Section:
    rows = [(key, str(value).lower() if isinstance(value, bool) else value) for key, value in flattened(record).items()]
    table = Table(pd.DataFrame(rows, columns=["item", "value"]), main=True)
    return Section("Run", "What was run", "The data, versions and settings behind this report.", [table], portrait=True)
