"""Compares contiguity with libpysal and GEOS, nearest neighbors with SciPy, and Gi* and local Moran with esda."""

from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import geopandas
import numpy as np
import shapely
from core_library import CoreLibrary
from harness import measure_time, settings
from layers import make_voronoi_mosaic
from libpysal import graph as libpysal_graph
from libpysal import weights
from results import format_times, print_result, print_speedup
from samples import find_sample_path
from scipy import sparse
from scipy.spatial import KDTree

core = CoreLibrary("spatial")


def measure_contiguity(polygons, use_rook=False):
    """Returns core's seconds and its number of ordered neighbor pairs.

    Core and the peers each start from their own representation of `polygons`, in no spatial order.
    """
    _, points, (ring_offsets, polygon_offsets) = shapely.to_ragged_array(polygons)
    offsets = ring_offsets.astype(np.int64), polygon_offsets.astype(np.int64)
    core.call_function("load_polygons", points, *offsets, len(polygons))
    build_graph = partial(core.call_function, "count_contiguity_links", use_rook, settings.thread_count)
    return measure_time(build_graph, budget_seconds=1.5)


def compare_with_libpysal(label, polygons, min_speedup, use_rook=False):
    """Prints the speedup over libpysal on `polygons`, and returns the result of measure_contiguity()."""
    seconds, pair_count = measure_contiguity(polygons, use_rook)
    layer = geopandas.GeoDataFrame(geometry=polygons)
    weights_class = weights.Rook if use_rook else weights.Queen
    build_peer_graph = partial(weights_class.from_dataframe, layer, use_index=False, silence_warnings=True)
    peer_seconds, _ = measure_time(build_peer_graph, budget_seconds=1)
    print_speedup(f"{label}: speedup over libpysal", seconds, peer_seconds, min_speedup)
    return seconds, pair_count


def make_staggered_squares(squares_per_side):
    """Returns shuffled squares whose rows are offset by half a square, so that every junction is a T-junction."""
    coordinates = np.arange(squares_per_side) * 1000.0
    x, y = np.meshgrid(coordinates, coordinates)
    x[1::2] += 500
    squares = shapely.box(x, y, x + 1000, y + 1000).ravel()
    return np.random.default_rng(1).permutation(squares)


def shrink_polygons(polygons):
    """Returns `polygons` scaled toward their centroids, which leaves gaps of about a centimeter between neighbors."""
    points, polygon_indices = shapely.get_coordinates(polygons, return_index=True)
    centroids = shapely.get_coordinates(shapely.centroid(polygons))[polygon_indices]
    return shapely.set_coordinates(polygons.copy(), points + 1e-5 * (centroids - points))


def densify_boundaries(polygons, vertex_spacing):
    """Returns `polygons` with sinusoidal boundaries that have a vertex every `vertex_spacing` meters."""
    polygons = shapely.segmentize(polygons, vertex_spacing)
    polygons = shapely.transform(polygons, lambda xy: xy.round(4))
    return shapely.transform(polygons, lambda xy: xy + 20 * np.sin(xy[:, ::-1] / 30))


def benchmark_contiguity():
    _, cells = make_voronoi_mosaic(100_000)
    label = "Queen, 100,000 Voronoi cells"
    seconds, pair_count = compare_with_libpysal(label, cells, min_speedup=15)
    geos_seconds, geos_pairs = measure_time(
        lambda: shapely.STRtree(cells).query(cells, predicate="intersects"), budget_seconds=1
    )
    print_speedup(f"{label}: speedup over GEOS's STRtree", seconds, geos_seconds, min_speedup=2)
    # GEOS also pairs each cell with itself.
    assert pair_count == geos_pairs.shape[1] - len(cells)

    shrunk_cells = shrink_polygons(cells)
    _, gap_pair_count = compare_with_libpysal("Queen, the same with gaps at every cell", shrunk_cells, min_speedup=4)
    print_result("  pairs found with gaps / without", gap_pair_count / pair_count, at_least=1, at_most=1.001)
    mixed_cells = np.where(np.arange(len(cells)) % 2, cells, shrunk_cells)
    compare_with_libpysal("Queen, the same with gaps at every other cell", mixed_cells, min_speedup=4)
    compare_with_libpysal("Queen, 100,000 squares with T-junctions", make_staggered_squares(316), min_speedup=4)


def benchmark_rook_contiguity():
    _, cells = make_voronoi_mosaic(100_000)
    _, pair_count = compare_with_libpysal("Rook, 100,000 Voronoi cells", cells, min_speedup=4, use_rook=True)
    label = "Rook, the same with gaps at every cell"
    _, gap_pair_count = compare_with_libpysal(label, shrink_polygons(cells), min_speedup=4, use_rook=True)
    # A common side that is shorter than the tolerance does not count across a gap.
    print_result("  pairs found with gaps / without", gap_pair_count / pair_count, at_least=0.999, at_most=1)
    squares = make_staggered_squares(316)
    compare_with_libpysal("Rook, 100,000 squares with T-junctions", squares, min_speedup=4, use_rook=True)


def benchmark_complex_boundaries():
    _, cells = make_voronoi_mosaic(500)
    polygons = densify_boundaries(cells, vertex_spacing=2)
    compare_with_libpysal("Queen, 500 polygons of 2,000 vertices", polygons, min_speedup=15)
    polygons = shrink_polygons(polygons)
    compare_with_libpysal("Queen, the same with gaps", polygons, min_speedup=4)
    compare_with_libpysal("Rook, the same with gaps", polygons, min_speedup=4, use_rook=True)

    _, cells = make_voronoi_mosaic(20_000)
    extent = shapely.box(*shapely.total_bounds(cells))
    shell = shapely.segmentize(extent.buffer(1e4), 2).exterior
    polygons = np.append(cells, shapely.Polygon(shell, [extent.exterior]))
    compare_with_libpysal("Queen, 20,000 cells inside a polygon of 300,000 vertices", polygons, min_speedup=15)

    enclaves = shapely.buffer(make_staggered_squares(141), -100, join_style="mitre")
    shell = shapely.box(-1e3, -1e3, 2e5, 2e5).exterior
    polygons = np.append(enclaves, shapely.Polygon(shell, shapely.get_exterior_ring(enclaves)))
    compare_with_libpysal("Queen, 20,000 enclaves of one polygon", polygons, min_speedup=15)

    islands = shapely.buffer(enclaves, -100, join_style="mitre")
    polygons = np.append(islands, polygons[-1])
    compare_with_libpysal("Queen, 20,000 islands in the holes of one polygon", polygons, min_speedup=4)

    if path := find_sample_path("italy"):
        polygons = shapely.get_parts(geopandas.read_file(path).geometry)
        compare_with_libpysal("Queen, Italy's municipalities in single parts", polygons, min_speedup=15)


def benchmark_contiguity_growth():
    small_seconds, _ = measure_contiguity(make_staggered_squares(316))
    large_seconds, _ = measure_contiguity(make_staggered_squares(1000))
    print_result(
        "Queen: time for 1,000,000 squares / 100,000",
        round(large_seconds / small_seconds, 1),
        at_most=15,
        detail=format_times(large_seconds, small_seconds),
    )


def compare_nearest_neighbors(input_label, sites):
    seconds, _ = measure_time(
        lambda: core.call_function("count_knn_links", sites, len(sites), 5, settings.thread_count)
    )
    # SciPy needs six neighbors, because it counts the query point.
    peer_seconds, _ = measure_time(
        lambda: KDTree(sites).query(sites, 6, workers=settings.thread_count), budget_seconds=1
    )
    label = f"5 nearest of 100,000 points, {input_label}: speedup over SciPy"
    print_speedup(label, seconds, peer_seconds, min_speedup=2)


def benchmark_nearest_neighbors():
    sites = np.random.default_rng(1).random((100_000, 2))
    compare_nearest_neighbors("uniform", sites)
    compare_nearest_neighbors("at 400 locations", (sites * 20).round())


def benchmark_distance_band():
    sites = np.random.default_rng(1).random((100_000, 2)) * 1e5
    seconds, link_count = measure_time(
        lambda: core.call_function("count_distance_links", sites, len(sites), settings.thread_count)
    )

    def build_peer_graph():
        tree = KDTree(sites)
        distance = tree.query(sites, 2, workers=settings.thread_count)[0][:, 1].max()
        pairs = tree.query_pairs(distance * (1 + 1e-9), output_type="ndarray")
        upper_triangle = sparse.coo_array((np.ones(len(pairs)), pairs.T), shape=(len(sites), len(sites)))
        return (upper_triangle + upper_triangle.T).tocsr()

    peer_seconds, peer_graph = measure_time(build_peer_graph, budget_seconds=1)
    assert link_count == peer_graph.nnz
    print_speedup("Automatic distance, 100,000 points: speedup over SciPy", seconds, peer_seconds, min_speedup=2)


def compare_weights_reader(path, read_peer_graph):
    def count_links():
        text = np.fromfile(path, dtype=np.uint8)
        return core.call_function("count_weights_file_links", text, len(text))

    seconds, link_count = measure_time(count_links)
    peer_seconds, peer_graph = measure_time(lambda: read_peer_graph(path), budget_seconds=1)
    assert link_count == peer_graph.n_edges
    label = f"Reading {path.suffix[1:].upper()}, 100,000 units: speedup over libpysal"
    print_speedup(label, seconds, peer_seconds, min_speedup=3)


def benchmark_weights_files():
    lattice = build_queen_lattice_graph(316)
    gal_lines = [str(lattice.shape[0])]
    for unit, neighbors in enumerate(np.split(lattice.indices, lattice.indptr[1:-1])):
        gal_lines += [f"{unit} {len(neighbors)}", " ".join(map(str, neighbors))]
    with TemporaryDirectory() as directory:
        gal_path, gwt_path = Path(directory, "queen.gal"), Path(directory, "queen.gwt")
        gal_path.write_text("\n".join(gal_lines) + "\n")
        libpysal_graph.Graph.from_sparse(lattice).to_gwt(gwt_path)
        compare_weights_reader(gal_path, libpysal_graph.read_gal)
        compare_weights_reader(gwt_path, libpysal_graph.read_gwt)


def measure_local_test(function_name, values, graph, permutation_count):
    """Returns core's seconds, the number of significant units, and the statistics. `graph` is in CSR format."""
    statistics = np.empty(len(values))
    row_offsets = graph.indptr.astype(np.int64)
    column_indices = graph.indices.astype(np.int32)
    inputs = values, row_offsets, column_indices, len(values), permutation_count, settings.thread_count
    seconds, significant_count = measure_time(
        lambda: core.call_function(function_name, *inputs, statistics), budget_seconds=1
    )
    return seconds, significant_count, statistics


def make_autocorrelated_sample():
    """Returns the values of 10,000 Voronoi cells, and their queen weights."""
    sites, cells = make_voronoi_mosaic(10_000)
    queen_weights = weights.Queen.from_dataframe(geopandas.GeoDataFrame(geometry=cells), use_index=False)
    return 10 + np.sin(sites[:, 0] / 5000) + np.random.default_rng(1).normal(size=len(sites)), queen_weights


def compare_hot_spots_with_esda():
    from esda import G_Local

    values, queen_weights = make_autocorrelated_sample()
    graph = queen_weights.sparse.sorted_indices()
    seconds, _, z_scores = measure_local_test("find_hot_spots", values, graph, permutation_count=999)

    # esda clears the diagonal of the weights that it receives, so each repeat needs its own copy.
    repeat_count = 4
    weight_copies = [weights.fill_diagonal(queen_weights, 1) for _ in range(repeat_count)]

    def compute_peer_hot_spots():
        # esda is fastest with one job.
        return G_Local(values, weight_copies.pop(), "B", 999, None, keep_simulations=False, n_jobs=1)

    # The budget allows for the first call, which includes JIT compilation.
    peer_seconds, expected = measure_time(compute_peer_hot_spots, max_repeats=repeat_count, budget_seconds=60)
    np.testing.assert_allclose(z_scores, expected.Zs, atol=1e-8)
    print_speedup("Gi*, 999 permutations, 10,000 units: speedup over esda", seconds, peer_seconds, min_speedup=3)


def build_queen_lattice_graph(cells_per_side):
    """Returns the queen contiguity of a square lattice in CSR format."""
    tridiagonal = sparse.diags_array([1.0, 1.0, 1.0], offsets=[-1, 0, 1], shape=(cells_per_side, cells_per_side))
    graph = (sparse.kron(tridiagonal, tridiagonal) - sparse.eye_array(cells_per_side**2)).tocsr()
    graph.eliminate_zeros()
    return graph


def benchmark_hot_spots():
    compare_hot_spots_with_esda()
    for cells_per_side in (316, 1000):
        graph = build_queen_lattice_graph(cells_per_side)
        values = np.random.default_rng(2).normal(size=(cells_per_side, cells_per_side))
        values[100:105, 100:105] += 3
        seconds, significant_count, _ = measure_local_test("find_hot_spots", values.ravel(), graph, 9999)
        label = f"Gi*, defaults, {cells_per_side**2:,} units, planted 5 x 5: significant units"
        print_result(label, significant_count, at_least=9, at_most=49, detail=f"{seconds:.3g} s")


def benchmark_local_moran():
    from esda import Moran_Local

    values, queen_weights = make_autocorrelated_sample()
    graph = queen_weights.sparse.sorted_indices()
    for input_label, field in (("", values), (", 0/1 values", (values > 10).astype(float))):
        seconds, _, statistics = measure_local_test("find_local_moran_classes", field, graph, permutation_count=999)
        # esda is fastest with one job. The budget allows for the first call, which includes JIT compilation.
        compute_peer = partial(Moran_Local, field, queen_weights, permutations=999, keep_simulations=False, n_jobs=1)
        peer_seconds, expected = measure_time(compute_peer, max_repeats=4, budget_seconds=60)
        # esda's variance has the divisor n - 1.
        np.testing.assert_allclose(statistics, expected.Is * len(field) / (len(field) - 1), atol=1e-10)
        label = f"Local Moran, 999 permutations, 10,000 units{input_label}: speedup over esda"
        print_speedup(label, seconds, peer_seconds, min_speedup=20)


CASES = {
    "queen": benchmark_contiguity,
    "rook": benchmark_rook_contiguity,
    "outlines": benchmark_complex_boundaries,
    "million": benchmark_contiguity_growth,
    "nearest": benchmark_nearest_neighbors,
    "distance": benchmark_distance_band,
    "weights_files": benchmark_weights_files,
    "hot_spots": benchmark_hot_spots,
    "local_moran": benchmark_local_moran,
}
