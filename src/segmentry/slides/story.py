"""The order of the slides, and those that open and close it."""

import math
import re
from pathlib import Path

from markupsafe import Markup

from segmentry.common.wording import HALF_UP, counted, ellipsised, percent, weighted_note
from segmentry.export.report_data import ReportData
from segmentry.report.change_words import mark, side_labels, size_finding, staying_finding
from segmentry.report.markup import render
from segmentry.report.palette import AFTER, BEFORE, MUTED, colour
from segmentry.slides.charts import MOST_BARS, Series, add_bars
from segmentry.slides.deck import BODY, Deck
from segmentry.slides.outcomes import backtest, main_outcomes, outcomes
from segmentry.slides.segments import one_each, side_by_side
from segmentry.slides.text import Paragraph, add_text, fitting_count, plain, short_title

FOOTER_LETTERS = 150
OUTSIZED = 1.5  # times a segment's share of the rows
READABLE = 14  # points: a list goes on to another slide before its type gets smaller


def write_slides(report: ReportData, path: Path) -> None:
    about = [report.title, report.drop != report.study and report.drop, report.simulated and "Simulated data"]
    deck = Deck(report.title, ellipsised(" · ".join(part for part in about if part), FOOTER_LETTERS))
    for add in (_headline, side_by_side, one_each, outcomes, backtest, _changes, _cautions, _method):
        add(deck, report)
    deck.save(path)


def _headline(deck: Deck, report: ReportData) -> None:
    profile = report.profile
    slide = deck.slide(
        f"{report.title}: " * (report.title != "Segments")  # the title of a study that has none
        + f"{profile.noun.counted(profile.assigned)} in {counted(report.k, 'segment')}"
    )
    left, right = BODY.beside(0.4)
    hidden = [segment for segment in profile.segments if segment.withheld]
    remarks = [
        report.verdict_reason,
        weighted_note(profile.case_weight) if profile.case_weight else "",
        f"{counted(len(hidden), 'segment')} of under {profile.noun.counted(report.min_rows)} cannot "
        f"be described." * bool(hidden),
        f"See {counted(len(profile.warnings), 'caution')} before the method." * bool(profile.warnings),
    ]
    add_text(
        slide,
        left,
        [
            Paragraph(render("lead", report=report)),
            *(Paragraph(f"{outcome.headline}.", bold=True) for outcome in main_outcomes(report)),
            Paragraph(_weightiest(report), bold=True),
            *(Paragraph(remark, 0.7, colour=MUTED) for remark in remarks),
        ],
    )
    shown = sorted(sorted(profile.segments, key=lambda s: -s.share)[:MOST_BARS], key=profile.segments.index)
    caption = f"Share of {profile.noun.many}"
    add_bars(
        slide,
        right,
        caption + f", in the {MOST_BARS} largest segments" * (len(shown) < len(profile.segments)),
        [short_title(segment) for segment in shown],
        [Series(caption, [s.share * HALF_UP for s in shown], [colour(s.colour) for s in shown])],
        "[<0.0995]0.0%;0%",
    )


def _weightiest(report: ReportData) -> str:
    """The segment whose share of the first amount most exceeds its size, if by much."""
    excess = {
        (segment.id, label): part - segment.share
        for segment in report.profile.segments
        for label, part in list(segment.amounts.items())[:1]
        if segment.id and part >= OUTSIZED * segment.share
    }
    if not excess:
        return ""
    number, label = max(excess, key=excess.__getitem__)
    segment = report.segments[number]
    return (
        f"Segment {number} has {percent(segment.share)} of the {report.profile.noun.many} "
        f"and {percent(segment.amounts[label])} of {label}."
    )


def _changes(deck: Deck, report: ReportData) -> None:
    if not report.tracking:
        return
    profile = report.profile
    notice = render("since", report=report, size_finding=size_finding(report))
    title, *findings = [text for line in notice.splitlines() if (text := plain(Markup(line)))]
    findings += [f"{staying_finding(profile.migration)}."] if profile.migration else []
    slide = deck.slide(title.removesuffix("."))
    left, right = BODY.beside(0.44) if profile.previous_sizes else (BODY, BODY)
    points = [Paragraph(finding, bullet=True) for finding in findings]
    if (room := fitting_count(points, left)) < len(points):
        points[room - 1 :] = [Paragraph(f"The report lists {len(points) - room + 1} more.", colour=MUTED)]
    add_text(slide, left, points)
    if before := profile.previous_sizes:
        now = {number: segment.size for number, segment in report.segments.items()}
        changes = {number: abs(now.get(number, 0) - before.get(number, 0)) for number in before | now}
        numbers = sorted(sorted(changes, key=lambda number: -changes[number])[:MOST_BARS])
        series = [
            Series(label, [sizes.get(number, 0) for number in numbers], [shade])
            for label, sizes, shade in zip(side_labels(report), (before, now), (BEFORE, AFTER), strict=True)
        ]
        caption = f"Number of {profile.noun.many}" + ", where it changed most" * (len(numbers) < len(changes))
        add_bars(
            slide, right, caption, [short_title(mark(report, number)) for number in numbers], series, "#,##0"
        )


def _cautions(deck: Deck, report: ReportData) -> None:
    _listed(deck, "Cautions", [Paragraph(warning, bullet=True) for warning in report.profile.warnings])


def _method(deck: Deck, report: ReportData) -> None:
    privacy = (
        f"Counts aside, no figure here describes fewer than {report.profile.noun.counted(report.min_rows)}."
    )
    notes = [
        privacy * (report.min_rows > 1),
        report.source and f"Data: {report.source}",
        report.version and f"Version {report.version} of study {report.study}, drop {report.drop}.",
    ]
    steps = [Paragraph(sentence, bullet=True) for sentence in re.split(r"(?<=\.) (?=[A-Z])", report.methods)]
    _listed(deck, "Method", [*steps, *(Paragraph(n, 0.8, colour=MUTED) for n in notes if n)])


def _listed(deck: Deck, title: str, paragraphs: list[Paragraph]) -> None:
    """On as many slides as they need."""
    while paragraphs:
        slides = math.ceil(len(paragraphs) / fitting_count(paragraphs, BODY, READABLE))
        room = math.ceil(len(paragraphs) / slides)  # evenly, so that no line is left alone on the last
        add_text(deck.slide(title), BODY, paragraphs[:room], largest=18)
        paragraphs = paragraphs[room:]
