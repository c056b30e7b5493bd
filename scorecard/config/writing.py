"""Settings as YAML that a person would write."""

from typing import Any

import yaml


def as_yaml(content: Any, *, inline: bool = False) -> str:
    style, width = (True, 10**9) if inline else (None, 110)
    return yaml.dump(content, None, _Dumper, sort_keys=False, allow_unicode=True, default_flow_style=style, width=width)


class _Dumper(yaml.SafeDumper):
    """Writes 2500 for 2500.0, and text with a line break on one line."""

    def represent_data(self, data: Any) -> Any:
        if isinstance(data, str) and not data.isprintable():
            return self.represent_scalar("tag:yaml.org,2002:str", data, style='"')
        whole = isinstance(data, float) and data.is_integer() and abs(data) < 1e16
        return super().represent_data(int(data) if whole else data)
