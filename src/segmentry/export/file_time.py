"""The time that workbooks and slides give as their own, so that equal results are equal files."""

from datetime import datetime

NO_TIME = datetime(2000, 1, 1)
