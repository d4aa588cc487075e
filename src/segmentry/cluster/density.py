"""The density methods: their grids, and how each places a new row."""

from typing import TypeVar

import numpy as np

from segmentry.cluster.assigner import NOISE, NeighbourAssigner
from segmentry.cluster.clustering import Candidates, Clustering
from segmentry.cluster.dbscan import dbscan_grid, neighbour_counts
from segmentry.cluster.distances import Distance
from segmentry.common.arrays import Array
from segmentry.common.threads import chunks, map_threads
from segmentry.config.methods import METHODS, Method
from segmentry.config.study import Study

PROBES, PROBES_AT_ONCE = 1_000, 32  # a block that small stays in the processor's cache
SMALLEST_SHARES = (0.02, 0.05, 0.1)
STEEPNESS = (0.01, 0.03, 0.1)

Number = TypeVar("Number", int, float)


def density_candidates(
    points: Array, method: Method, distance: Distance, study: Study, threads: int
) -> Candidates:
    total, points = len(points), points[: METHODS[method].most_rows]
    rows, fit = len(points), study.fit
    usual = int(np.clip(2 * points.shape[1], 5, max(5, rows // 50)))
    derived = [usual, 2 * usual, 4 * usual] if METHODS[method].has_radius else [2 * usual]
    counts = [min(count, rows) for count in _with(study.sweep.min_samples or derived, fit.min_samples)]
    nearest, reach = _ranked_distances(points, distance, [1, counts[len(counts) // 2] - 1], threads).T
    if METHODS[method].has_radius:
        quantiles = np.quantile(reach, [0.1, 0.3, 0.5, 0.7, 0.8, 0.9, 0.95, 0.99])
        radii = study.sweep.eps or [float(f"{max(radius, 1e-6):.2g}") for radius in quantiles]
        clusterings = dbscan_grid(points, distance, _with(radii, fit.eps), counts, threads)
    else:
        grid = [{"min_samples": count, **extra} for count in counts for extra in _extra_settings(method)]
        clusterings = run_density(points, method, distance, grid)
    return Candidates(
        method=method,
        clusterings=clusterings,
        note=f"{method.upper()} ran on a sample of {rows:,} of the {total:,} rows." if rows < total else "",
        neighbour_distances=np.quantile(nearest, np.linspace(0, 1, 201)).tolist(),
    )


def _ranked_distances(points: Array, distance: Distance, ranks: list[int], threads: int = 1) -> Array:
    """From each of the leading rows to its neighbours of those ranks. Rank 0 is the row itself."""
    probes, targets = points[:PROBES], distance.targets(points)

    def ranked(rows: slice) -> Array:
        return np.partition(targets.distances(probes[rows]), ranks)[:, ranks]

    return np.vstack(map_threads(ranked, chunks(len(probes), PROBES_AT_ONCE), threads))


def _with(values: list[Number], chosen: Number | None) -> list[Number]:
    return sorted(set(values) | ({chosen} if chosen else set()))


def _extra_settings(method: Method) -> list[dict[str, float]]:
    if method == "hdbscan":
        return [{"smallest_share": share} for share in SMALLEST_SHARES]
    return [{"smallest_share": share, "xi": xi} for share in SMALLEST_SHARES[1:] for xi in STEEPNESS]


def run_density(
    points: Array, method: Method, distance: Distance, grid: list[dict[str, float]]
) -> list[Clustering]:
    if METHODS[method].has_radius:
        return dbscan_grid(points, distance, [c["eps"] for c in grid], [int(c["min_samples"]) for c in grid])
    from sklearn.cluster import HDBSCAN, cluster_optics_xi

    square = distance.between(points, points)
    np.fill_diagonal(square, 0)
    graphs: dict[int, tuple[Array, Array, Array]] = {}
    found = []
    for params in grid:
        count = min(int(params["min_samples"]), len(points))
        smallest = max(2, round(params["smallest_share"] * len(points)))
        if method == "hdbscan":
            labels = HDBSCAN(smallest, min_samples=count, metric="precomputed", copy=True).fit(square).labels_
        else:
            order, reach, before = graphs[count] = graphs.get(count) or optics_order(square, count)
            with np.errstate(divide="ignore"):  # equal rows have a reachability of 0
                labels, _ = cluster_optics_xi(
                    reachability=reach, predecessor=before, ordering=order, min_samples=count,
                    min_cluster_size=smallest, xi=params["xi"],
                )  # fmt: skip
        found.append(
            Clustering(method=method, k=labels.max() + 1, labels=labels.astype(np.int32), params=params)
        )
    return found


def optics_order(square: Array, min_samples: int) -> tuple[Array, Array, Array]:
    """The ordering, reachability and predecessors. scikit-learn's loop takes 20 s on 3,000 rows."""
    rows, core = len(square), np.partition(square, min_samples - 1)[:, min_samples - 1]
    order, reach, before = np.empty(rows, int), np.full(rows, np.inf), np.full(rows, -1)
    waiting = np.arange(rows)
    for step in range(rows):
        place = reach[waiting].argmin()
        order[step], waiting = waiting[place], np.delete(waiting, place)
        offered = np.maximum(square[order[step], waiting], core[order[step]])
        closer = offered < reach[waiting]
        reach[waiting[closer]], before[waiting[closer]] = offered[closer], order[step]
    return order, reach, before


def density_assigner(points: Array, clustering: Clustering, distance: Distance) -> NeighbourAssigner:
    """DBSCAN's own test: within eps of a core. For the others: as near to a member as members are."""
    labels, params = clustering.labels, clustering.params
    if METHODS[clustering.method].has_radius:
        kept = neighbour_counts(points, distance, np.array([params["eps"]]))[:, 0] >= params["min_samples"]
        radii = np.full(clustering.k, params["eps"])
    else:
        kept = labels != NOISE
        clusters = (points[labels == cluster] for cluster in range(clustering.k))
        spacing = (_ranked_distances(rows, distance, [1]) for rows in clusters)
        radii = np.array([np.quantile(nearest, 0.99) for nearest in spacing])
    return NeighbourAssigner.of(points[kept], labels[kept], distance, radii)
