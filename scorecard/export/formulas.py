"""The one rule for which text a spreadsheet would run. Each kind of file has its own way to keep that text inert."""

import re

# Both are written so that Python and Arrow read them alike.
FORMULA = r"^\s*[=+\-@]|^[\t\r]"
SIGNED_NUMBER = r"^[-+]?[0-9]+(\.[0-9]+)?$"
"""The exception: -3 starts as a formula does, but is only a number."""
_FORMULA, _SIGNED_NUMBER = re.compile(FORMULA, re.ASCII), re.compile(SIGNED_NUMBER)


def looks_like_formula(text: str) -> bool:
    return bool(_FORMULA.match(text)) and not _SIGNED_NUMBER.fullmatch(text)
