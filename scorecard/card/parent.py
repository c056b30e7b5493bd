"""Where a revised card came from."""

from scorecard.options import Frozen


class Parent(Frozen):
    """The `checksum` of the card that was revised, and the `changes` made to it."""

    checksum: str
    changes: tuple[str, ...]
