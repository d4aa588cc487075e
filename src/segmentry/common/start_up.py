"""For the processes whose time goes mostly on imports."""

import gc


def collect_seldom() -> None:
    """Python's collector would walk the libraries' objects over and over as they load: a sixth of their time.
    """
    gc.set_threshold(100_000)
