"""The codes that a file declares missing, as special codes, so that a card knows them in a file of any format."""

from itertools import chain

from scorecard.config.settings import Settings
from scorecard.data.formulas import input_names
from scorecard.data.parse_plan import candidate_names
from scorecard.data.sources.base import Source
from scorecard.labels import name_key


def with_declared_codes(source: Source, settings: Settings) -> Settings:
    """For the candidates, and for the ignored columns that an expression reads."""
    ignored = set(map(name_key, settings.data.ignore))
    names = candidate_names(source, settings)
    names += [name for name in input_names(source, settings) if name_key(name) in ignored]
    features = dict(settings.features)
    for name, codes in source.keep_declared_codes(names).items():
        feature = settings.feature(name)
        placed = {*feature.special, *chain(*feature.groups or ()), *settings.data.missing}
        if new := [code for code in codes if code not in placed]:
            features[name] = feature.model_copy(update={"special": (*feature.special, *new)})
    return settings.model_copy(update={"features": features})
