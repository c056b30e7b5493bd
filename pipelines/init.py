"""`scorecard init`: a config for a new file or query."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from pipelines.inputs import configured_codes
from pipelines.terminal import progress, say
from scorecard.config.loading import apply_changes, take_location, validated
from scorecard.config.settings import Settings
from scorecard.data.load import load_dataset
from scorecard.data.memory import check_fits
from scorecard.data.sources.opening import open_source
from scorecard.engines.local import LocalEngine
from scorecard.errors import ConfigError, DataError
from scorecard.files import replacing
from scorecard.starter.first_config import starter_config
from scorecard.wording import counted


def init(file: Path | None, target: dict[str, Any], out: Path, changes: Sequence[str]) -> None:
    if out.exists():
        raise ConfigError(f"{out} exists, and may hold your edits. Choose another name, or remove it.")
    content: dict[str, Any] = {}
    apply_changes(content, changes)
    if others := content.keys() - {"data", "features"}:
        raise ConfigError(
            f"--set {min(others)}: init takes settings under data and features. Add others to the config."
        )
    data = take_location(content, file)
    settings = validated(Settings, content | {"target": target}, "the command")
    origin = {"path": _from(out, data)} if isinstance(data, Path) else {"database": data.model_dump()}
    try:
        with progress() as step:
            step(f"Profiling {data.name}")
            source = open_source(data, settings.data, [settings.target.column], configured_codes(settings))
            check_fits(source, settings.data)
            dataset = load_dataset(source, settings, LocalEngine())
            starter = starter_config(source, dataset, origin, f"reports/{out.stem}")
    except DataError as error:
        raise DataError(
            f"{error}\nGive init a setting as --set data.KEY=VALUE, and outcomes as --bad and --good."
        ) from None
    with replacing(out) as draft:
        draft.write_text(starter.text, encoding="utf-8")
    found = f"{counted(len(dataset.table), 'row')} and {counted(len(source.names), 'column')}"
    if source.footer_lines:
        found += f", leaving out {counted(source.footer_lines, 'line')} of totals or notes under the table"
    say(
        [
            f"Wrote {out} for {found}.",
            *(f"- Check {note}." for note in starter.notes),
            f"Next: scorecard run {out}",
        ]
    )


def _from(config: Path, data: Path) -> str:
    """A relative path where the two are near each other, so that they can move together."""
    folder, data = config.resolve().parent, data.parent.resolve() / data.name
    near = any(data.is_relative_to(parent) and parent != parent.parent for parent in (folder, folder.parent))
    return Path(os.path.relpath(data, folder)).as_posix() if near else str(data)
