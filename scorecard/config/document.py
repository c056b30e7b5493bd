"""What only a model's owner knows, under `document` in the config."""

from pydantic import ConfigDict

from scorecard.options import Frozen


class Document(Frozen):
    """The owner's words for the model document. What is left out is marked there as to be filled in."""

    model_config = ConfigDict(str_strip_whitespace=True)

    title: str | None = None
    owner: str | None = None
    purpose: str | None = None
    data: str | None = None
    bad_definition: str | None = None
    limitations: str | None = None
