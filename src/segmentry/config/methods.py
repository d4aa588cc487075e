"""What each clustering method can do. Other code asks this table, and never tests a method's name.

It stands here, beside the settings, since they are checked against it before NumPy is loaded.
"""

from typing import Literal, NamedTuple

Method = Literal[
    "kmeans",
    "tied",
    "lca",
    "ward",
    "average",
    "complete",
    "single",
    "centroid",
    "gmm",
    "dbscan",
    "optics",
    "hdbscan",
]
Family = Literal["centres", "linkage", "tied", "classes", "mixture", "density"]


class Abilities(NamedTuple):
    title: str  # in running text
    family: Family  # which module of `cluster` runs it
    needs_euclidean: str = ""  # why, where no other distance makes sense
    nearest_centre: bool = False  # a row goes to the nearest centre, so the model has SQL
    quick: bool = False  # cheap enough for many bootstrap samples and starts
    has_radius: bool = False  # its grid is eps by min_samples
    most_rows: int | None = None  # of a density method, which runs on a sample of a larger table
    learns_distance: bool = False  # it places rows by a distance of its own, which undoes `columns.weights`
    reads_answers: bool = False  # it needs the columns unmixed, and is a rival only where most are categories
    rival_axes: int = 0  # `auto` weighs it against k-means on tables with at most this many axes

    @property
    def finds_k(self) -> bool:
        """Whether it is swept over a grid of its own settings, and not over k."""
        return self.family == "density"


METHODS: dict[Method, Abilities] = {
    "kmeans": Abilities("k-means", "centres", nearest_centre=True, quick=True),
    "tied": Abilities(
        "a Gaussian mixture with one shared covariance",
        "tied",
        needs_euclidean="a Gaussian's density is defined by squared differences",
        nearest_centre=True,
        learns_distance=True,
        rival_axes=100,  # with more, its 3,000 rows are too few to tell the groups' shape
    ),
    "lca": Abilities(
        "latent class analysis",
        "classes",
        needs_euclidean="its classes become centres with offsets on their squared distances",
        nearest_centre=True,
        learns_distance=True,
        reads_answers=True,
        rival_axes=400,  # bounds the time
    ),
    "ward": Abilities(
        "Ward's hierarchical clustering",
        "linkage",
        needs_euclidean="it merges the clusters that add the least variance",
        nearest_centre=True,
    ),
    "average": Abilities("average-linkage hierarchical clustering", "linkage"),
    "complete": Abilities("complete-linkage hierarchical clustering", "linkage"),
    "single": Abilities("single-linkage hierarchical clustering", "linkage"),
    "centroid": Abilities(
        "centroid-linkage hierarchical clustering",
        "linkage",
        needs_euclidean="it measures between cluster means",
    ),
    "gmm": Abilities(
        "a Gaussian mixture",
        "mixture",
        needs_euclidean="a Gaussian's density is defined by squared differences",
    ),
    "dbscan": Abilities("DBSCAN", "density", has_radius=True, most_rows=10_000),
    "optics": Abilities("OPTICS", "density", most_rows=3_000),
    "hdbscan": Abilities("HDBSCAN", "density", most_rows=4_000),
}
