"""What the folders of all reports share: `summary.json`, and files that never change once they are published."""

import json
import math
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from scorecard.errors import ConfigError
from scorecard.files import draft_folder, flush, real

RUN_NAME = re.compile(r"\d{8}T\d{6}Z(-\d+)?")
# In a `latest` that is a copy, this file holds the name of the run that was copied.
COPY_OF = ".copy-of"
_RUN_FILES = ("report.xlsx", "model.json", "summary.json", "bins.yaml", "document.json")


def copy_of(folder: Path) -> str | None:
    try:
        name = (folder / COPY_OF).read_text(encoding="utf-8")
    except (OSError, ValueError):
        return None
    return name if RUN_NAME.fullmatch(name) else None


def run_name(folder: Path) -> str:
    return copy_of(folder) or real(folder).name


def refuse_run_file(path: Path) -> None:
    if path.name.lower() in _RUN_FILES and RUN_NAME.fullmatch(run_name(path.parent)):
        raise ConfigError(f"{path} belongs to an earlier run, which is never changed. Write somewhere else.")


@contextmanager
def saving(folder: Path) -> Iterator[Path]:
    """A draft to write a report in. Its files move into `folder` only if the block ends well."""
    refuse_run_file(folder / "report.xlsx")
    with draft_folder(folder) as draft:
        yield draft
        flush(draft)
        for earlier in folder.glob("plots/*_[0-9][0-9]_*.png"):  # of characteristics that may have left the card
            earlier.unlink()
        (folder / "plots").mkdir(exist_ok=True)
        for file in list(filter(Path.is_file, draft.rglob("*"))):
            file.replace(folder / file.relative_to(draft))


def write_summary(folder: Path, summary: Mapping[str, Any]) -> None:
    text = json.dumps(plain(summary), indent=1, ensure_ascii=False, allow_nan=False)
    (folder / "summary.json").write_text(text + "\n", encoding="utf-8", errors="backslashreplace")


def plain(content: Any) -> Any:
    """As JSON holds it, and without the last digits, which depend on the order of a sum."""
    if content is None or type(content) in (str, int, bool):
        return content
    if isinstance(content, Mapping):
        return {str(key): plain(value) for key, value in content.items()}
    if isinstance(content, list | tuple):
        return [plain(value) for value in content]
    content = content.item() if hasattr(content, "item") else content
    if isinstance(content, float):
        return float(f"{content:.12g}") if math.isfinite(content) else None
    return content
