"""The config on disk: which settings differ from it, and saving them."""

import codecs
import secrets
from pathlib import Path
from typing import Any

from scorecard.config.loading import load_config
from scorecard.config.settings import Config
from scorecard.editor.rewriting import Changes, commented, rewritten
from scorecard.errors import ConfigError, OutputError
from scorecard.files import locked, real, replacing
from scorecard.labels import name_key
from scorecard.wording import listed

_SECTIONS = ("selection", "model", "policy")


def differences(old: Config, new: Config) -> Changes:
    """Each setting that differs, by its keys in the file. None stands for a setting's default."""
    changes: Changes = {}
    before, after = ({name_key(name): name for name in config.features} for config in (old, new))
    for key, name in (before | after).items():
        was, now = old.feature(before.get(key, name)), new.feature(name)
        if was != now:
            changes |= _differences(("features", name), was, now)
    for section in _SECTIONS:
        changes |= _differences((section,), getattr(old, section), getattr(new, section))
    return changes


def _differences(keys: tuple[str, ...], old: Any, new: Any) -> Changes:
    was, now = (each.model_dump(mode="json", exclude_defaults=True) for each in (old, new))
    changes: Changes = {}
    for key in now | was:
        if key == "points":  # an included file's are merged value by value
            before, after = was.get(key, {}), now.get(key, {})
            changed = [value for value in before | after if before.get(value) != after.get(value)]
            changes |= {(*keys, key, value): after.get(value) for value in changed}
        elif was.get(key) != now.get(key):
            changes[*keys, key] = now.get(key)
    return changes


class ConfigFile:
    """A config, with its bytes and those of any file that it includes as they were last read or written."""

    def __init__(self, path: Path) -> None:
        self.path = path
        # Before it is parsed, so that a change in between shows at Save.
        self._known = {path: _bytes(path)}
        self.config = load_config(path)
        if included := self.config.include:
            self._known[included] = _bytes(included)
        self._opening_text = self.text

    @property
    def text(self) -> str:
        return (self._known[self.path] or b"").decode("utf-8-sig").replace("\r\n", "\n")

    def text_for(self, wanted: Config, cutoff_reason: str | None) -> str:
        """Always from the text as it was opened, so that an edit that is saved and then undone leaves no trace."""
        changes, text = differences(self.config, wanted), self._opening_text
        if changes:
            text = rewritten(text, changes, includes=self.config.include is not None)
        if cutoff_reason and ("policy", "cutoff") in changes:  # no setting holds it
            text = commented(text, "policy", f"Cut-off {wanted.policy.cutoff}: {cutoff_reason}")
        return text

    def save(self, wanted: Config, cutoff_reason: str | None) -> None:
        known, text = self._known[self.path] or b"", self.text_for(wanted, cutoff_reason)
        content = text.replace("\n", "\r\n" if b"\r\n" in known else "\n").encode(
            "utf-8-sig" if known.startswith(codecs.BOM_UTF8) else "utf-8"
        )
        with locked(real(self.path)), replacing(self.path) as draft:  # the lock is against a second editor
            self._refuse_if_changed()
            self._check_reads_back(content, wanted)
            draft.write_bytes(content)
            self._refuse_if_changed()
        self._known[self.path] = content

    def _refuse_if_changed(self) -> None:
        for path, known in self._known.items():
            if _bytes(path) != known:
                raise OutputError(
                    f"{path.name} has changed since the editor read it, so nothing was saved. Download the edited "
                    "config and merge the two, or put the file back as it was and save again."
                )

    def _check_reads_back(self, content: bytes, wanted: Config) -> None:
        """As `scorecard run` will read it: beside the config, where its paths lead to the same files."""
        trial = self.path.with_name(f".scorecard-trial-{secrets.token_hex(6)}.yaml")
        try:
            trial.write_bytes(content)
            read = load_config(trial)
        finally:
            trial.unlink(missing_ok=True)
        wrong = [".".join(keys) for keys in differences(read, wanted)]
        wrong += [
            key for key, value in read if key not in ("features", *_SECTIONS) and value != getattr(self.config, key)
        ]
        if wrong:
            raise ConfigError(
                f"Nothing was saved, as {self.path.name} would not give this card: {listed(wrong)} would differ. "
                "If an included file sets that, remove it there."
            )


def _bytes(path: Path) -> bytes | None:
    try:
        return path.read_bytes() if path.is_file() else None
    except OSError:
        return None
