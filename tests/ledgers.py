"""Invented ledgers, and their roll-up in plain pandas."""

from functools import cache

import pandas as pd

from segmentry.common.spool import Spool
from segmentry.config.load import load_study
from segmentry.ingest.simulate import order_lines
from segmentry.ingest.table import type_frame
from segmentry.prepare.records import ROW
from segmentry.prepare.rows import SourceRows
from segmentry.steps.prepare import prepare


@cache
def _shop(customers):
    return order_lines(customers)


def shop(customers=300):
    return _shop(customers).copy()


def rolled_up(lines, first=None, last=None):
    lines = lines.assign(amount=lines["quantity"] * lines["unit_price"], day=lines["order_date"].dt.normalize())
    last = pd.Timestamp(last or lines["day"].max())
    lines = lines[lines["day"].between(first or lines["day"].min(), last)]
    bought = lines[lines["amount"] > 0].groupby("customer_id")
    found = pd.DataFrame(
        {
            "recency_days": (last - bought["day"].max()).dt.days,
            "orders": bought["order_id" if "order_id" in lines else "day"].nunique(),
            "spend": 0.0,
            "tenure_days": (last - bought["day"].min()).dt.days,
        }
    )
    found["spend"] = lines.groupby("customer_id")["amount"].sum()
    found["average_order"] = found["spend"] / found["orders"]
    found["returned_share"] = 1 - found["spend"] / bought["amount"].sum()
    return found


def assert_rolled_up(customers, lines, **span):
    wanted = rolled_up(lines, **span)
    found = customers.set_index(customers.columns[0])[list(wanted)].sort_index()
    pd.testing.assert_frame_equal(found, wanted, check_names=False, check_index_type=False, atol=1e-9)


def prepared(*exports, joined=(), threads=1, **settings):
    """What the prepare step alone makes of these frames: its record, and its table."""
    study, out = load_study({"prepare": settings}), Spool()
    parts = [SourceRows.of_frame(*type_frame(frame, study.read, {})) for frame in exports]
    found = prepare(
        *([getattr(part, name)[0] for part in parts] for name in ("spools", "readings")),
        *(None, list(joined), None, out, Spool(), list(range(len(parts))), None, None, study, threads),
    )
    table = pd.concat([table.to_pandas() for table in out.tables()], ignore_index=True)
    return found, table.drop(columns=ROW, errors="ignore")
