"""A file or folder at `s3://`, mirrored in a local folder."""

import json
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from segmentry.common.disk import write_atomically
from segmentry.common.errors import SegmentryError
from segmentry.common.threads import map_threads
from segmentry.ingest.delta import DELTA_LOG
from segmentry.ingest.formats import check_bytes, is_stray, table_format
from segmentry.ingest.remote.address import Address, explained, is_url, missing_driver, parse

CONNECT_SECONDS, ATTEMPTS = 10, 3
DOWNLOADS = 8  # at once: they wait on the network, and need no core each
OPTIONS = {"endpoint_url": "endpoint_url", "region": "region_name"}  # of the URL, and boto3's names for them


class _Object(NamedTuple):
    key: str
    tag: str  # changes with its content
    size: int


def mirror(address: Address, folder: Path) -> Path:
    """Downloads what has changed since the last time, and returns the local file or folder."""
    with explained(address, "The bucket could not be read"):
        client, key = _client(address), address.path.strip("/")
        root = folder / "objects"
        name = PurePosixPath(key).name or address.host
        objects = dict(_objects(client, address, name))
        index = folder / "objects.json"
        known: dict[str, str] = json.loads(index.read_bytes()) if index.exists() else {}
        _remove_all_but({root / path for path in objects}, root)

        def update(path: str) -> None:
            found, file = objects[path], root / path
            file.parent.mkdir(parents=True, exist_ok=True)
            if not _is_read(PurePosixPath(path)):
                file.touch()  # so that the run can still say what it passes over
            elif known.get(path) != found.tag or not file.exists() or file.stat().st_size != found.size:
                check_bytes(file, found.size)
                known.pop(path, None)
                client.download_file(address.host, found.key, str(file))  # whole, or not at all
                known[path] = found.tag

        try:
            map_threads(update, objects, DOWNLOADS)
        finally:
            write_atomically(index, json.dumps({path: known[path] for path in objects if path in known}))
        return root / name


def mirrored_in(copy: Path, url: str, other: object) -> str | None:
    """The local file of `other`, if that is the URL of an object in the folder which `copy` mirrors."""
    if not (isinstance(other, str) and is_url(other)):
        return None
    folder, file = parse(url), parse(other)
    prefix = f"{folder.path.strip('/')}/".lstrip("/")
    inside = replace(file, path=folder.path) == folder and file.path.startswith(prefix)
    local = copy / file.path.removeprefix(prefix)
    return str(local) if inside and local.is_file() and local.stat().st_size else None


def _client(address: Address) -> Any:
    try:
        import boto3
        from botocore.config import Config
    except ImportError:
        raise missing_driver("Reading from s3://", "s3") from None
    if address.options.keys() - OPTIONS:
        raise SegmentryError("An s3:// URL takes no options but endpoint_url and region.")
    retries = {"mode": "standard", "total_max_attempts": ATTEMPTS}
    return boto3.Session(address.user or None, address.password or None).client(
        "s3",
        config=Config(connect_timeout=CONNECT_SECONDS, retries=retries, max_pool_connections=4 * DOWNLOADS),
        **{OPTIONS[name]: value for name, value in address.options.items()},
    )


def _objects(client: Any, address: Address, name: str) -> Iterator[tuple[str, _Object]]:
    """By their local paths, which start with `name`."""
    key = address.path.strip("/")
    if table_format(Path(key)) and not address.path.endswith("/"):
        try:
            head = client.head_object(Bucket=address.host, Key=key)  # which needs no right to list the bucket
        except client.exceptions.ClientError as error:
            if error.response["Error"]["Code"] != "404":  # Spark's customers.parquet is a folder
                raise
        else:
            yield name, _Object(key, head["ETag"], head["ContentLength"])
            return
    prefix, is_empty = f"{key}/" * bool(key), True
    for page in client.get_paginator("list_objects_v2").paginate(Bucket=address.host, Prefix=prefix):
        for found in page.get("Contents", ()):
            path = f"{name}/{found['Key'].removeprefix(prefix)}"
            if ".." in path.split("/"):
                raise SegmentryError("The folder has an object with '..' in its key. Rename or remove it.")
            # Consoles and Hadoop mark a folder with an empty object of its name.
            if not path.endswith("/") and (found["Size"] or path.endswith("/_SUCCESS") or Path(path).suffix):
                is_empty = False
                yield str(PurePosixPath(path)), _Object(found["Key"], found["ETag"], found["Size"])
    if is_empty:
        raise SegmentryError(f"The bucket has no file or folder '{key}'." if key else "The bucket is empty.")


def _is_read(path: PurePosixPath) -> bool:
    below = path.parts[1:]
    return DELTA_LOG in below or (bool(table_format(Path(path))) and not any(map(is_stray, below)))


def _remove_all_but(files: set[Path], root: Path) -> None:
    for path in sorted(root.rglob("*"), reverse=True):  # a folder comes after what it holds
        if path.is_file() and path not in files:
            path.unlink()
        elif path.is_dir() and not any(path.iterdir()):
            path.rmdir()
