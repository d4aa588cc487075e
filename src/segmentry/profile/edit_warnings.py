"""Where the published segments are not what the edits or the size limit ask for."""

from segmentry.config.study import Study
from segmentry.model.edits import lapses_of
from segmentry.model.model import Model
from segmentry.profile.portraits import Profile


def edit_warnings(model: Model, profile: Profile, study: Study) -> list[str]:
    least = study.fit.min_share or 0
    return lapses_of(model.edits) + [
        f"Segment {segment.id} holds {segment.share:.1%} of this drop's {profile.noun.many}, "
        f"under the {least * 100:g}% of fit.min_share."
        for segment in profile.segments
        if segment.id and round(segment.share, 3) < round(least, 3)
    ]
