"""Reading and writing `model.json`, and telling whether it is still as it was written."""

import hashlib
import json
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from scorecard.card import format_1
from scorecard.card.schema import FORMAT_VERSION, CardRecord, CharacteristicRecord
from scorecard.errors import ConfigError

_ADVICE = "Give the model.json of a run, unedited."


def encode(fields: dict[str, Any]) -> bytes:
    """The file for a card with these fields."""
    records = tuple(map(CharacteristicRecord.of, fields["characteristics"]))
    optional = {name: fields[name] or None for name in ("labels", "derived")}
    record = CardRecord(**fields | optional | {"characteristics": records})
    content = {"format_version": FORMAT_VERSION, **record.model_dump(mode="json", exclude_none=True)}
    return json.dumps(content | {"checksum": _checksum(content)}, indent=1, ensure_ascii=False).encode() + b"\n"


def read(file: Path) -> dict[str, Any]:
    """The card's fields, from a file of any format so far."""
    try:
        content = json.loads(file.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise ConfigError(f"Can't read the model {file}: {error.strerror}. {_ADVICE}") from None
    except (ValueError, RecursionError) as error:
        raise ConfigError(f"{file} is not a model: {error}. {_ADVICE}") from None
    version = content.get("format_version") if isinstance(content, dict) else None
    if not isinstance(version, int):
        raise ConfigError(f"{file} is not a model: it has no format_version. {_ADVICE}")
    if version > FORMAT_VERSION:
        raise _newer(file, f"it has format {version} and this release reads {FORMAT_VERSION}")
    if version == 1 and "checksum" not in content:
        try:
            return format_1.migrate(content)
        except ValueError as error:
            raise _damaged(file, _fault(error)) from None
    if content.pop("checksum", None) != _checksum(content):
        raise _damaged(file, "it was changed after it was written, and no longer matches its checksum")
    del content["format_version"]
    # The file is as its writer left it, so whatever can't be read in full comes from a later writer.
    try:
        return CardRecord.model_validate(content).card_fields()
    except ValueError as error:
        raise _newer(file, f"this one does not know {_fault(error, explain=False)}") from None


def _fault(error: ValueError, *, explain: bool = True) -> str:
    if not isinstance(error, ValidationError):
        return str(error)
    first = error.errors()[0]
    place = ".".join(map(str, first["loc"])) or "its bins"
    return f"at {place}, {first['msg']}" if explain else place


def _damaged(file: Path, how: str) -> ConfigError:
    return ConfigError(f"{file} is damaged: {how}. {_ADVICE}")


def _newer(file: Path, sign: str) -> ConfigError:
    return ConfigError(f"{file} was written by a newer release: {sign}. Upgrade the package.")


def _checksum(content: dict[str, Any]) -> str:
    """Of the values alone, since other programs change layout, key order and escapes, and write 600.0 as 600."""
    values = json.loads(json.dumps(content), parse_int=float, parse_float=lambda text: float(text) or 0.0)
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()
