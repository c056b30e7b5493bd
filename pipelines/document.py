"""`scorecard document`: the model document, from a run folder alone."""

from pathlib import Path

from pipelines.folders import open_run, run_folder
from pipelines.inputs import file_record
from pipelines.terminal import say
from scorecard.errors import ConfigError
from scorecard.files import real, replacing
from scorecard.report.content import TO_FILL_IN, ModelDocument, Text
from scorecard.report.folder import run_name
from scorecard.report.run.from_summary import document_from_summary
from scorecard.report.saved import FILE, load_document, shortened
from scorecard.report.word.document import write_document


def document(run: Path, out: Path) -> None:
    if out.suffix.lower() != ".docx":
        raise ConfigError(f"--out {out}: the name must end in .docx.")
    folder = real(run_folder(run))  # a run that ends meanwhile may move `latest`
    if not (model := folder / "model.json").is_file():
        raise ConfigError(f"{run} is not a folder that `scorecard run` wrote. Give one, such as reports/latest.")
    model_hash = file_record(model)["sha256"]
    content = _of_first_release(folder, model_hash) or load_document(folder)
    if model_hash != content.model_hash:
        raise _changed(model)
    with replacing(out) as draft:
        write_document(content, run_name(folder), folder / "plots", draft)
    blocks = (block for section in content.sections for block in section.blocks if isinstance(block, Text))
    texts = [*content.facts.values(), *(words for block in blocks for words in block.paragraphs)]
    left = any(text.startswith(TO_FILL_IN) for text in texts)
    say([f"Wrote {out}" + (". What only its owner can say is marked in yellow, to be filled in." if left else "")])


def _of_first_release(folder: Path, model_hash: str) -> ModelDocument | None:
    """Release 0.1.0 saved no document and no hash of its card, so only the features and cut-off can be checked."""
    if (folder / FILE).is_file():
        return None
    run = open_run(folder)
    if "model" in run.summary:
        return None
    plots = {path.stem for path in folder.glob("plots/*.png")}
    try:
        if (run.summary["selected"], run.summary["cutoff"]) != (run.card.features, run.card.cutoff):
            raise _changed(folder / "model.json")
        return shortened(document_from_summary(run.card, run.summary, model_hash, plots))
    except KeyError as error:
        raise ConfigError(f"{folder / 'summary.json'} has no {error}. Put back the one that the run wrote.") from None


def _changed(model: Path) -> ConfigError:
    return ConfigError(
        f"{model} has changed since the run wrote it, so the run's figures may not be its own. Put the original "
        "back, or run `scorecard run` again."
    )
