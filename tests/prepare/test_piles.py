"""Lines that are dealt into piles and tallied, against the SQL that says what to tally."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from segmentry.prepare import ledger, piles, queries
from segmentry.prepare.database import database
from segmentry.prepare.key_hashes import key_hashes
from segmentry.prepare.records import Expression, Preparation, Transactions
from segmentry.prepare.sampling import SAMPLE_ROWS, Table

TRANSACTIONS = Transactions(
    customer="c",
    date="d",
    order="o",
    amount=Expression(sql="x", text="x", columns=["x"]),
    levels={"share_1": 1, "share_2": 2},
    attributes=["town", "age"],
)


def awkward_lines(seed, largest, keys):
    """With blanks everywhere, and orders that span days, signs and customers. Neighbours are often alike."""
    random, count = np.random.default_rng(seed), 1500
    buyer = random.integers(0, 150, count)

    def blanked(cells):
        return pa.array(cells, mask=random.random(count) < 0.1)

    table = pa.table(
        {
            "customer": blanked(keys(buyer)),
            "day_number": blanked(random.integers(-20, 20, count)),
            "order_key": blanked(keys(random.integers(0, 9, count))),
            "kept": (random.random(count) < 0.9).astype(int),
            "mix_level": random.integers(0, 3, count),
            "a0": blanked(np.where(random.random(count) < 0.1, "Ås", (buyer % 12).astype(str))),
            "a1": blanked(buyer % 7 / 2),
            "copies": random.integers(1, 3, count),
            "units": blanked(random.integers(-1, 4, count) * largest),
        }
    )
    return table.take(np.repeat(np.arange(count), random.integers(1, 4, count)))


@pytest.mark.parametrize(
    ("seed", "largest", "keys"), [(0, 7, lambda n: n.astype(str)), (1, 3 * 10**17, lambda n: n - 3)]
)
def test_tallies_equal_their_sql(seed, largest, keys, monkeypatch):
    monkeypatch.setattr(piles, "PILE_LINES", 500)
    monkeypatch.setattr(ledger, "DEALT_CELLS", 7_000)
    table, span, before = awkward_lines(seed, largest, keys), (-10, 15), (-18, 4)
    span, before = (ledger.Span(first=queries.day_of(a), last=queries.day_of(b)) for a, b in (span, before))
    with database(2) as db:
        lines = db.hold("lines", table)
        piled = ledger.piled(db, Preparation(kinds={}, transactions=TRANSACTIONS), lines, len(table))
        assert piled.piles.count > 5
        for found, wanted in [
            (piled.summed(span, before), piled.sums(span, before).of(lines)),
            (piled._daily(), queries.daily(lines)),
        ]:
            assert db.rows(found.order_by("1")) == db.rows(wanted.order_by("1"))


def test_a_keys_hash_owes_nothing_to_its_neighbours():
    keys = ["", None, "a", "ab" * 4, "ab" * 4 + "c", "é" * 20, "é" * 19 + "è", "b", "é" * 40, "é" * 39 + "è"]
    together = key_hashes(pa.array(keys))
    assert together.tolist() == [key_hashes(pa.array(["x", key, key])[1:])[1] for key in keys]
    assert len(set(together)) == len(keys) - 1


def test_addresses_of_one_domain_are_sampled_evenly():
    keys = pa.table({"email": "n" + pd.Series(range(20_000)).astype(str) + "@example.com"})
    keys = keys.cast(pa.schema({"email": pa.string()}))
    table = Table({"email": "text"}, 10 * SAMPLE_ROWS, lambda _: iter([keys]))
    assert 1_800 < len(table.sample("email", ["email"])) < 2_200
