import hashlib
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from segmentry import SegmentryError
from segmentry.config.study import Download
from segmentry.ingest.download import download

CONTENT = b"a,b\n1,2\n"


@pytest.fixture
def source(tmp_path, monkeypatch):
    (tmp_path / "t.csv").write_bytes(CONTENT)
    monkeypatch.setenv("SEGMENTRY_MIRROR", "")
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield Download(
            file="t.csv",
            url=f"http://127.0.0.1:{server.server_port}/t.csv",
            sha256=hashlib.sha256(CONTENT).hexdigest(),
        )
        server.shutdown()


def test_a_file_arrives(source, tmp_path):
    download(source, tmp_path / "data" / "t.csv")
    assert (tmp_path / "data" / "t.csv").read_bytes() == CONTENT


@pytest.mark.parametrize("cause", ["checksum", "failed", "MIRROR"])
def test_a_wrong_or_absent_file_leaves_nothing(source, tmp_path, monkeypatch, cause):
    if cause == "checksum":
        (tmp_path / "t.csv").write_bytes(b"another")
    elif cause == "failed":
        (tmp_path / "t.csv").unlink()
    else:
        monkeypatch.setenv("SEGMENTRY_MIRROR", str(tmp_path / "empty"))
    with pytest.raises(SegmentryError, match=cause):
        download(source, tmp_path / "data" / "t.csv")
    assert list((tmp_path / "data").iterdir()) == []
