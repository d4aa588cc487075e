"""What other numbers of segments would look like: side by side, and each in full."""

from string import ascii_letters

import pandas as pd
from markupsafe import Markup

from segmentry.common.wording import asking, listed, percent
from segmentry.export.report_data import Candidate, ReportData
from segmentry.profile.questions import brief_labels
from segmentry.report.markup import macro
from segmentry.report.tables.comparison import brief_levels, number_line, share_line
from segmentry.report.tables.look import Cell, Line, Look, table

SIDE_BY_SIDE = 5  # numbers of segments; more would not fit a page
SKETCHED = 2  # features per segment
STANDS_OUT = 0.2  # of a full shade, which is 0.3 standard deviations


def candidates_side_by_side(report: ReportData) -> pd.DataFrame | None:
    """A line per letter and a column per k, for the recommended k and those nearest the published one."""
    shown = _shown(report)
    if len(shown) < 2:
        return None
    ks = sorted(
        sorted(shown, key=lambda k: (k != report.choice.recommended_k, abs(k - report.k)))[:SIDE_BY_SIDE]
    )
    labels = brief_labels(report.labels)
    cells = {k: _sketches(report, shown[k], labels) for k in ks}
    lines = {
        letter: Line(letter, [cells[k].get(letter, Cell(None, "", style="text")) for k in ks])
        for letter in _letters(shown[ks[-1]])
    }
    note = (
        f"Each cell has a segment's share of the {report.profile.noun.many}, "
        f"and what sets it apart most. A segment "
        f"keeps its letter from one k to the next, though some of its {report.profile.noun.many} may move. "
    )
    note += Markup("To publish another k, set <code>fit.k</code>.")
    headings = {k: _heading(k, shown[k]) for k in ks}
    return table(lines, headings, Look(f"From {ks[0]} to {ks[-1]} segments, side by side", note, "Segment"))


def candidates(report: ReportData) -> dict[str, pd.DataFrame]:
    """For each number of segments, what its clusters are like."""
    shown = _shown(report)
    if not set(shown) - {report.k}:
        return {}
    method, rows = next(sweep.method for sweep in report.sweeps if sweep.evidence), report.profile.noun.many
    note = f"Shares and means are over the same {rows} as the cards"
    note += (
        f", and for the other k are estimated from {report.sampled:,} of them. " if report.is_sampled else ". "
    )
    note += f"The other k are {method} clusters of this drop{', with rounded means' * (report.min_rows > 1)}. "
    note += "They have none of the edits. " * bool(report.edits)
    if withheld := [k for k, found in report.candidates.items() if not found]:
        note += f"With k = {listed(withheld, last='or')}, a cluster has too few {rows} to describe."
    choice = report.choice
    first = next(k for k in (choice.recommended_k, choice.runner_up_k, *shown) if k in shown and k != report.k)
    look = Look("What another number of segments would look like", note.strip(), style="heat profile")
    return {
        f"k = {k}": _in_full(report, found, look._replace(unfolded=k == first)) for k, found in shown.items()
    }


def _shown(report: ReportData) -> dict[int, Candidate]:
    return {k: found for k, found in report.candidates.items() if found and (found.means or found.shares)}


def _heading(k: int, found: Candidate) -> str:
    return f"k = {k}" + ", published" * bool(found.segments)


def _letters(found: Candidate) -> list[str]:
    return found.letters or list(ascii_letters.swapcase()[: len(found.sizes) - 1])


def _chip(report: ReportData, found: Candidate, place: int) -> Markup:
    return macro("chip", report.segments[found.segments[place]]) + " " if found.segments else Markup()


def _lines(report: ReportData, found: Candidate) -> dict[tuple[str, str | None], Line]:
    lines: dict[tuple[str, str | None], Line] = {}
    for column in report.profile.features:
        if column.name in found.means:
            lines[column.name, None] = number_line(column, found.means[column.name])
        for place, (level, shares) in enumerate(found.shares.get(column.name, {}).items()):
            lines[column.name, level] = share_line(column, level, shares, bool(lines) and not place)
    return lines


def _in_full(report: ReportData, found: Candidate, look: Look) -> pd.DataFrame:
    lines = {
        name if level is None else f"{name}={level}": line
        for (name, level), line in _lines(report, found).items()
    }
    headings = {
        letter: Markup("{}{}<br>{}").format(_chip(report, found, place), letter, percent(found.sizes[place]))
        for place, letter in enumerate(_letters(found))
    }
    return table(lines, {**headings, "all": f"All {report.profile.noun.many}"}, look)


def _sketches(report: ReportData, found: Candidate, labels: dict[str, str]) -> dict[str, Cell]:
    lines, cells = _lines(report, found), {}
    for place, letter in enumerate(_letters(found)):
        shades = {key: line.cells[place].shade or 0 for key, line in lines.items()}
        told = [key for key, shade in shades.items() if abs(shade) >= STANDS_OUT]
        traits: dict[str, str] = {}
        for name, level in sorted(told, key=lambda key: -abs(shades[key])):
            label, high = labels[name], shades[name, level] > 0
            if level is None:
                traits.setdefault(name, report.phrases.get(name, [f"high {label}", f"low {label}"])[not high])
            elif high or len(found.shares[name]) == 1:
                answer = brief_levels(found.shares[name])[level]
                traits.setdefault(name, f"{asking(label)} {answer} ({lines[name, level].cells[place].text})")
        text = Markup('{}<b>{}</b> <span class="quiet">{}</span><br>{}').format(
            _chip(report, found, place),
            percent(found.sizes[place]),
            f"mostly from {found.comes_from[letter]}" if letter in found.comes_from else "",
            Markup("<br>").join(list(traits.values())[:SKETCHED]),
        )
        cells[letter] = Cell(found.sizes[place], text, style="text")
    return cells
