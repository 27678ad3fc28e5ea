"""Builds the inputs of SA-PCA. A problem is z-scores, a contiguity graph and sites, in the plugin's row order."""

import functools

import geopandas
import numpy as np
import shapely
from layers import find_delaunay_edges, plant_regimes
from samples import find_sample_path, get_sample_fields, standardize_columns
from scipy import sparse


def build_graph(unit_count, sources, targets):
    """Returns the CSR adjacency matrix of the edges from `sources` to `targets`, without self-loops."""
    is_kept = sources != targets
    entries = np.ones(is_kept.sum(), bool)
    return sparse.csr_array((entries, (sources[is_kept], targets[is_kept])), shape=(unit_count, unit_count))


def compute_hilbert_order(points):
    """Returns the indices that sort `points` along a Hilbert curve, as the plugin sorts the rows of a layer."""
    hilbert_keys = geopandas.GeoSeries(points).hilbert_distance().to_numpy()
    return np.argsort(hilbert_keys, kind="stable")


@functools.cache
def load_sample_problem(sample_name, field_names=None):
    """Returns the problem of the complete rows of a real layer with queen contiguity, or None if it is absent."""
    path = find_sample_path(sample_name)
    if path is None:
        return None
    field_names = list(field_names or get_sample_fields(sample_name))
    layer = geopandas.read_file(path).dropna(subset=field_names)
    layer = layer.iloc[compute_hilbert_order(layer.centroid)]
    polygons = layer.geometry.to_numpy()
    sources, targets = shapely.STRtree(polygons).query(polygons, predicate="intersects")
    z_scores = standardize_columns(layer[field_names].to_numpy(float))
    return z_scores, build_graph(len(layer), sources, targets), shapely.get_coordinates(layer.centroid.to_numpy())


def select_units(problem, units):
    """Returns the problem of a layer from which all rows but the ascending `units` have been deleted."""
    z_scores, graph, sites = problem
    subgraph = graph[units][:, units]
    subgraph.sort_indices()
    return standardize_columns(z_scores[units]), subgraph, sites[units]


@functools.cache
def make_random_sites_and_graph(unit_count, seed=1):
    """Returns random sites in the unit square, and the contiguity graph of their Voronoi cells within that square."""
    sites = np.random.default_rng([seed, unit_count]).random((unit_count, 2))
    sites = sites[compute_hilbert_order(shapely.points(sites))]
    sources, targets = find_delaunay_edges(sites)
    # The long edges along the convex hull join cells that touch only outside the square.
    is_short = np.linalg.norm(sites[sources] - sites[targets], axis=1) < 4 / np.sqrt(unit_count)
    return sites, build_graph(unit_count, sources[is_short], targets[is_short])


def make_planted_problem(unit_count, seed=1, **model_options):
    """Returns the true labels and the problem of random sites. `model_options` are passed to plant_regimes()."""
    sites, graph = make_random_sites_and_graph(unit_count)
    # plant_regimes() uses the first sites as a subsample, so they must not be in spatial order.
    permutation = np.random.default_rng(seed).permutation(unit_count)
    true_labels, values = plant_regimes(sites[permutation], seed=seed, **model_options)
    inverse_permutation = np.argsort(permutation)
    z_scores = standardize_columns(values[inverse_permutation])
    return true_labels[inverse_permutation], (z_scores, graph, sites)
