"""Columns that hold what lending law commonly forbids a card to use. Age is often lawful, so it is not here."""

import re
from collections.abc import Sequence

import numpy as np

from scorecard.columns import Floats
from scorecard.screening.names import vocabulary, words

# Each is matched against whole words of a name. Words may be run together, as in MARITALSTATUS or custsex.
_WHOSE = "(?:co)?(?:app|appl|applicant|borrower|client|cust|customer|is|code)?"
_WHAT = "(?:code|cd|flag|group|id|ind|stat|status|type)?"
_NAMES = {
    "sex": "sex|sexo|sexe|sesso|gender|genero|geschlecht|geslacht|male|female|woman|women",
    "race or ethnicity": (
        "race|raza|racial|ethnic(?:ity|origin)?|etnia|hispanic|latino|caste|skin ?colou?r|"
        "minority(?! (?:interest|share|stake))"
    ),
    "religion": "religion|religiao|religious|creed",
    "nationality": (
        "nationality|nationalite|nacionalidade?|(?<!senior )citizen|citizenship|foreigner|immigrant|"
        "foreign ?(?:worker|national|born)|national ?origin|"
        "(?:native|birth) ?country|country ?(?:of ?)?birth"
    ),
    "marital status": (
        "marital|marriage|married|divorced|widowed|(?:civil|family) ?status|estado ?civil|familienstand"
    ),
}
_NAME_PATTERNS = {kind: re.compile(rf"\b{_WHOSE}(?:{names}){_WHAT}\b") for kind, names in _NAMES.items()}

# Words that give a level away, and words that count only beside those: cars are white too, and loans single.
_VALUES = {
    "sex": ("male female man woman men women mr mrs ms miss masculino femenino homme femme", ""),
    "race or ethnicity": (
        "asian hispanic latino latina caucasian african islander",
        "white black coloured indian native indigenous mixed multiracial chinese malay arab",
    ),
    "religion": (
        "christian christianity catholic protestant muslim islam jewish judaism hindu hinduism buddhist buddhism "
        "sikh atheist agnostic",
        "orthodox anglican baptist",
    ),
    "nationality": (
        "citizen foreigner american australian brazilian british canadian chinese dutch filipino french german indian "
        "irish italian mexican nigerian pakistani polish portuguese romanian spanish turkish",
        "foreign resident national japanese korean",
    ),
    "marital status": (
        "married unmarried marriage divorced widow widowed widower casado soltero",
        "single separated cohabiting partner partnership",
    ),
}
_VALUE_WORDS = {kind: (vocabulary(sure), vocabulary(f"{sure} {rest}")) for kind, (sure, rest) in _VALUES.items()}
# Levels that tell only as a whole set.
_WHOLE_SETS = {
    frozenset("mf"): "sex",
    frozenset("msd"): "marital status",
    frozenset("msdw"): "marital status",
    vocabulary("white black"): "race or ethnicity",
}
_NO_ANSWER = vocabulary("u x o n na xna unk unknown other others none missing undisclosed declined refused joint")
_NO_ANSWER_PHRASE = re.compile(r"\bnot (?:to say|provided|available|applicable|stated|known)\b|^n a$|^non ?binary$")
_MOST = 0.7


def protected_by_name(name: str) -> str:
    """The protected characteristic that the name speaks of; empty if none."""
    text = " ".join(words(name))
    return next((kind for kind, pattern in _NAME_PATTERNS.items() if pattern.search(text)), "")


def protected_by_values(levels: Sequence[str], weight: Floats) -> str:
    """The protected characteristic that most of the answers belong to; empty if none."""
    spelled = [" ".join(words(level)) for level in levels]
    answered = [place for place, text in enumerate(spelled) if not _is_no_answer(text)]
    answers, weight = [spelled[place] for place in answered], weight[answered]
    distinct = frozenset(answers)
    if distinct in _WHOLE_SETS:
        return _WHOLE_SETS[distinct]
    found = {word for answer in distinct for word in answer.split()}
    for kind, (sure, known) in _VALUE_WORDS.items():
        if sure.isdisjoint(found):
            continue
        belongs = np.array([not known.isdisjoint(answer.split()) for answer in answers])
        if belongs.sum() > 1 and weight @ belongs >= _MOST * weight.sum():
            return kind
    return ""


def _is_no_answer(text: str) -> bool:
    return not text or text in _NO_ANSWER or bool(_NO_ANSWER_PHRASE.search(text))
