"""The data: each column's role, what cleaning touched, and summary statistics."""

import pandas as pd

from segmentry.common.wording import capital, counted, listed, number
from segmentry.export.report_data import ReportData, Role
from segmentry.report.tables.look import Cell, Line, Look, count, share, table, words

_ROLES = {"id": "identifier", "feature": "feature", "describe": "described only", "ignored": "left out"}
SHOWN_AMOUNTS = 3


def roles(report: ReportData) -> pd.DataFrame:
    dwarfed = {column.name for column in report.profile.dwarfed}
    lines = {
        name: Line(
            name,
            [
                words(_ROLES[role.column.role], "quiet" * (role.column.role == "ignored")),
                words("ordered scale" if role.scale else role.column.type),
                words(" ".join(_remarks(role, name in dwarfed))),
            ],
        )
        for name, role in report.roles.items()
    }
    features = len(report.profile.features)
    title = f"{features} of {counted(len(lines), 'column')} shape{'s' * (features == 1)} the segments"
    columns = {"role": "Role", "type": "Type", "why": "Why, and what was done"}
    return table(lines, columns, Look(title, corner="Column", style="roles"))


def _remarks(role: Role, dwarfed: bool) -> list[str]:
    column, remarks = role.column, [role.column.why]
    if column.used and column.personal:
        remarks.append("It is personal, so its values are not shown.")
    elif column.used and column.levels_hidden and "columns.describe" not in column.why:
        remarks.append("To show its levels, list it in columns.describe.")
    if role.scale:
        remarks.append(f"Counted as {', '.join(f'{n} {answer}' for n, answer in enumerate(role.scale, 1))}.")
    if role.compressed:
        remarks.append("Its long upper tail is compressed.")
    if role.misspellings:
        remarks.append(f"Possible misspellings: {listed(role.misspellings)}.")
    if role.unreadable:
        remarks.append(f"{counted(role.unreadable, 'unreadable cell')} made blank.")
    if dwarfed:
        remarks.append("A few values dwarf the rest, and count in no average or total.")
    return remarks


def repairs(report: ReportData) -> pd.DataFrame:
    """The rows that each repair touched, and their share of the main amounts."""
    total, far = report.repair_log[-1], report.profile.flags["far"]
    amounts = list(dict.fromkeys(name for line in report.repair_log for name in line.shares))
    main = [name for name in amounts if name in report.profile.amount_columns] or amounts[:SHOWN_AMOUNTS]
    lines = {
        line.repair: Line(
            f"All {report.profile.noun.many} left out" if line is total else line.repair,
            [words(line.action), count(line.rows), *(share(line.shares.get(name)) for name in main)],
            "first" * (line is total),
        )
        for line in report.repair_log
    }
    columns = {f"share of {name}": f"Their share of {report.labels[name]}" for name in main}
    noun = report.profile.noun
    title = f"Cleaning leaves no {noun.one} out of the fit"
    if total.rows:
        title = f"Cleaning leaves {noun.counted(total.rows)} out of the fit, but every one is assigned"
    note = f"In the assignments, {noun.counted(far)} {'is' if far == 1 else 'are'} flagged as unusually far "
    note += "from the segment's centre."
    if report.min_rows > 1 and any(name not in line.shares for line in report.repair_log for name in main):
        note += f" A dash stands where a share would tell about fewer than {noun.counted(report.min_rows)}."
    columns = {"action": "Action", "rows": capital(noun.many), **columns}
    return table(lines, columns, Look(title, note, "Repair"))


def repairs_by_column(report: ReportData) -> pd.DataFrame | None:
    if not (touching := [line for line in report.repair_log if line.rows]):
        return None
    names = [name for name, role in report.roles.items() if role.column.role == "feature"]
    columns: dict[str, list[Cell]] = {}
    for line in touching:
        if line.columns:
            columns[f"{line.repair}: number due to it"] = [count(line.columns.get(name, 0)) for name in names]
        columns[f"{line.repair}: share of its total"] = [share(line.shares.get(name)) for name in names]
    lines = {
        name: Line(report.labels.get(name, name), cells)
        for name, *cells in zip(names, *columns.values(), strict=True)
    }
    return table(lines, list(columns), Look(corner="Column", folded="The repairs by column"))


def statistics(report: ReportData) -> pd.DataFrame | None:
    lines, columns = {}, {column.name: column for column in report.profile.columns}
    for column in (columns[name] for name in report.roles if name in columns):
        if found := column.number:
            values = [found.overall, found.ends[0], *found.overall_quantiles[1:4], found.ends[1]]
            mean, *quantiles = [Cell(value, column.text(value)) for value in values]
            spread = Cell(found.spread, number(found.spread, 3 if report.min_rows == 1 else 2))
            lines[column.name] = Line(column.label, [count(found.blanks), mean, spread, *quantiles])
    low, high, note = "Least", "Most", ""
    if report.min_rows > 1:
        low, high = "Low end", "High end"
        note = "All but the means are rounded, and the ends lie "
        note += f"{report.profile.noun.counted(report.min_rows)} in from the extremes."
        note += " A standard deviation leaves out a few values that lie far beyond all others."
    headings = ["Blank", "Mean", "Std. dev.", low, "25%", "Median", "75%", high]
    return (
        table(lines, headings, Look("Summary statistics, before cleaning", note, "Column")) if lines else None
    )
