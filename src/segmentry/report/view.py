"""What the report's sections draw on."""

from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from segmentry.common.arrays import Array
from segmentry.export.findings import Findings
from segmentry.profile.portraits import SegmentProfile
from segmentry.scale.recipe import Recipe

PLOTTED_ROWS = 4_000


@dataclass
class View:
    findings: Findings
    sample: pd.DataFrame
    recipe: Recipe  # learned on this drop, and used by the sweeps; a kept model has its own

    @cached_property
    def values(self) -> pd.DataFrame:
        """The sample's features and described columns, in an order that is fair to take the first rows of."""
        return self.findings.cleaning.parser.parse(self.sample)

    @cached_property
    def swept(self) -> Array:
        """Which of the sample's rows the sweeps ran on."""
        return self.recipe.fitted(self.values, self.findings.cleaning.sampled_duplicates)

    @cached_property
    def model_values(self) -> pd.DataFrame:
        """The swept rows, as the published model parses them."""
        return self.findings.model.recipe.parser.parse(self.sample[self.swept])

    @cached_property
    def segment(self) -> Array:
        """Of the swept rows."""
        return self.findings.model.place_in_batches(self.model_values).segment

    @cached_property
    def segments(self) -> dict[int, SegmentProfile]:
        return {segment.id: segment for segment in self.findings.profile.segments}

    @cached_property
    def labels(self) -> dict[str, str]:
        return {column.name: column.label for column in self.findings.profile.columns}

    @property
    def is_sampled(self) -> bool:
        return len(self.sample) < self.findings.profile.assigned

    def of_cluster(self, cluster: int) -> SegmentProfile:
        return self.segments[int(self.findings.model.ids[cluster])]
