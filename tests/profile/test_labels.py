"""Headers as the words of a report."""

import pytest

from segmentry.common.vocabulary import readable

LABELS = {
    "NumberOfTransactionsInTheLastTwelveMonths": "number of transactions in the last twelve months",
    "isActive": "is active",
    "StreamingTV": "streaming TV",
    "ATMWithdrawals": "ATM withdrawals",
    "SpendInLast12Months": "spend in last 12 months",
    "CASH_ADVANCE": "cash advance",
}


@pytest.mark.parametrize("header", [*LABELS, "eCommerce", "kWh", "PhD", "IDs", "McDonald", "B2B"])
def test_words_are_parted_and_abbreviations_stay_whole(header):
    assert readable(header) == LABELS.get(header, header)
