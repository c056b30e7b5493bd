"""A card's final bins as config, to paste, edit and rerun."""

from typing import Any

from scorecard.card.card import Card
from scorecard.card.characteristic import Characteristic
from scorecard.config.settings import Settings
from scorecard.config.writing import as_yaml

_HEADING = """\
# The card's final bins. Put this in place of the config's features section, edit it and rerun.
# Your other feature settings are repeated here, so none is lost.
"""


def bins_yaml(card: Card, settings: Settings) -> str:
    given = {
        name: feature.model_dump(mode="json", exclude_defaults=True) for name, feature in settings.features.items()
    }
    final = {item.name: given.get(item.name, {}) | _bins(item) for item in card.characteristics}
    features = final | {name: feature for name, feature in given.items() if name not in final}
    pinned = as_yaml({"selection": {"force": card.features, "max_features": len(card.features)}})
    comment = "".join(
        f"# {line}\n" for line in ["To keep exactly these characteristics too, add:", *pinned.splitlines()]
    )
    return f"{_HEADING}{as_yaml({'features': features})}\n{comment}"


def _bins(item: Characteristic) -> dict[str, Any]:
    if item.bins.kind == "numeric":
        return {"type": "numeric", "cuts": list(item.bins.cuts)}
    return {"type": "categorical", "groups": [list(group) for group in item.bins.groups]}
