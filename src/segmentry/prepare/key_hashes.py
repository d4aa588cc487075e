"""A hash of each key or text, by which rows and customers are sampled and piled. All machines agree on it."""

import numpy as np
import pandas as pd
import pyarrow as pa

from segmentry.common.arrays import Array
from segmentry.ingest.text_bytes import bytes_of, offsets_of

_AT_ONCE = 32_768  # keys, whose working arrays then stay in the processor's cache
_LONG = 64  # bytes, past which a Python string of each cell costs less than a pass for each word
_WORD, _HALF = 8, np.uint64(32)  # bytes, and bits
_ODD = np.uint64(0x9E3779B97F4A7C15)  # 2⁶⁴ over the golden ratio, which spreads neighbouring values widely
_FIRST_BYTES = np.array([256**count - 1 for count in range(_WORD + 1)], np.uint64)


def key_hashes(keys: pa.Array | pa.ChunkedArray) -> Array:
    """All blanks get one hash. A whole number gets the same as an integer and as a float."""
    pieces = [
        _hashed(chunk[start : start + _AT_ONCE])
        for chunk in (keys.chunks if isinstance(keys, pa.ChunkedArray) else [keys])
        for start in range(0, len(chunk), _AT_ONCE)
    ]
    return np.concatenate([np.zeros(0, np.uint64), *pieces])


def shared_out(keys: pa.Array | pa.ChunkedArray, count: int) -> Array:
    """A number below `count` for each key."""
    shares = key_hashes(keys)
    shares >>= _HALF
    shares *= np.uint64(count)
    shares >>= _HALF
    return shares


def _hashed(keys: pa.Array) -> Array:
    if pa.types.is_string(keys.type):
        return mixed(_of_texts(keys.fill_null("") if keys.null_count else keys))
    numbers = keys.cast(pa.int64()) if pa.types.is_temporal(keys.type) else keys
    return mixed(mixed(numbers.cast(pa.float64(), safe=False).fill_null(0).to_numpy().view(np.uint64)))


def mixed(values: Array) -> Array:
    bits: Array = values ^ (values >> _HALF)
    bits *= _ODD
    bits ^= bits >> np.uint64(29)
    return bits


def _of_texts(texts: pa.Array) -> Array:
    """Of every byte, since addresses share their ends and codes their starts."""
    offsets, letters = offsets_of(texts), bytes_of(texts)
    padded = np.concatenate([letters, np.zeros(_WORD, np.uint8)])
    words = np.ndarray(len(letters) + 1, "<u8", padded, strides=(1,))  # the word that starts at each byte
    left = np.diff(offsets)
    hashes = left.astype(np.uint64)
    if (width := int(left.max())) > _LONG:
        long = left > _LONG
        hashes[long] = pd.util.hash_array(texts.filter(long).to_numpy(zero_copy_only=False), categorize=False)
        left[long] = 0
    elif width * len(left) == len(letters):  # as most keys are, which need no look-ups
        for start in range(0, width, _WORD):
            hashes = _with_word(hashes, words[start : len(letters) : width], min(width - start, _WORD))
        return hashes
    rows, starts = np.arange(len(left)), offsets[:-1].astype(np.intp) - offsets[0]
    while len(rows):
        if not (unread := left > 0).all():
            rows, starts, left = rows[unread], starts[unread], left[unread]
        own = slice(None) if len(rows) == len(hashes) else rows
        hashes[own] = _with_word(hashes[own], words[starts], left)
        starts, left = starts + _WORD, left - _WORD
    return hashes


def _with_word(hashes: Array, words: Array, lengths: Array | int) -> Array:
    return mixed(hashes * _ODD + (words & _FIRST_BYTES.take(lengths, mode="clip")))
