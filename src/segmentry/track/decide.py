"""Keep the model in force, or take the candidate; and the reason, a short sentence to each finding."""

from collections.abc import Iterable, Sequence

from segmentry.common.wording import capital, listed, percent
from segmentry.config.publishing import TrackSettings
from segmentry.track.changes import Drift, Refit

LEAST_GAIN = 0.05  # new centres gain a few percent on any rows that they are fitted to
GAIN_PER_MOVED = 0.5  # every row that moves upsets somebody's list, so moving 40% takes a gain of 20%
NAMED_FEATURES = 3  # the report's table of drift has the rest
_MIX = "the segments' shares have changed"


def is_worthwhile(gain: float, moved: float) -> bool:
    return gain >= max(LEAST_GAIN, GAIN_PER_MOVED * moved)


def decide(
    settings: TrackSettings,
    changed_settings: list[str],
    personal: list[str],
    drift: Drift,
    refit: Refit,
    natural: bool,
    undersized: Sequence[int] = (),
) -> tuple[bool, str]:
    """Whether to refit. The reason has places for the features' labels, which `Tracking.worded` fills."""
    if personal and not settings.pin:
        return (
            True,
            f"The model was built on personal data ({listed(_places(drift, personal))}), "
            f"which is now left out.",
        )
    if changed_settings and not settings.pin:
        return True, f"The settings that shape the model have changed ({listed(changed_settings)})."
    advised, finding = _advise(drift, refit, natural)
    if undersized:
        subject = "Segments {} have" if len(undersized) > 1 else "Segment {} has"
        advised, finding = True, f"{subject.format(listed(undersized))} fallen clearly below fit.min_share."
    if settings.pin:
        return False, f"The model of version {settings.pin} is pinned. {finding}"
    if settings.refit != "auto":
        return settings.refit == "always", f"track.refit is '{settings.refit}'. {finding}"
    return advised, finding


def _advise(drift: Drift, refit: Refit, natural: bool) -> tuple[bool, str]:
    if drift.units:
        names = listed(_places(drift, drift.units), most=4)
        return True, f"The unit of {names} is not the one that the model was fitted on."
    slight = sorted(
        (name for name, shift in drift.features.items() if shift.significant),
        key=lambda name: -drift.features[name].psi,
    )
    signs = _signs(drift, slight)
    # Without some change in the data, a difference between two fits is the luck of the draw.
    if refit.real and (signs or (natural and (slight or drift.segments.significant))):
        faint = _features(drift, slight, "changed slightly") if slight else _MIX
        return True, f"{_since(signs or [faint])} The {{rows}} now form different groups."
    if not signs:
        return False, "No feature has drifted since the model was fitted."
    since, gain = _since(signs), percent(refit.gain)
    if is_worthwhile(refit.gain, refit.moved):
        return True, f"{since} Updated segments fit {gain} closer."
    closer = f"only {gain} closer" if refit.gain else "no closer"
    return False, f"{since} But a refit would fit {closer}, and move {percent(refit.moved)} of the {{rows}}."


def _signs(drift: Drift, slight: list[str]) -> list[str]:
    signs = [_features(drift, drift.drifted, "drifted")] if drift.drifted else []
    if drift.segments.drifted:
        signs.append(_MIX)
    if drift.far_rose:
        before, now = map(percent, drift.far)
        signs.append(f"the share of {{rows}} far from every segment has risen from {before} to {now}")
    if signs and slight and not drift.drifted:
        signs.append(f"the change is largest in {listed(_places(drift, slight[:NAMED_FEATURES]))}")
    return signs


def _since(signs: list[str]) -> str:
    first, *others = signs
    return " ".join([f"Since the model was fitted, {first}.", *(f"{capital(sign)}." for sign in others)])


def _features(drift: Drift, names: list[str], done: str) -> str:
    named = listed(_places(drift, names[:NAMED_FEATURES]))
    if len(names) > NAMED_FEATURES:
        return f"{len(names)} features have {done}, above all {named}"
    return f"{named} {'have' if len(names) > 1 else 'has'} {done}"


def _places(drift: Drift, names: Iterable[str]) -> list[str]:
    return [f"{{{list(drift.features).index(name)}}}" for name in names]
