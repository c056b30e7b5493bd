"""`scorecard example`: a config and its data, ready to run."""

from pathlib import Path

from pipelines.applications.book import development_book, new_book
from scorecard.errors import ConfigError
from scorecard.files import replacing

_HERE = Path(__file__).parent


def write_example(folder: Path, book: str = "german") -> Path:
    """Returns the config's path."""
    files = {folder / name: content for name, content in _BOOKS[book]().items()}
    if changed := [path for path, content in files.items() if path.is_file() and path.read_bytes() != content]:
        raise ConfigError(f"{changed[0]} exists and differs from the example. Choose another folder, or remove it.")
    for path, content in files.items():
        with replacing(path) as draft:
            draft.write_bytes(content)
    return folder / f"{book}.yaml"


def _german() -> dict[str, bytes]:
    # A wheel carries the files inside the package; in a checkout they stand beside it.
    root = _HERE / "bundled" if (_HERE / "bundled").is_dir() else _HERE.parent
    config = (root / "configs" / "german.yaml").read_bytes().replace(b": ../", b": ")
    return {"german.yaml": config} | {
        name: (root / name).read_bytes() for name in ("data/german.data", "data/README.md")
    }


def _applications() -> dict[str, bytes]:
    tables = {"data/applications.csv": development_book(), "data/new_applications.csv": new_book()}
    return {
        "applications.yaml": (_HERE / "applications" / "applications.yaml").read_bytes(),
        "data/dictionary.csv": (_HERE / "applications" / "dictionary.csv").read_bytes(),
        **{name: table.to_csv(index=False, lineterminator="\n").encode() for name, table in tables.items()},
    }


_BOOKS = {"german": _german, "applications": _applications}
