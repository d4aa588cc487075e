import os
import shutil

import pytest
from hypothesis import settings
from support import SHARED

# Never the network: the real files where they are at hand, and otherwise a folder without them.
os.environ.setdefault("SEGMENTRY_MIRROR", str(SHARED / "data"))
# Nor a real bucket or a cloud's metadata service. Tests of buckets name their own server in place of this port.
for name in [name for name in os.environ if name.startswith("AWS_")]:
    del os.environ[name]
os.environ |= {
    "AWS_ENDPOINT_URL": "http://127.0.0.1:1",
    "AWS_EC2_METADATA_DISABLED": "true",
    "AWS_ACCESS_KEY_ID": "dummy",
    "AWS_SECRET_ACCESS_KEY": "dummy",
    "AWS_DEFAULT_REGION": "us-east-1",
    "AWS_CONFIG_FILE": os.devnull,
    "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
    "no_proxy": "127.0.0.1",
}
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("needs Chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """CI has the data, a browser and a database, so there a skip is a failure."""
    report = yield
    if report.skipped and os.environ.get("SEGMENTRY_NO_SKIPS"):
        report.outcome, report.longrepr = "failed", f"May not be skipped here: {report.longrepr}"
    return report
