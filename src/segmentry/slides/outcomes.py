"""The slides of what the segments go on to do: their outcomes, and a ledger's back-test."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from segmentry.common.wording import number, percent, percent_range
from segmentry.export.report_data import ReportData
from segmentry.profile.outcomes import CONFIDENCE, Estimate, Outcome
from segmentry.profile.portraits import SegmentProfile, Share
from segmentry.report.palette import MUTED, colour
from segmentry.report.tables.look import Cell, Line, words
from segmentry.slides.charts import MOST_BARS, Series, add_bars, add_intervals, most_height
from segmentry.slides.deck import BODY, Deck
from segmentry.slides.grids import Grid, Heading
from segmentry.slides.text import AXIS_LETTERS, Box, Paragraph, add_text, capitalised, clipped, titled

FINDING_HEIGHT = 62
ROOMY_BARS, LINE_LETTERS = 10, 44  # beside more bars, a name has room for one line of so many letters
CAPTION, TICKS = 20, 26  # points, above a chart's bars


def shown_outcomes(report: ReportData) -> list[Outcome]:
    return [outcome for outcome in report.profile.outcomes if outcome.leads]


def main_outcomes(report: ReportData) -> list[Outcome]:
    """The two that share a slide with other things. Those in which segments differ come first."""
    return sorted(shown_outcomes(report), key=lambda outcome: not outcome.differs)[:2]


def outcome_line(outcome: Outcome) -> Line:
    cells = [Cell(estimate.value, outcome.value_text(estimate)) for estimate in outcome.estimates]
    return Line(
        outcome.label, [*cells, Cell(outcome.overall, outcome.text(outcome.overall), style="quiet")], "total"
    )


def outcome_sentences(report: ReportData, segment: SegmentProfile) -> list[str]:
    sentences = []
    for outcome in main_outcomes(report):
        [found] = [estimate for estimate in outcome.estimates if estimate.segment == segment.id]
        if _is_shown(found):
            interval = outcome.interval_text(found)
            sentences.append(
                f"{capitalised(outcome.label)}: {outcome.value_text(found)}"
                f"{interval and f' ({interval})'}"
                + ("." if outcome.overall is None else f", against {outcome.text(outcome.overall)} overall.")
                + f" {capitalised(outcome.stake_text(found))}." * bool(found.at_stake)
            )
    return sentences


def outcomes(deck: Deck, report: ReportData) -> None:
    for outcome in shown_outcomes(report):
        known = [estimate for estimate in outcome.estimates if _is_shown(estimate)]
        known.sort(key=lambda estimate: -np.mean(estimate.within or estimate.value or 0))
        if not known:
            continue
        ends = MOST_BARS // 2
        found = known if len(known) <= MOST_BARS else known[:ends] + known[-ends:]
        slide = deck.slide(outcome.headline)
        above, below = BODY.stacked(FINDING_HEIGHT)
        extremes = f"The {ends} highest and the {ends} lowest are shown." * (found != known)
        add_text(slide, above, [Paragraph(f"{outcome.finding} {extremes}")], largest=16)
        left, right = below.beside(0.54)
        _add_chart(slide, left, outcome, found, [report.segments[estimate.segment] for estimate in found])
        right = right._replace(height=min(right.height, most_height(len(found)) + CAPTION))
        _figures(outcome, found).add_to(slide, right, largest=14, head=CAPTION + TICKS)


def _is_shown(estimate: Estimate) -> bool:
    return estimate.value is not None or estimate.within is not None


def _add_chart(
    slide: Any, box: Box, outcome: Outcome, found: list[Estimate], segments: list[SegmentProfile]
) -> None:
    values, lows, highs = np.array([(e.value, e.low, e.high) for e in found], float).T.tolist()
    chart = add_bars(
        slide,
        box,
        f"{'Share' if outcome.is_rate else 'Mean'}, with its {CONFIDENCE:.0%} interval",
        [
            _bar_title(segment, len(found), estimate.within)
            for segment, estimate in zip(segments, found, strict=True)
        ],
        [Series(outcome.label, values, [colour(segment.colour) for segment in segments])],
        "0%" if outcome.is_rate else "General",
    )
    add_intervals(chart, lows, highs, outcome.is_rate)


def _bar_title(segment: SegmentProfile, bars: int, rate: Share | None = None) -> str:
    """A rate that is known only as a range has no bar, and must not be taken for zero."""
    remark = f" ({percent_range(*rate)}, no bar)" if rate and rate[0] != rate[1] else ""
    return clipped(titled(segment), AXIS_LETTERS if bars <= ROOMY_BARS else LINE_LETTERS - len(remark)) + remark


def _figures(outcome: Outcome, found: list[Estimate]) -> Grid:
    columns: dict[str, Callable[[Estimate], str]] = {
        "Share" if outcome.is_rate else "Mean": outcome.value_text,
        "Interval": outcome.interval_text,
        "Lift": outcome.lift_text,
        **({outcome.stake_heading: lambda estimate: number(estimate.at_stake)} if outcome.amount else {}),
    }
    columns = {heading: text for heading, text in columns.items() if any(map(text, found))}
    lines = [
        Line(str(e.segment or "None"), [words(text(e) or "–") for text in columns.values()]) for e in found
    ]
    headings = [Heading(text, wide=text == "Interval") for text in ["Segment", *columns]]
    return Grid(headings, lines, first_share=0.19)


def backtest(deck: Deck, report: ReportData) -> None:
    if not (tested := report.profile.backtest):
        return
    known = {at: later for at, later in tested.segments.items() if not math.isnan(later.spend)}
    ranked = sorted(known, key=lambda at: -known[at].spend)[:MOST_BARS]
    if not ranked:
        return
    slide = deck.slide(
        f"Back-test: the segments explain {percent(tested.explained)} of the variation in later spend, "
        f"and the classic RFM score {percent(tested.explained_rfm)}"
    )
    above, below = BODY.stacked(FINDING_HEIGHT - 16)
    how = (
        f"The segments were fitted again on the lines up to {tested.as_of}, "
        f"and followed for {tested.days} days. "
        "Each group has the name of today's segment that is most like it."
    )
    add_text(slide, above, [Paragraph(how, colour=MUTED)], largest=15)
    names = [_bar_title(report.segments[at], len(ranked)) for at in ranked]
    colours = [colour(report.segments[at].colour) for at in ranked]
    again = [least if least == most else math.nan for least, most in (known[at].bought_again for at in ranked)]
    left, right = below.beside(0.5)
    spend = [known[at].spend for at in ranked]
    add_bars(
        slide,
        left,
        "Mean spend",
        names,
        [Series("Mean spend", spend, colours)],
        "#,##0" + ".00" * (max(spend) < 100),
    )
    names = [_bar_title(report.segments[at], len(ranked), known[at].bought_again) for at in ranked]
    add_bars(slide, right, "Bought again", names, [Series("Bought again", again, colours)], "0%")
