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


def _labels_joined(content: Mapping[str, Any]) -> dict[str, Any]:
    """With a column's value labels on one line, since a line for each would bury the other settings."""
    joined = dict(content)
    for key, value in content.items():
        if not isinstance(value, Mapping):
            continue
        if key == "labels" and value and all(isinstance(label, str) for label in value.values()):
            joined[key] = "; ".join(f"{code} = {label}" for code, label in value.items())
        else:
            joined[key] = _labels_joined(value)
    return joined


def record_section(record: Mapping[str, Any]) -> Section:
    settings = flattened(_labels_joined(record))
    rows = [(key, str(value).lower() if isinstance(value, bool) else value) for key, value in settings.items()]
    table = Table(pd.DataFrame(rows, columns=["item", "value"]), main=True)
    return Section("Run", "What was run", "The data, versions and settings behind this report.", [table], portrait=True)
