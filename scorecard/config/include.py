"""A config laid over the file that it includes."""

from typing import Any

from scorecard.labels import name_key


def overlaid(included: dict[str, Any], own: dict[str, Any]) -> dict[str, Any]:
    """Sections merge key by key, and the config's own value wins. A key set to null goes back to its default."""
    features = included.get("features")
    if isinstance(features, dict):
        included = included | {"features": _still_wanted(features, own)}
    return _merged(included, own)


def _merged(under: dict[str, Any], over: dict[str, Any]) -> dict[str, Any]:
    merged = dict(under)
    for key, value in over.items():
        if not isinstance(under.get(key), dict) or list(under[key]) == ["with"]:  # {with: VALUE} is a single value
            merged[key] = value
        elif value is not None:  # a section whose lines are all commented out changes nothing
            merged[key] = _merged(under[key], value) if isinstance(value, dict) else value
    return merged


def _still_wanted(features: dict[str, Any], own: dict[str, Any]) -> dict[str, Any]:
    """The included features as the config spells them, less those that it ignores."""
    spelled = {name_key(name): name for name in own["features"]} if isinstance(own.get("features"), dict) else {}
    ignored = own["data"].get("ignore") if isinstance(own.get("data"), dict) else None
    dropped = set(map(name_key, ignored if isinstance(ignored, list) else [ignored] if ignored else []))
    return {spelled.get(name_key(name), name): each for name, each in features.items() if name_key(name) not in dropped}
