"""How a text file's bytes are to be decoded, and how it writes a quote inside a cell."""

import codecs
import json
import re
from pathlib import Path
from typing import NamedTuple

import chardetng_py

from segmentry.ingest.formats import open_bytes

BLOCK_BYTES = 1 << 18
LONGEST_LINE = 16 << 20
SAMPLED_BLOCKS = 2  # of those that are not plain ASCII, wherever in the file they come
# The detector uses the web's names, which stand for these wider Windows code pages.
_CODECS = {"Shift_JIS": "cp932", "EUC-KR": "cp949", "GBK": "gb18030", "Big5": "cp950", "windows-874": "cp874"}
# In standard CSV, a quote after a backslash either ends its cell or is doubled.
_ESCAPED_QUOTE = re.compile(rb'\\"(?! *(["\r\n,;\t|]|$))')


class TextForm(NamedTuple):
    encoding: str
    backslashes: bool  # a quote inside a cell is written \"
    is_ascii: bool  # throughout, so that no cell needs checking


def find_text_form(path: Path, encoding: str | None, code_page: str | None = None) -> TextForm:
    """`code_page` is a model's. It stands for any text that is not Unicode."""
    sample, backslashes = list[bytes](), False
    with open_bytes(path) as stream:
        marked = json.detect_encoding(stream.read(4))  # tells UTF-16 and UTF-32, and a byte order mark
        encoding = encoding or (marked if marked != "utf-8" else None)
        stream.seek(0)
        while block := stream.read(BLOCK_BYTES) + stream.readline(LONGEST_LINE):
            if b"\\" in block and not backslashes:
                backslashes = _ESCAPED_QUOTE.search(block.replace(b"\0", b"")) is not None
            if not encoding and len(sample) < SAMPLED_BLOCKS and not block.isascii():
                sample.append(block)
    is_ascii = not (encoding or sample)
    if not encoding:
        found = _detect(b"\n".join(sample))
        encoding = code_page if code_page and found != "UTF-8" else found
    return TextForm(codecs.lookup(encoding).name, backslashes, is_ascii)


def _detect(sample: bytes) -> str:
    """From each accented word once, since a table's repeats and figures mislead a detector made for prose."""
    words = [word for word in dict.fromkeys(re.split(rb"[\x00-\x3f]+", sample)) if not word.isascii()]
    # A sign on its own, such as £, shows no language; only that the text is not UTF-8.
    telling = [word for word in words if len(word) > 1]
    found = chardetng_py.detect(b" ".join(telling) + b" ", allow_utf8=len(telling) == len(words))
    return _CODECS.get(found, found)
