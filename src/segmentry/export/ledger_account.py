"""What the report and the summary say of a ledger, having passed the gate."""

import math

from segmentry.export.report_data import LedgerAccount, Waterfall
from segmentry.prepare.records import SPEND, Prepared
from segmentry.profile.disclosure import Gate
from segmentry.profile.portraits import Profile


def ledger_account(prepared: Prepared, profile: Profile, gate: Gate) -> LedgerAccount | None:
    preparation, lines = prepared.preparation, prepared.transactions
    if not (preparation and lines and preparation.span):
        return None
    # Lines with no customer are at most as many people as lines.
    few = {
        flow.fate for flow in prepared.waterfall if gate.too_few(flow.customers or flow.lines) and flow.money
    }
    # Less the segments' totals, this sum would be the spend of those whom the totals leave out.
    if any(found.withheld for found in profile.segments) or SPEND in [
        column.name for column in profile.dwarfed
    ]:
        few.add("segmented")
    return LedgerAccount(
        customer=lines.customer,
        date=lines.date,
        order=lines.order,
        amount=lines.amount.text,
        inferred=lines.inferred,
        first=preparation.span.first,
        last=preparation.span.last,
        waterfall=[
            Waterfall(fate=flow.fate, lines=flow.lines, money=None if flow.fate in few else flow.money)
            for flow in prepared.waterfall
        ],
        lines=sum(flow.lines for flow in prepared.waterfall),
        # Subtraction from the total would give a withheld sum away.
        money=None if few else round(math.fsum(flow.money for flow in prepared.waterfall), 4),
        repeats=prepared.repeats,
    )
