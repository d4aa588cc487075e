"""The findings as the report's data."""

from segmentry.config.methods import METHODS
from segmentry.export.candidate_data import CandidateData
from segmentry.export.figure_data import FigureData
from segmentry.export.findings import Findings
from segmentry.export.ledger_account import ledger_account
from segmentry.export.methods_text import methods_paragraph
from segmentry.export.report_data import RepairLine, ReportData, Role, ShownRule, Swept, Tree
from segmentry.fit.judgement import parted
from segmentry.model.edits import account_of
from segmentry.model.model import NamePart
from segmentry.profile.disclosed import (
    disclosed_migration,
    disclosed_repair_log,
    misspelling_advice,
)
from segmentry.profile.disclosure import Gate
from segmentry.profile.outlines import pruned
from segmentry.profile.phrases import Phrasebook
from segmentry.profile.rules_of_thumb import Rulebook
from segmentry.sweep.evidence import Sweep
from segmentry.sweep.indices import gap_statistic_choice
from segmentry.sweep.tables import grid_table


def gather_report(findings: Findings, rulebook: Rulebook) -> ReportData:
    study, model, profile, cleaning = findings.study, findings.model, findings.profile, findings.cleaning
    gate, assessment, figures = findings.gate, findings.fit.assessment, FigureData(findings)
    by_k = [sweep.candidates for sweep in findings.sweeps if not METHODS[sweep.candidates.method].finds_k]
    labels, ids = profile.labels, model.ids.tolist()
    sizes = {segment.id: segment.fitted for segment in profile.segments if not segment.withheld}
    notes = [note for sweep in findings.sweeps for note in (sweep.candidates.note, *sweep.notes) if note]
    if profile.case_weight:
        notes.append(
            f"The evidence for the segments comes from {figures.swept.sum():,} rows, "
            "drawn in proportion to their weights and each at most once."
        )
    choice, worded = findings.fit.choice, profile.noun.for_rows
    return ReportData(
        study=findings.identity.study,
        drop=findings.identity.drop,
        version=findings.identity.version,
        title=study.title or findings.identity.study or "Segments",
        source=study.source,
        simulated=study.simulate is not None,
        min_rows=gate.min_rows,
        rows_in_model=model.notice,
        provenance=findings.identity.provenance,
        methods=methods_paragraph(findings),
        profile=profile.replace(migration=disclosed_migration(gate, profile.migration)),
        rules_of_thumb=[
            ShownRule(**{**rule.model_dump(), "conditions": [test.text(labels) for test in rule.conditions]})
            for rule in rulebook.rules
        ],
        scatters=figures.scatters(),
        tracking=findings.worded_tracking,
        comparison=findings.comparison,
        method=model.method,
        fitted_on=model.fitted_on,
        fitted_k=(fitted_k := len(model.without_edits().segments)),
        edits=account_of(model.edits, fitted_k),
        k_is_set=study.fit.k != "auto",
        choice=choice.replace(reason=worded(choice.reason), method_reason=worded(choice.method_reason)),
        verdict=assessment.verdict,
        verdict_reason=worded(assessment.verdict_reason),
        agreement=findings.fit.agreement,
        silhouette=assessment.silhouette,
        silhouette_interval=assessment.silhouette_interval,
        silhouette_curves={
            number: trimmed
            for number, curve in zip(ids, assessment.silhouette_curves, strict=False)
            if (trimmed := gate.trimmed(curve, sizes.get(number, 0)))
        },
        pairs=[
            pair.replace(
                first=ids[pair.first], second=ids[pair.second], distance=round(pair.distance, 1), gap=gap
            )
            for pair, gap in zip(assessment.pairs, parted(assessment.pairs), strict=True)
            if ids[pair.first] in sizes and ids[pair.second] in sizes
        ],
        sweeps=[_swept(sweep, gate) for sweep in findings.sweeps],
        splits=figures.splits(by_k[0]) if by_k else [],
        candidates=CandidateData(figures).of(by_k[0]) if by_k else {},
        phrases=_phrases(findings),
        sample_notes=[worded(note) for note in dict.fromkeys([*notes, *assessment.notes])],
        transactions=ledger_account(findings.prepared, findings.profile, gate),
        rows_read=cleaning.reading.rows,
        sampled=len(findings.sample),
        notes=cleaning.reading.notes,
        as_of=model.recipe.parser.as_of,
        roles=_roles(findings, figures.scales()),
        repair_log=[
            RepairLine(**line.model_dump(include={"repair", "action", "rows", "columns", "shares"}))
            for line in disclosed_repair_log(gate, cleaning, profile)
        ],
        features=figures.features(),
        correlations=figures.correlations(),
    )


def _phrases(findings: Findings) -> dict[str, list[str]]:
    book = Phrasebook(findings.profile.columns, findings.cleaning.parser.scales)
    return {
        column.name: [book.phrase(NamePart(column=column.name, high=high), 0) for high in (True, False)]
        for column in findings.profile.features
        if column.number
    }


def _roles(findings: Findings, scales: dict[str, list[str]]) -> dict[str, Role]:
    cleaning, numbers = findings.cleaning, findings.model.recipe.numbers
    profiles = {column.name: column for column in findings.profile.columns}
    return {
        name: Role(
            column=column,
            compressed=name in numbers and numbers[name].tail is not None,
            unreadable=cleaning.reading.junk.get(name, 0),
            misspellings=misspelling_advice(cleaning, profiles[name]) if name in profiles else [],
            scale=scales.get(name, []),
        )
        for name, column in cleaning.columns.items()
    }


def _swept(sweep: Sweep, gate: Gate) -> Swept:
    candidates, evidence = sweep.candidates, sweep.evidence
    if METHODS[candidates.method].finds_k:
        rows = len(candidates.clusterings[0].labels)
        return Swept(
            method=candidates.method,
            evidence=[],
            grid=grid_table(sweep).to_dict("records"),
            neighbour_distances=gate.trimmed(candidates.neighbour_distances, rows),
        )
    tree = None
    if candidates.dendrogram:
        linkage, sizes = pruned(gate, candidates.dendrogram)
        if len(linkage) > 1:
            tree = Tree(
                linkage=linkage, leaf_sizes=sizes, left_out=sum(candidates.dendrogram.leaf_sizes) - sum(sizes)
            )
    return Swept(
        method=candidates.method,
        evidence=evidence,
        grid=[],
        gap_statistic_k=gap_statistic_choice(evidence)
        if any(row.gap is not None for row in evidence)
        else None,
        tree=tree,
    )
