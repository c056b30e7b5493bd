"""`scorecard document`: the model document, from a run folder alone."""

from pathlib import Path

from pipelines.folders import run_folder
from pipelines.inputs import file_record
from pipelines.terminal import say
from scorecard.errors import ConfigError
from scorecard.files import real, replacing
from scorecard.report.content import TO_FILL_IN, Text
from scorecard.report.folder import run_name
from scorecard.report.saved import load_document
from scorecard.report.word.document import write_document


def document(run: Path, out: Path) -> None:
    if out.suffix.lower() != ".docx":
        raise ConfigError(f"--out {out}: the name must end in .docx.")
    folder = real(run_folder(run))  # a run that ends meanwhile may move `latest`
    if not (model := folder / "model.json").is_file():
        raise ConfigError(f"{run} is not a folder that `scorecard run` wrote. Give one, such as reports/latest.")
    content = load_document(folder)
    if file_record(model)["sha256"] != content.model_hash:
        raise ConfigError(
            f"{model} has changed since the run wrote it, so the run's figures may not be its own. Put the original "
            "back, or run `scorecard run` again."
        )
    with replacing(out) as draft:
        write_document(content, run_name(folder), folder / "plots", draft)
    blocks = (block for section in content.sections for block in section.blocks if isinstance(block, Text))
    texts = [*content.facts.values(), *(words for block in blocks for words in block.paragraphs)]
    left = any(text.startswith(TO_FILL_IN) for text in texts)
    say([f"Wrote {out}" + (". What only its owner can say is marked in yellow, to be filled in." if left else "")])
