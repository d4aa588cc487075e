"""The slides of what the segments go on to do: their outcomes, and a ledger's back-test."""

import math

from segmentry.common.wording import number, percent
from segmentry.export.report_data import ReportData
from segmentry.profile.outcomes import CONFIDENCE, Outcome
from segmentry.profile.portraits import SegmentProfile
from segmentry.report.palette import MUTED, colour
from segmentry.report.tables.look import Cell, Line, words
from segmentry.slides.charts import MOST_BARS, Series, add_bars, add_intervals
from segmentry.slides.deck import BODY, Deck
from segmentry.slides.grids import Grid, Heading
from segmentry.slides.text import Paragraph, add_text, capitalised, short_title

MOST_OUTCOMES = 4
FINDING_HEIGHT = 62


def shown_outcomes(report: ReportData) -> list[Outcome]:
    return [outcome for outcome in report.profile.outcomes if outcome.leads][:MOST_OUTCOMES]


def outcome_line(outcome: Outcome) -> Line:
    cells = [Cell(estimate.value, outcome.value_text(estimate)) for estimate in outcome.estimates]
    return Line(
        outcome.label, [*cells, Cell(outcome.overall, outcome.text(outcome.overall), style="quiet")], "total"
    )


def outcome_sentences(report: ReportData, segment: SegmentProfile) -> list[str]:
    sentences = []
    for outcome in shown_outcomes(report)[:2]:
        [found] = [estimate for estimate in outcome.estimates if estimate.segment == segment.id]
        if found.value is not None or found.low is not None:
            interval = outcome.interval_text(found)
            sentences.append(
                f"{capitalised(outcome.label)}: {outcome.value_text(found)}"
                f"{interval and f' ({interval})'}, against {outcome.text(outcome.overall)} overall."
                + f" {number(found.at_stake)} of {outcome.amount} is at stake."
                * bool(found.at_stake)
            )
    return sentences


def outcomes(deck: Deck, report: ReportData) -> None:
    for outcome in shown_outcomes(report):
        known = [
            estimate for estimate in outcome.estimates if estimate.value is not None or estimate.low is not None
        ]
        if not known:
            continue
        known = sorted(known, key=lambda e: -(e.low or 0 if e.value is None else e.value))
        found = known if len(known) <= MOST_BARS else known[: MOST_BARS // 2] + known[-MOST_BARS // 2 :]
        segments = [report.segments[estimate.segment] for estimate in found]
        slide = deck.slide(outcome.headline)
        above, below = BODY.stacked(FINDING_HEIGHT)
        extremes = f"The {MOST_BARS // 2} highest and the {MOST_BARS // 2} lowest are shown." * (found != known)
        add_text(slide, above, [Paragraph(f"{outcome.finding} {extremes}")], largest=16)
        left, right = below.beside(0.55)
        values, lows, highs = zip(
            *([math.nan if figure is None else figure for figure in (e.value, e.low, e.high)] for e in found),
            strict=True,
        )
        chart = add_bars(
            slide,
            left,
            f"{'Share' if outcome.is_rate else 'Mean'}, with its {CONFIDENCE:.0%} interval",
            [short_title(segment) for segment in segments],
            [Series(outcome.label, values, [colour(segment.colour) for segment in segments])],
            ("0%" if any(value >= 0.1 for value in values) else "0.0%") if outcome.is_rate else "General",
        )
        add_intervals(chart, lows, highs)
        headings = ["Segment", "Share" if outcome.is_rate else "Mean", "Interval", "Lift"]
        headings += [f"At stake: {outcome.amount}"] * bool(outcome.amount)
        lines = [
            Line(
                str(e.segment or "None"),
                [
                    words(text)
                    for text in [
                        outcome.value_text(e),
                        outcome.interval_text(e),
                        outcome.lift_text(e),
                        number(e.at_stake),
                    ]
                ][: len(headings) - 1],
            )
            for e in found
        ]
        Grid([Heading(text) for text in headings], lines, first_share=0.19).add_to(slide, right)


def backtest(deck: Deck, report: ReportData) -> None:
    if not (tested := report.profile.backtest):
        return
    known = {at: later for at, later in tested.segments.items() if not math.isnan(later.spend)}
    ranked = sorted(known, key=lambda at: -known[at].spend)[:MOST_BARS]
    if not ranked:
        return
    slide = deck.slide(
        f"Back-test: the segments explain {percent(tested.explained)} of later spend, "
        f"and the classic RFM score {percent(tested.explained_rfm)}"
    )
    above, below = BODY.stacked(FINDING_HEIGHT - 16)
    how = (
        f"The segments were fitted again on the lines up to {tested.as_of}, "
        f"and followed for {tested.days} days. "
        "Each group has the name of today's segment that is most like it."
    )
    add_text(slide, above, [Paragraph(how, colour=MUTED)], largest=15)
    names = [short_title(report.segments[at]) for at in ranked]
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
    add_bars(slide, right, "Bought again", names, [Series("Bought again", again, colours)], "0%")
