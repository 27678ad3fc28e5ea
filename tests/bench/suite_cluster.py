"""Compares hierarchical clustering and k-means with fastcluster and scikit-learn, by default on ten variables."""

import ctypes
from functools import cache, partial

import fastcluster
import geopandas
import numpy as np
from core_library import CoreLibrary
from harness import measure_peak_kilobytes, measure_time, settings
from layers import find_delaunay_edges, plant_regimes
from results import print_result, print_speedup
from samples import find_sample_path, get_sample_fields, standardize_columns
from scipy.sparse import coo_array
from scipy.spatial import KDTree
from scipy.spatial.distance import pdist
from sklearn.cluster import KMeans, ward_tree

# These are in the orders of the C++ enums Linkage and KMeansMethod.
LINKAGES = ["ward", "complete", "average", "weighted", "median", "centroid", "single", "divisive"]
KMEANS_METHODS = ["hartigan", "forgy", "jancey", "wishart"]
NO_NEIGHBOR_PAIRS = np.zeros((0, 2), np.int32)

core = CoreLibrary("cluster")


@cache
def make_sites_and_values(row_count):
    """Returns random sites, and values whose regimes share one mean. They have no clusters, which is a slow case."""
    sites = np.random.default_rng(row_count).random((row_count, 2))
    _, values = plant_regimes(sites)
    # Nearby units get nearby rows, as they do when an algorithm reads a layer.
    spatial_order = KDTree(sites).indices
    return sites[spatial_order], values[spatial_order]


def make_values(row_count):
    return make_sites_and_values(row_count)[1]


def add_cluster_offsets(values, cluster_count, rng):
    """Returns `values` with each row shifted by one of `cluster_count` random centers, which `rng` draws."""
    centers = rng.normal(size=(cluster_count, values.shape[1]))
    return values + centers[rng.integers(cluster_count, size=len(values))]


def find_neighbor_pairs(sites):
    """Returns each Delaunay edge between `sites` once, as a row of two indices."""
    pairs = np.column_stack(find_delaunay_edges(sites))
    return np.ascontiguousarray(pairs[pairs[:, 0] < pairs[:, 1]], np.int32)


def compute_merge_heights(values, linkage, neighbor_pairs=NO_NEIGHBOR_PAIRS):
    """Returns core's merge heights. If `neighbor_pairs` is not empty, only adjacent clusters are merged."""
    heights = np.zeros(len(values) - 1)
    options = LINKAGES.index(linkage), neighbor_pairs, len(neighbor_pairs), settings.thread_count
    core.call_function("compute_merge_heights", values, *values.shape, *options, heights)
    return heights


def compute_fastcluster_heights(values, linkage):
    """Returns the merge heights from the fastest function that fastcluster has for `linkage`."""
    if linkage in ("ward", "median", "centroid", "single"):
        return fastcluster.linkage_vector(values, linkage)[:, 2]
    return fastcluster.linkage(pdist(values), linkage, preserve_input=False)[:, 2]


def fit_kmeans(values, cluster_count, method="hartigan", start_count=0, seed=1):
    """Returns core's within-cluster sum of squares. A `start_count` of 0 selects the default."""
    options = KMEANS_METHODS.index(method), cluster_count, start_count, seed, settings.thread_count
    return core.call_function("compute_kmeans_wss", values, *values.shape, *options)


def measure_sklearn_kmeans(values, cluster_count, seed):
    """Returns the seconds and the within-cluster sum of squares of scikit-learn's k-means with ten starts."""
    # The default, Lloyd's algorithm, is the faster of its two on these inputs.
    estimator = KMeans(cluster_count, n_init=10, random_state=seed)
    seconds, _ = measure_time(partial(estimator.fit, values), max_repeats=1)
    return seconds, estimator.inertia_


def measure_peak_megabytes(function):
    """Returns the peak increase of resident memory during `function`, after releasing the heap's free pages."""
    ctypes.CDLL(None).malloc_trim(0)
    kilobytes, _ = measure_peak_kilobytes(function)
    return kilobytes / 1000


def compare_hierarchies(label, compute_heights, compute_peer_heights, min_speedup):
    """Asserts that `compute_heights` and `compute_peer_heights` return the same heights, and prints the speedup."""
    seconds, heights = measure_time(compute_heights, budget_seconds=1.0)
    peer_seconds, peer_heights = measure_time(compute_peer_heights, budget_seconds=1.0)
    np.testing.assert_allclose(heights, peer_heights, rtol=1e-7)
    print_speedup(label, seconds, peer_seconds, min_speedup)


def compare_with_fastcluster(input_label, values, linkage, min_speedup):
    compare_hierarchies(
        f"{linkage}, {input_label}: speedup over fastcluster",
        partial(compute_merge_heights, values, linkage),
        partial(compute_fastcluster_heights, values, linkage),
        min_speedup,
    )


def benchmark_ward():
    for row_count in (10_000, 30_000):
        values = make_values(row_count)
        compare_with_fastcluster(f"{row_count:,} rows", values, "ward", min_speedup=2)
        megabytes = measure_peak_megabytes(partial(compute_merge_heights, values, "ward"))
        memory_ratio = round(megabytes * 1e6 / values.nbytes, 1)
        detail = f"{megabytes:.1f} MB against {values.nbytes / 1e6:.1f} MB"
        print_result("  peak memory / input size", memory_ratio, at_most=10, detail=detail)


def benchmark_ward_growth():
    """Measures the default linkage at sizes for which fastcluster takes minutes to hours."""
    for row_count in (100_000, 1_000_000):
        seconds, _ = measure_time(partial(compute_merge_heights, make_values(row_count), "ward"), max_repeats=1)
        print_result(f"ward, {row_count:,} rows: seconds", seconds)


def benchmark_matrix_linkages():
    values = make_values(10_000)
    for linkage in ("average", "complete", "weighted"):
        compare_with_fastcluster("10,000 rows", values, linkage, min_speedup=1.5)
        megabytes = measure_peak_megabytes(partial(compute_merge_heights, values, linkage))
        peer_megabytes = measure_peak_megabytes(partial(compute_fastcluster_heights, values, linkage))
        detail = f"{megabytes:.0f} MB against {peer_megabytes:.0f} MB"
        print_result("  peak memory / fastcluster's", round(megabytes / peer_megabytes, 2), at_most=0.5, detail=detail)


def benchmark_other_linkages():
    values = make_values(10_000)
    for linkage in ("median", "centroid", "single"):
        compare_with_fastcluster("10,000 rows", values, linkage, min_speedup=2)
    seconds, _ = measure_time(partial(compute_merge_heights, values, "divisive"), budget_seconds=1.0)
    print_result("divisive, 10,000 rows: seconds", seconds)


def benchmark_difficult_inputs():
    """Measures three inputs that are difficult for core.

    Many variables make the spatial index ineffective, heavy tails make one cluster absorb the other rows, and large
    offsets reduce the floating-point precision.
    """
    rng = np.random.default_rng(1)
    values_by_label = {
        "4,000 x 60, noise": rng.normal(size=(4000, 60)),
        "6,000 x 20, heavy tails": rng.normal(size=(6000, 20)) * rng.lognormal(size=(6000, 1)),
        "6,000 x 5, large offsets": rng.normal(size=(6000, 5)) + 1e7 * rng.integers(2, size=(6000, 1)),
    }
    for label, values in values_by_label.items():
        for linkage in ("ward", "average", "centroid", "single"):
            compare_with_fastcluster(label, values, linkage, min_speedup=2)
        seconds, _ = measure_time(partial(compute_merge_heights, values, "divisive"), budget_seconds=0.5)
        print_result(f"divisive, {label}: seconds", seconds)


def benchmark_contiguous_ward():
    sites, values = make_sites_and_values(100_000)
    neighbor_pairs = find_neighbor_pairs(sites)
    entries = np.ones(len(neighbor_pairs))
    graph = coo_array((entries, neighbor_pairs.T), shape=(len(sites), len(sites))).tocsr()
    compare_hierarchies(
        "contiguous ward, 100,000 units: speedup over scikit-learn",
        lambda: compute_merge_heights(values, "ward", neighbor_pairs),
        lambda: ward_tree(values, connectivity=graph, return_distance=True)[-1],
        min_speedup=25,
    )


def benchmark_other_contiguous_linkages():
    """Measures linkages that have no peer, because scikit-learn's versions compare only adjacent members."""
    sites, values = make_sites_and_values(50_000)
    neighbor_pairs = find_neighbor_pairs(sites)
    for linkage in LINKAGES[1:-1]:
        seconds, _ = measure_time(partial(compute_merge_heights, values, linkage, neighbor_pairs), max_repeats=1)
        print_result(f"contiguous {linkage}, 50,000 units: seconds", seconds)


def benchmark_kmeans():
    unclustered_values = make_values(1_000_000)
    clustered_values = add_cluster_offsets(unclustered_values, 12, np.random.default_rng(2))
    for input_label, values in (("no clusters", unclustered_values), ("12 clusters", clustered_values)):
        seconds, sum_of_squares = measure_time(partial(fit_kmeans, values, 8, start_count=10))
        peer_seconds, peer_sum_of_squares = measure_sklearn_kmeans(values, 8, seed=1)
        label = f"k-means, 1,000,000 rows, K = 8, {input_label}: speedup over scikit-learn"
        print_speedup(label, seconds, peer_seconds, min_speedup=3)
        print_result(
            "  sum of squares / scikit-learn's",
            sum_of_squares / peer_sum_of_squares,
            at_most=1 + 1e-12,
            detail=f"{sum_of_squares:.1f} against {peer_sum_of_squares:.1f}",
        )


def benchmark_kmeans_local_optima():
    """Measures inputs with more true clusters than K, which have many local optima of almost equal quality."""
    rng = np.random.default_rng(3)
    sum_of_squares_ratios = []
    total_seconds = total_peer_seconds = 0
    for seed in range(1, 9):
        values = add_cluster_offsets(make_values(100_000), 30, rng)
        seconds, sum_of_squares = measure_time(partial(fit_kmeans, values, 12, seed=seed), max_repeats=1)
        peer_seconds, peer_sum_of_squares = measure_sklearn_kmeans(values, 12, seed)
        sum_of_squares_ratios.append(sum_of_squares / peer_sum_of_squares)
        total_seconds += seconds
        total_peer_seconds += peer_seconds
    label = "k-means, 100,000 rows in 30 groups, K = 12: speedup over scikit-learn"
    print_speedup(label, total_seconds, total_peer_seconds, min_speedup=3)
    label = "  sum of squares / scikit-learn's, maximum of 8 inputs"
    print_result(label, max(sum_of_squares_ratios), at_most=1 + 1e-12)


def benchmark_kmeans_methods():
    values = make_values(1_000_000)
    isotropic_noise = np.random.default_rng(5).normal(size=values.shape)
    seconds, _ = measure_time(partial(fit_kmeans, isotropic_noise, 8), max_repeats=1)
    print_result("hartigan, 1,000,000 rows of isotropic noise, K = 8: seconds", seconds)
    for method in KMEANS_METHODS:
        seconds, _ = measure_time(partial(fit_kmeans, values, 8, method), max_repeats=1)
        print_result(f"{method}, 1,000,000 rows, K = 8, default starts: seconds", seconds)


def benchmark_best_known_optima():
    """Counts the seeds for which the default k-means reaches the best known sum of squares of a real layer."""
    cases = [("guerry", 253.122886527, 1000), ("us_counties", 15373.5928658, 50)]
    for sample_name, best_sum_of_squares, seed_count in cases:
        path = find_sample_path(sample_name)
        if path is None:
            continue
        table = geopandas.read_file(path, ignore_geometry=True)
        values = table[get_sample_fields(sample_name)].to_numpy(float)
        # np.unique() sorts the rows into the order in which the algorithm receives them.
        z_scores = np.unique(standardize_columns(values), axis=0)
        sums_of_squares = [fit_kmeans(z_scores, 5, seed=seed) for seed in range(seed_count)]
        success_count = sum(sum_of_squares < best_sum_of_squares + 1e-6 for sum_of_squares in sums_of_squares)
        label = f"default k-means, {sample_name}: seeds that reach {best_sum_of_squares:.7g}"
        print_result(label, success_count, at_least=seed_count)


CASES = {
    "ward": benchmark_ward,
    "ward_growth": benchmark_ward_growth,
    "matrix": benchmark_matrix_linkages,
    "other_linkages": benchmark_other_linkages,
    "hard_tables": benchmark_difficult_inputs,
    "contiguous_ward": benchmark_contiguous_ward,
    "contiguous_others": benchmark_other_contiguous_linkages,
    "kmeans": benchmark_kmeans,
    "kmeans_optima": benchmark_kmeans_local_optima,
    "kmeans_methods": benchmark_kmeans_methods,
    "best_known": benchmark_best_known_optima,
}
