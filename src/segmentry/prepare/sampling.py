"""A table as inference sees it: by samples of whole customers."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

import pandas as pd
import pyarrow as pa

from segmentry.common.progress import with_progress
from segmentry.common.threads import stream_threads
from segmentry.ingest.reading import Kind
from segmentry.prepare.key_hashes import shared_out

SAMPLE_ROWS, SAMPLE_CELLS = 200_000, 4_000_000  # enough to show how columns relate, in a fraction of a second


@dataclass(frozen=True)
class Table:
    """What inference needs: typed columns that can be read again and again."""

    kinds: dict[str, Kind]
    rows: int
    batches: Callable[[list[str]], Iterator[pa.Table]]
    _samples: dict[tuple[str, int], pd.DataFrame] = field(default_factory=dict)

    def sample(self, key: str, columns: list[str]) -> pd.DataFrame:
        """All the rows of some of the key's values. Which ones owes nothing to the sequence of the rows."""
        wanted = min(SAMPLE_ROWS, SAMPLE_CELLS // len(columns))
        if (known := self._samples.get((key, wanted))) is not None and set(columns) <= set(known):
            return known[columns]
        step, kept, count = -(-self.rows // wanted), [], 0

        def chosen(batch: pa.Table) -> pa.Table:
            batch = batch.filter(shared_out(batch[key], step) == step - 1) if step > 1 else batch
            return batch.filter(batch[key].is_valid()) if batch[key].null_count else batch

        for batch in stream_threads(chosen, with_progress(self.batches(columns), "sampling", self.rows), 1):
            kept.append(batch)
            if (count := count + len(batch)) > 5 * wanted:  # a few values hold most of the rows
                break
        found = self._samples[key, wanted] = pa.concat_tables(kept).to_pandas(use_threads=False)
        return found
