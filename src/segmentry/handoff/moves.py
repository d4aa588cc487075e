"""Each customer's segment in an earlier version."""

from pathlib import Path

import numpy as np
import pandas as pd

from segmentry.clean.hashing import hash_identifiers
from segmentry.common.arrays import Array
from segmentry.common.errors import SegmentryError
from segmentry.common.names import match_column
from segmentry.handoff.version import Version
from segmentry.profile.placed import published_members

NEW, UNKNOWN = -1, -2


class Earlier:
    """Identifiers meet as they do in the report's count of moves: by their hashes, at 12 bytes a row."""

    def __init__(self, version: Version) -> None:
        self.version = version
        hashes, segments = [np.empty(0, np.uint64)], [np.empty(0, np.int32)]
        for batch in published_members(version.folder) or ():
            named = batch.dropna()
            hashes.append(hash_identifiers(named["identifier"]))
            segments.append(named["segment"].to_numpy(np.int32))
        self._hashes, first, owner = np.unique(np.concatenate(hashes), return_index=True, return_inverse=True)
        each = np.concatenate(segments)
        self._segments = each[first]
        # An identifier whose rows lay in several segments had no one segment.
        self._segments[owner[each != self._segments[owner]]] = UNKNOWN

    def segments_of(self, identifiers: pd.Series) -> Array:
        hashes, found = hash_identifiers(identifiers), np.full(len(identifiers), NEW, np.int32)
        if len(self._hashes):
            places = np.searchsorted(self._hashes, hashes) % len(self._hashes)
            found = np.where(self._hashes[places] == hashes, self._segments[places], found)
        found[identifiers.isna().to_numpy()] = UNKNOWN
        return found


def earlier_than(version: Version, given: Path | None) -> Earlier | str:
    """The version to compare with, or else why nobody can be followed."""
    if not version.identifier:
        return "the table has no identifier"
    if before := Version(given) if given else version.parent():
        if version.manifest and before.manifest and before.manifest.study != version.manifest.study:
            raise SegmentryError(
                f"--previous is of the study '{before.manifest.study}', whose segments are not these. "
                f"Name a version of '{version.manifest.study}'."
            )
        if not before.identifier:
            return "the previous version has no identifier"
        if match_column(before.identifier, version.summary["columns"].keys() - {version.identifier}):
            return f"the previous version's identifier was another column, {before.identifier}"
        return Earlier(before)
    if version.manifest and version.manifest.parent:
        return f"the previous version, {version.manifest.parent.path}, is not beside this one (see --previous)"
    if version.manifest:
        return "this is the first drop"
    return "this folder is part of no history (see --previous)"
