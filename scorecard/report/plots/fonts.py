"""Fonts for the letters that matplotlib's own lacks, such as Chinese and Hindi."""

from collections.abc import Iterable
from functools import cache
from typing import Any

NO_FONT = "No font on this system has every letter of the labels, so plots show boxes. Install one, such as Noto."


def families_with(letters: Iterable[int]) -> tuple[list[str], bool]:
    """Installed font families that have these code points between them, and whether they have them all."""
    from matplotlib.font_manager import fontManager
    from matplotlib.ft2font import FT2Font

    wanted, families = set(letters), []
    for entry in _installed(fontManager):
        if not wanted:
            break
        try:
            font = FT2Font(entry.fname)
        except (OSError, RuntimeError):  # removed or damaged since it was listed
            continue
        if found := set(filter(font.get_char_index, wanted)):
            families.append(entry.name)
            wanted -= found
    return families, not wanted


@cache
def _installed(manager: Any) -> list[Any]:
    """Upright fonts, the regular first. Matplotlib's own list misses any installed since it was first used."""
    from matplotlib.font_manager import findSystemFonts

    for path in sorted(set(findSystemFonts()) - {entry.fname for entry in manager.ttflist}):
        try:
            manager.addfont(path)
        except (OSError, RuntimeError, ValueError):  # such as a font of coloured bitmaps
            continue
    # A last-resort font claims every letter, and draws each as a box.
    usable = [
        entry
        for entry in manager.ttflist
        if entry.style == "normal" and "lastresort" not in entry.name.replace(" ", "").lower()
    ]
    return sorted(usable, key=lambda entry: (entry.weight != 400, entry.name, entry.fname))
