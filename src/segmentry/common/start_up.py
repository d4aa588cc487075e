"""For the processes whose time goes mostly on imports."""

import gc


def collect_seldom() -> None:
    """The collector would walk the libraries' objects over and over as they load, for a sixth of the time."""
    gc.set_threshold(100_000)
