"""The slides of the segments: side by side, and one each."""

import math
import re
from collections import defaultdict
from itertools import islice

from segmentry.common.wording import asking, listed, number, percent, percent_range, quoted
from segmentry.export.report_data import ReportData
from segmentry.profile.portraits import ColumnProfile, SegmentProfile
from segmentry.report.palette import MUTED, NOISE, colour
from segmentry.report.tables.comparison import abridged, level_lines, number_line
from segmentry.report.tables.look import Cell, Line, share
from segmentry.slides.charts import Series, add_bars, drop_scale
from segmentry.slides.deck import BODY, Deck
from segmentry.slides.grids import Grid, Heading
from segmentry.slides.outcomes import main_outcomes, outcome_line, outcome_sentences
from segmentry.slides.text import Paragraph, add_text, capitalised, clipped, titled

MOST_COLUMNS = 6  # of segments on one slide
MOST_FEATURES = 8
DIFFERENCES = 7  # bars on a segment's slide
LEAST_REACH = 0.5  # of a full shade, to each side of a segment's chart
NOTE_HEIGHT = 16
BAR_LETTERS = 110  # three lines, with the figures
TITLE_LETTERS = 110  # two lines


def side_by_side(deck: Deck, report: ReportData) -> None:
    profile = report.profile
    shown = [place for place, segment in enumerate(profile.segments) if not segment.withheld]
    if not report.compares:
        return
    everyone = Cell(1, "100%", style="quiet")
    lines = [
        Line(f"Share of {profile.noun.many}", [*(share(s.share) for s in profile.segments), everyone], "total")
    ]
    lines += [
        Line(f"Share of {label}", [*(share(s.amounts.get(label)) for s in profile.segments), everyone])
        for label in islice(profile.segments[shown[0]].amounts, 2)
    ]
    lines += [outcome_line(outcome) for outcome in main_outcomes(report)]
    features = _distinct(abridged(profile.features), None)[:MOST_FEATURES]
    leading = listed(quoted(column.label) for column in profile.features[:-1][:2])  # "most" needs a rest
    title = f"Side by side, the segments differ most in {leading}"
    title = title if leading and title == clipped(title, TITLE_LETTERS) else "The segments side by side"
    slides = math.ceil(len(shown) / MOST_COLUMNS)
    each = math.ceil(len(shown) / slides)
    body, below = BODY.stacked(BODY.height - NOTE_HEIGHT, gap=2)
    for page in range(slides):
        places = shown[page * each : (page + 1) * each]
        segments = [profile.segments[place] for place in places]
        grid = Grid(
            [Heading(""), *(Heading(titled(s), colour(s.colour)) for s in segments), Heading("All")],
            [line._replace(cells=[line.cells[p] for p in [*places, -1]]) for line in [*lines, *features]],
            first_share=0.26 if each > 4 else 0.34,
        ).fitted(body, size=12)
        slide = deck.slide(title + f" ({page + 1} of {slides})" * (slides > 1))
        grid.add_to(slide, body)
        note = (
            "Means and shares, for the features that differ most. "
            f"Orange is above all {profile.noun.many}, and blue below."
        )
        add_text(slide, below, [Paragraph(note, colour=MUTED)], largest=11)


def one_each(deck: Deck, report: ReportData) -> None:
    profile = report.profile
    described = {place: s for place, s in enumerate(profile.segments) if s.size and not s.withheld}
    features = abridged(profile.features)
    for place, segment in described.items():
        slide = deck.slide(titled(segment), colour(segment.colour))
        left, right = BODY.beside(0.42)
        add_text(slide, left, _card(report, segment))
        if lines := _differences(features, place):
            own = [_shade(line, place) for line in lines]
            chart = add_bars(
                slide,
                right,
                f"Below and above all {profile.noun.many}: the longer, the further",
                [_bar_label(line, place) for line in lines],
                [
                    Series(
                        titled(segment), own, [colour(segment.colour) if shade > 0 else NOISE for shade in own]
                    )
                ],
                "0.0",
            )
            # Its own scale, since one extreme segment would flatten the others. Slight differences stay short.
            drop_scale(chart, min(-LEAST_REACH, *own), max(LEAST_REACH, *own))


def _bar_label(line: Line, place: int) -> str:
    heading = clipped(capitalised(line.heading), BAR_LETTERS)
    heading = f"{heading}," if re.search(r"[:?] [^(]", heading) else asking(heading)
    return f"{heading} {line.cells[place].text} (all {line.cells[-1].text})"


def _differences(features: list[ColumnProfile], place: int) -> list[Line]:
    lines = [line for line in _distinct(features, place) if _shade(line, place)]
    furthest = sorted(lines, key=lambda line: -abs(_shade(line, place)))[:DIFFERENCES]
    return sorted(furthest, key=lambda line: -_shade(line, place))


def _card(report: ReportData, segment: SegmentProfile) -> list[Paragraph]:
    profile = report.profile
    count = f"weighted; {profile.noun.counted(segment.size)}" if profile.case_weight else f"{segment.size:,}"
    shares = [f"{percent(part)} of {label}" for label, part in segment.amounts.items() if not math.isnan(part)]
    card = [
        Paragraph(f"{percent(segment.share)} of {profile.noun.many} ({count})", 1.3, bold=True),
        Paragraph(", ".join(shares), 0.85, colour=MUTED),
        Paragraph(segment.edit, 0.85, colour=MUTED),
        *(Paragraph(capitalised(trait), bullet=True) for trait in segment.traits),
        *(Paragraph(sentence, bold=True) for sentence in outcome_sentences(report, segment)),
    ]
    if (
        (tested := profile.backtest)
        and (later := tested.segments.get(segment.id))
        and later.spend == later.spend
    ):
        again = percent_range(*later.bought_again)
        card.append(
            Paragraph(
                f"Back-test: {again} bought again in {tested.days} days, "
                f"and spend averaged {number(later.spend)}.",
                bold=True,
            )
        )
    action = segment.action and f"Action: {segment.action}"
    return [*card, Paragraph(action), Paragraph(segment.note, 0.85, colour=MUTED)]


def _distinct(features: list[ColumnProfile], place: int | None) -> list[Line]:
    """Of the lines that show the same figures, as nested questions do, the one that is worded most briefly."""
    alike = defaultdict(list)
    for line in (line for column in features for line in _telling(column, place)):
        alike[tuple(cell.text for cell in line.cells)].append(line)
    return [min(lines, key=lambda line: len(line.heading)) for lines in alike.values()]


def _telling(column: ColumnProfile, place: int | None) -> list[Line]:
    """A number's line, or the line of the level that sets that segment, or any, furthest above all rows."""
    if column.number:
        return [number_line(column, [*column.number.means, column.number.overall])]

    def lead(line: Line) -> float:
        return max(_shade(line, at) for at in (range(len(line.cells)) if place is None else [place]))

    lines = level_lines([column]).values()
    return [max(lines, key=lead)] if lines else []


def _shade(line: Line, place: int) -> float:
    shade = line.cells[place].shade
    return shade if shade and math.isfinite(shade) else 0
