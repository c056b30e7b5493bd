"""A card's final bins as config, to include, edit and rerun."""

from typing import Any

from scorecard.card.card import Card
from scorecard.card.characteristic import Characteristic
from scorecard.config.settings import Settings
from scorecard.config.writing import as_yaml

_HEADING = """\
# The card's characteristics and bins. To keep them, copy this file next to the config and add to the config:
#   include: bins.yaml
# The config's own settings win over these. Your other feature settings are repeated here.
"""


def bins_yaml(card: Card, settings: Settings) -> str:
    given = {
        name: feature.model_dump(mode="json", exclude_defaults=True, exclude={"frozen"})
        for name, feature in settings.features.items()
    }
    final = {item.name: given.get(item.name, {}) | _bins(item) | {"frozen": True} for item in card.characteristics}
    features = final | {name: feature for name, feature in given.items() if name not in final}
    return _HEADING + as_yaml({"features": features})


def _bins(item: Characteristic) -> dict[str, Any]:
    if item.bins.kind == "numeric":
        return {"type": "numeric", "cuts": list(item.bins.cuts)}
    return {"type": "categorical", "groups": [list(group) for group in item.bins.groups]}
