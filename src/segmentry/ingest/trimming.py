"""Cells without the space around them."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from segmentry.ingest.text_bytes import byte_set, bytes_of, edge_in, lengths_of

_SPACES = " \t\r\n\xa0\u2007\u202f\u3000\u200b\ufeff"
_SPACE_EDGES = [byte_set(bytes(space.encode()[end] for space in _SPACES)) for end in (0, -1)]


def trimmed(column: pa.Array) -> pa.Array:
    """Without surrounding space, and with empty cells missing."""
    if not pa.types.is_string(column.type):
        return column
    text = bytes_of(column)
    # As signed bytes, all of non-ASCII text lies below the space.
    spaced = len(text) and text.view(np.int8).min() <= ord(" ")
    if spaced and any(edge_in(column, _SPACE_EDGES[last], last).any() for last in (False, True)):
        column = pc.utf8_trim(column, _SPACES)
    if not len(column) or np.count_nonzero(lengths_of(column)) == len(column):
        return column
    return pc.if_else(pc.equal(pc.binary_length(column), 0), None, column)
