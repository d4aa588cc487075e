"""The passages of the report whose words depend on the version. Each is None where it has nothing to say."""

from markupsafe import Markup

from segmentry.export.report_data import ReportData
from segmentry.report.change_words import size_finding
from segmentry.report.markup import render


def overview(report: ReportData) -> Markup:
    """The first screen: the verdict, the warnings and a card per segment."""
    return render("overview", report=report, size_finding=size_finding(report))


def changes(report: ReportData) -> Markup | None:
    return render("changes", report=report) if report.tracking else None


def refit(report: ReportData) -> Markup | None:
    """What the candidate would have brought, where the model is kept."""
    return render("refit", report=report) if report.tracking and report.tracking.decision == "keep" else None


def recommendation(report: ReportData) -> Markup:
    return render("recommendation", report=report)


def samples(report: ReportData) -> Markup | None:
    """Which figures come from samples."""
    return render("samples", report=report) if report.sample_notes or report.is_sampled else None


def paper(report: ReportData) -> Markup | None:
    return (
        Markup("<h2>The paper</h2><p>{}</p>").format(found.citation) if (found := report.comparison) else None
    )


def reading(report: ReportData) -> Markup:
    return render("reading", report=report)


def provenance(report: ReportData) -> Markup:
    return render("provenance", report=report)
