"""Colours. Segments take Okabe and Ito's, then Paul Tol's; both sets are safe for colour-blind readers."""

SEGMENTS = [
    *("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#332288", "#ddcc77"),
    *("#882255", "#44aa99", "#999933", "#aa4499", "#117733", "#661100", "#f0e442", "#222222"),
]
NOISE, INK, MUTED, LINE = "#b4b9c0", "#1d2530", "#5b6675", "#dde1e6"
AXIS, BEFORE, AFTER = "#b9c0c9", "#a9b3c1", "#4a5566"  # the last two: before and after cleaning
_ABOVE, _BELOW = (233, 150, 90), (130, 150, 205)


def colour(place: int | None) -> str:
    return NOISE if place is None else SEGMENTS[place % len(SEGMENTS)]


def text_on(background: str) -> str:
    red, green, blue = bytes.fromhex(background[1:])
    return "#111" if 0.299 * red + 0.587 * green + 0.114 * blue > 135 else "#fff"


def heat(strength: float) -> str:
    """From -1, far below the average, through white to 1, far above it."""
    size = min(abs(strength), 1) if strength == strength else 0
    return "#" + bytes(round(255 + (end - 255) * size) for end in (_ABOVE if strength > 0 else _BELOW)).hex()
