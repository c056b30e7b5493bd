import pytest

from tests.data.reading import with_outcomes


@pytest.fixture
def file(tmp_path):
    """Writes text or bytes exactly as given."""

    def write(content, name="loans.csv"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / name

    return write


@pytest.fixture
def column(file):
    """Writes these texts as the column x, beside outcomes that alternate."""
    return lambda texts, separator=",": file(with_outcomes(texts).to_csv(index=False, sep=separator))


@pytest.fixture
def small_batches(monkeypatch):
    """Makes a file of a few hundred rows several batches."""
    for name in ("text", "excel", "parquet", "base"):
        monkeypatch.setattr(f"scorecard.data.sources.{name}.batch_rows", lambda columns: 50)
