"""Everything that the steps learned about one drop. The exports and the report are views of it."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from segmentry.clean.cleaning import Cleaning
from segmentry.common.format_number import FORMAT
from segmentry.common.records import Record
from segmentry.config.load import read_yaml
from segmentry.config.study import Study
from segmentry.export.ledger_account import ledger_account
from segmentry.export.report_data import Provenance
from segmentry.fit.judgement import Fit
from segmentry.model.model import Model
from segmentry.prepare.records import Prepared
from segmentry.profile.disclosed import disclosed_migration
from segmentry.profile.disclosure import Gate
from segmentry.profile.portraits import Profile, SegmentProfile
from segmentry.reproduce.measures import Measures
from segmentry.reproduce.paper import Comparison, compare, read_paper
from segmentry.scale.recipe import Recipe
from segmentry.sweep.evidence import Sweep
from segmentry.track.changes import Tracking


class Identity(Record):
    """Which version this is. A result of the Python API is none."""

    study: str | None = None
    drop: str | None = None
    version: str | None = None
    provenance: Provenance | None = None


@dataclass(frozen=True)
class Findings:
    """The fields are named for the steps' outputs."""

    sample: pd.DataFrame
    cleaning: Cleaning
    recipe: Recipe  # learned on this drop, and used by the sweeps; a kept model has its own
    sweep: list[Sweep]
    model: Model
    fit: Fit
    tracking: Tracking | None
    profile: Profile
    prepared: Prepared
    study: Study
    identity: Identity = field(default_factory=Identity)
    paper: Path | None = None

    @cached_property
    def sweeps(self) -> list[Sweep]:
        """With any that the fit added."""
        return self.fit.with_sweeps(self.sweep)

    @cached_property
    def worded_tracking(self) -> Tracking | None:
        return self.tracking and self.tracking.worded(self.profile.labels, self.profile.noun.many)

    @cached_property
    def comparison(self) -> Comparison | None:
        if not self.paper:
            return None
        paper = read_paper(read_yaml(self.paper))
        return compare(paper, Measures(self.cleaning, self.sweeps, self.fit, self.model, self.sample, paper))

    @property
    def gate(self) -> Gate:
        return Gate(self.study.report.min_rows)

    def summary(self) -> dict[str, Any]:
        profile, assessment = self.profile, self.fit.assessment
        account = ledger_account(self.prepared, profile, self.gate)
        as_of = account.last if account else self.model.recipe.parser.as_of
        return {
            "format": FORMAT,
            "study": self.identity.study,
            "drop": self.identity.drop,
            "version": self.identity.version,
            "title": self.study.title,
            "simulated": self.study.simulate is not None,
            "method": self.model.method,
            "k": len(self.model.segments),
            "recommended_k": self.fit.choice.recommended_k,
            "runner_up_k": self.fit.choice.runner_up_k,
            "plausible_k": self.fit.choice.plausible_k,
            "k_reason": self.fit.choice.reason,
            "method_reason": self.fit.choice.method_reason or None,
            "sse": assessment.sse,
            "explained": assessment.explained,
            "explained_shuffled": assessment.explained_shuffled,
            "silhouette": assessment.silhouette,
            "silhouette_interval": list(assessment.silhouette_interval or ()) or None,
            "agreement": self.fit.agreement,
            "as_of": as_of and as_of.isoformat(),
            "rows": {
                "read": self.cleaning.reading.rows,
                "fitted": profile.fitted,
                "assigned": profile.assigned,
            },
            "noun": profile.noun.model_dump(),
            "case_weight": profile.case_weight,
            "columns": {name: column.model_dump() for name, column in self.cleaning.columns.items()},
            "verdict": assessment.verdict,
            "verdict_reason": assessment.verdict_reason,
            "segments": [
                segment.model_dump(
                    include={"id", "name", "size", "stability", "colour", "traits", "action", "edit"}
                )
                | {"totals": self._totals(place)}
                | self._weighted(segment)
                for place, segment in enumerate(profile.segments)
                if segment.id
            ],
            "noise": sum(profile.weighted_size(segment) for segment in profile.segments if not segment.id),
            "outcomes": [outcome.model_dump(mode="json") for outcome in profile.outcomes],
            "flags": profile.flags,
            "warnings": profile.warnings,
            "units": {
                name: found.unit for name, found in self.cleaning.reading.notations.items() if found.unit
            },
            "notes": self.cleaning.reading.notes,
            "min_rows": self.gate.min_rows,
            "withheld_segments": [segment.id for segment in profile.segments if segment.withheld],
            "rows_in_model": self.model.notice,
            "transactions": account and account.model_dump(mode="json"),
            "backtest": profile.backtest
            and profile.backtest.model_dump(include={"days", "explained", "explained_rfm"}),
            "tracking": self._tracking(),
            "published": self.comparison and self.comparison.model_dump(),
        }

    def _weighted(self, segment: SegmentProfile) -> dict[str, float]:
        if not self.profile.case_weight:
            return {}
        size = self.profile.weighted_size(segment)
        return {"size": size, "share": segment.share, "weight": segment.weight, "rows": segment.size}

    def _totals(self, place: int) -> dict[str, float]:
        """Of each amount, a segment's sum."""
        columns = map(self.profile.column, self.profile.amount_columns)
        sums = {
            column.label: column.number.shares[place] * column.number.total
            for column in columns
            if column.number
        }
        return {label: total for label, total in sums.items() if total == total}

    def _tracking(self) -> dict[str, Any] | None:
        if not (tracking := self.worded_tracking):
            return None
        migration, before = disclosed_migration(self.gate, self.profile.migration), self.profile.previous_sizes
        return {
            "previous": tracking.previous,
            "decision": tracking.decision,
            "reason": tracking.reason,
            "drifted": tracking.drift.drifted,
            "events": [event.model_dump(by_alias=True) for event in tracking.events],
            "psi": {name: shift.psi for name, shift in tracking.drift.features.items()},
            "added_columns": tracking.added_columns,
            "removed_columns": tracking.removed_columns,
            "kept_units": tracking.drift.units if tracking.decision == "keep" else {},
            "refit_gain": tracking.refit.gain,
            "refit_moved": tracking.refit.moved,
            "renamed": [rename.model_dump() for rename in self.profile.renamed],
            "previous_sizes": before and [{"id": number, "size": size} for number, size in before.items()],
            "migration": migration and migration.model_dump(),
        }
