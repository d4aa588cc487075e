"""URLs, the ${VARIABLES} in them, and keeping their passwords out of sight."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from urllib.parse import quote, quote_plus, unquote

from segmentry.common.errors import SegmentryError

_VARIABLE = re.compile(r"\$\{(\w+)\}")
_FILE_URL = re.compile(r"(?P<scheme>sqlite|duckdb)(?:\+\w+)?:///(?P<path>[^?]+)(?:\?.*)?", re.IGNORECASE)
# People write passwords unescaped, so one ends at the first @ after which the rest is a whole address.
_URL = (
    r"(?P<scheme>[\w+]+)://(?:(?P<user>[^:/]*)(?::(?P<password>.*?))?@)??"
    r"(?P<host>\[[\w:.%]+\]|[^@:/?]*)(?::(?P<port>\d+|\$\{\w+\}))?(?:/(?P<path>PATH))?(?:\?(?P<options>\w+=.*))?"
)
# A bucket's key may hold an @ or a ? too, but a URL is read so only if it cannot be read otherwise.
_URL_FORMS = [_URL.replace("PATH", path) for path in (r"[^?@]*", r".*?")]
# Among the options, this may be the real host, after a password such as p@ss?a=b.
_SECOND_HOST = re.compile(r"@(?:[\w.${}-]+|\[[\w:.%]+\])(?:/|:[\d$])")
_SECRET_OPTION = re.compile(r"pass|pwd|secret|token|key|credential|signature|odbc_connect", re.IGNORECASE)
_HIDDEN = "SEGMENTRY_URL_{}"
_SHORT_SECRET = 6  # shorter ones also occur within ordinary words


@dataclass(frozen=True)
class Address:
    """A URL's parts, with its variables filled in."""

    scheme: str
    path: str = ""
    host: str = ""
    port: int | None = None
    user: str = field(default="", repr=False)
    password: str = field(default="", repr=False)
    options: dict[str, str] = field(default_factory=dict, repr=False)

    @property
    def kind(self) -> str:
        """Such as `postgresql`, without the driver."""
        kind = self.scheme.partition("+")[0]
        return "postgresql" if kind == "postgres" else kind

    def scrubbed(self, text: str) -> str:
        """For a library's message, which may repeat what it was given."""
        secrets = {value for name, value in self.options.items() if _SECRET_OPTION.search(name)}
        secrets |= {self.password, self.user.partition(":")[2]}
        forms = {spell(secret) for secret in secrets - {""} for spell in (str, quote, quote_plus, _escaped)}
        for form in sorted(forms, key=len, reverse=True):
            edge = r"\b" * (len(form) < _SHORT_SECRET and form.isalnum())
            text = re.sub(edge + re.escape(form) + edge, "***", text)
        return text


def _escaped(text: str) -> str:
    return repr(text)[1:-1]


def is_url(text: str) -> bool:
    """A lone variable that is not set counts, so that fetching can name it."""
    return "://" in text or bool(_VARIABLE.fullmatch(text))


def parse(url: str) -> Address:
    """Variables are filled in after the URL is split, so their values need no escaping."""
    url = revealed(url)
    if _VARIABLE.fullmatch(url):
        _filled(url)
    if found := _FILE_URL.fullmatch(url):
        return Address(found["scheme"].lower(), _filled(found["path"]))
    found = next(filter(None, (re.fullmatch(form, url, re.DOTALL) for form in _URL_FORMS)), None)
    if not found or found["scheme"].lower().startswith(("sqlite", "duckdb")):
        raise SegmentryError(
            "The URL cannot be read. Write it like postgresql://user:${PASSWORD}@host/database, "
            "sqlite:///shop.db or s3://bucket/folder."
        )
    parts = found.groupdict("")
    if _SECOND_HOST.search(parts["options"]):
        raise SegmentryError(
            "The URL can be read in two ways. Put its password in a variable, as in ${PASSWORD}, "
            "and write an @ in an option as %40."
        )
    host, port = _filled(parts["host"]), _filled(parts["port"])
    if not port and (with_port := re.fullmatch(r"([^:]+):(\d+)", host)):
        host, port = with_port.groups()
    if "@" in host or not re.fullmatch(r"\d*", port):
        raise SegmentryError("A variable in the URL's host or port holds something else.")
    options = (option.partition("=") for option in re.split(r"&(?=\w+=)", parts["options"]) if option)
    return Address(
        scheme=parts["scheme"].lower(),
        path=_filled(parts["path"]),
        host=host.strip("[]"),
        port=int(port) if port else None,
        user=_filled(parts["user"], unquote),
        password=_filled(parts["password"], unquote),
        options={name: _filled(value, unquote) for name, _, value in options},
    )


def _filled(text: str, decode: Callable[[str], str] = str) -> str:
    pieces = _VARIABLE.split(text)  # every second one names a variable
    if unset := [name for name in pieces[1::2] if name not in os.environ]:
        raise SegmentryError(f"The URL needs the environment variable {unset[0]}, which is not set.")
    return "".join(os.environ[piece] if place % 2 else decode(piece) for place, piece in enumerate(pieces))


def hidden(url: str) -> str:
    """A variable that stands for the URL in this process and those that it starts."""
    name = next(name for name in map(_HIDDEN.format, count(1)) if os.environ.get(name, url) == url)
    os.environ[name] = url
    return f"${{{name}}}"


def revealed(text: str) -> str:
    """What a lone variable stands for, if it is set."""
    found = _VARIABLE.fullmatch(text)
    return os.environ.get(found[1], text) if found else text


def located(url: str, absolute: Callable[[str], Path]) -> str:
    """With the full path of a database that is a file."""
    found = _FILE_URL.fullmatch(url)
    if not found or not all(name in os.environ for name in _VARIABLE.findall(found["path"])):
        return url
    return f"{found['scheme']}:///{absolute(_filled(found['path']))}"


def last_name(url: str) -> str:
    """The file, folder or database that a URL ends in: all of it that a report may show."""
    try:
        address = parse(url)
    except SegmentryError:
        return "data"
    # In a database's URL, an @ here means that the password was not told from the rest.
    path = address.path if address.kind == "s3" or "@" not in address.path else ""
    return Path(path).name or (address.host if address.kind == "s3" else "data")


@contextmanager
def explained(address: Address, failure: str) -> Iterator[None]:
    """Whatever a driver raises becomes one line, with no password and no traceback."""
    try:
        yield
    except SegmentryError:
        raise
    except Exception as error:
        cause = getattr(error, "orig", None) or error  # SQLAlchemy wraps the driver's, and adds the SQL
        words = address.scrubbed(str(cause)).strip().partition("\n")[0] or type(cause).__name__
        # These quote a cell, and the front page is shared.
        if any(kind.__name__ in ("DataError", "InvalidInputException") for kind in type(cause).__mro__):
            words = re.sub(r"""["'].*""", "a value", words)
        words = words.partition(" with text '")[0]  # SQLite's, where the text is not UTF-8
        raise SegmentryError(f"{failure}: {words[:300].rstrip('. ')}.") from None


def missing_driver(what: str, extra: str) -> SegmentryError:
    return SegmentryError(f"{what} needs a driver. In Segmentry's source folder, run: pip install '.[{extra}]'")
