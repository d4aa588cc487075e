import os

import pytest
from hypothesis import settings
from support import SHARED

# Never the network: the real files where they are at hand, and otherwise a folder without them.
os.environ.setdefault("SEGMENTRY_MIRROR", str(SHARED / "data"))
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("seeded")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """CI has the data, a browser and a database, so there a skip is a failure."""
    report = yield
    if report.skipped and os.environ.get("SEGMENTRY_NO_SKIPS"):
        report.findings, report.longrepr = "failed", f"May not be skipped here: {report.longrepr}"
    return report
