"""Keep the model in force, or take the candidate; and the reason, in a sentence."""

from segmentry.common.wording import listed, percent
from segmentry.config.study import TrackSettings
from segmentry.track.changes import Drift, Refit

LEAST_GAIN = 0.05  # new centres gain a few percent on any rows that they are fitted to
GAIN_PER_MOVED = 0.5  # every row that moves upsets somebody's list, so moving 40% takes a gain of 20%


def is_worthwhile(gain: float, moved: float) -> bool:
    return gain >= max(LEAST_GAIN, GAIN_PER_MOVED * moved)


def decide(
    settings: TrackSettings,
    changed_settings: list[str],
    personal: list[str],
    drift: Drift,
    refit: Refit,
    natural: bool,
) -> tuple[bool, str]:
    """Whether to refit."""
    if personal and not settings.pin:
        return True, f"The model was built on personal data ({listed(personal)}), which is now left out."
    if changed_settings and not settings.pin:
        return True, f"The settings that shape the model have changed ({listed(changed_settings)})."
    advised, finding = _advise(drift, refit, natural)
    if settings.pin:
        return False, f"The model of version {settings.pin} is pinned. {finding}"
    if settings.refit != "auto":
        return settings.refit == "always", f"track.refit is '{settings.refit}'. {finding}"
    return advised, finding


def _advise(drift: Drift, refit: Refit, natural: bool) -> tuple[bool, str]:
    if drift.units:
        return True, f"The unit of {listed(drift.units, most=4)} is not the one that the model was fitted on."
    slight = sorted(
        (name for name, shift in drift.features.items() if shift.significant),
        key=lambda name: -drift.features[name].psi,
    )
    signs = _signs(drift, slight)
    # Without some change in the data, a difference between two fits is the luck of the draw.
    if refit.real and (signs or (natural and (slight or drift.segments.significant))):
        cause = listed(signs or [f"{listed(slight or ['the mix of rows'], most=4)} changed"])
        return True, f"Since the model was fitted, {cause}, and the rows now form different groups."
    if not signs:
        return False, "No feature has drifted since the model was fitted."
    since, gain = f"Since the model was fitted, {listed(signs)}", percent(refit.gain)
    if is_worthwhile(refit.gain, refit.moved):
        return True, f"{since}; updated segments fit {gain} closer."
    closer = f"only {gain} closer" if refit.gain else "no closer"
    return False, f"{since}, but a refit would fit {closer} and move {percent(refit.moved)} of the rows."


def _signs(drift: Drift, slight: list[str]) -> list[str]:
    signs = [f"{listed(drift.drifted, most=4)} drifted"] if drift.drifted else []
    if drift.segments.drifted:
        signs.append("the mix of rows changed")
    if drift.far_rose:
        before, now = map(percent, drift.far)
        signs.append(f"the rows far from all its segments rose from {before} to {now}")
    if signs and slight and not drift.drifted:
        signs[-1] += f" (the change is largest in {listed(slight[:3])})"
    return signs
