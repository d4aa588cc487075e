"""The one error that users see, and helpers that word it."""

from collections.abc import Iterable
from difflib import get_close_matches

INTERRUPTED = "The run was interrupted. Run again to go on."


class SegmentryError(ValueError):
    """A problem with the user's files or settings, worded in a line or two."""


def nearest_hint(name: str, valid: Iterable[str]) -> str:
    """A sentence that names the valid name closest to a mistyped one."""
    by_key = {option.casefold(): option for option in valid}
    nearest = get_close_matches(name.casefold(), by_key, n=1, cutoff=0)
    return f"Did you mean '{by_key[nearest[0]]}'?" if nearest else ""
