"""The level, the power and the speed of SA-PCA's test of whether the loadings vary over space."""

import functools
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import geopandas
import numpy as np
import shapely
from core_library import CoreLibrary
from harness import measure_time, scale_time_limit, settings
from regime_problems import build_graph, compute_hilbert_order, make_random_sites_and_graph
from results import print_result
from samples import find_sample_path, get_sample_fields, standardize_columns
from scipy import sparse
from scipy.cluster.vq import kmeans2
from scipy.spatial import KDTree

VARIABLE_COUNT = 10
FACTOR_COUNT = 2
# The runs of one case alternate between this many sets of sites.
GEOMETRY_COUNT = 5
NULL_MODELS = (
    "independent",
    "autocorrelated",
    "heavy-tailed",
    "skewed",
    "skewed, autocorrelated",
    "means differ",
    "variances differ",
    "zero-inflated",
    "sparse noise",
    "binary",
    "area effects",
    "strong area effects",
    "smooth",
    "joined",
)
# Each alternative has a regime count, the share of the loadings' variance that differs by regime, an autoregressive
# coefficient, and the minimum power at 121 units.
ALTERNATIVES = {
    "three faint regimes": (3, 0.1, 0.0, None),
    "three weak regimes": (3, 0.2, 0.0, 0.7),
    "three autocorrelated regimes": (3, 0.3, 0.8, 0.7),
    "five moderate regimes": (5, 0.5, 0.0, 0.9),
}

core = CoreLibrary("stationarity")


def run_test(values, sites, graph, thread_count=1):
    """Returns an object with the attributes `z`, `is_rejected`, `is_testable` and `replicated_count`."""
    statistics = np.empty(3)
    graph_arrays = graph.indptr.astype(np.int64), graph.indices.astype(np.int32)
    inputs = np.ascontiguousarray(values), *values.shape, *graph_arrays, sites, thread_count
    p_value = core.call_function("run_stationarity_test", *inputs, statistics)
    z, significance_level, replicated_count = statistics
    return SimpleNamespace(
        z=z, is_rejected=p_value <= significance_level, is_testable=np.isfinite(z), replicated_count=replicated_count
    )


def draw_regimes(sites, regime_count, rng, patch_count=1):
    """Returns a label for each of `sites`. Each regime consists of `patch_count` compact patches of similar size."""
    subsample = rng.permutation(sites)[:2000]
    centers, _ = kmeans2(subsample, subsample[: regime_count * patch_count], minit="matrix")
    return KDTree(centers).query(sites)[1] % regime_count


def draw_innovations(graph, rho, rng):
    """Returns the factors and the noise as standardized columns of a simultaneous autoregression on `graph`."""
    innovations = rng.normal(size=(graph.shape[0], FACTOR_COUNT + VARIABLE_COUNT))
    lag_matrix = sparse.diags_array(rho / graph.sum(axis=1)) @ graph
    values = innovations
    for _ in range(60 if rho else 0):
        values = innovations + lag_matrix @ values
    return standardize_columns(values) if rho else values


@functools.cache
def build_smoother(unit_count, geometry_seed):
    """Returns a sparse Gaussian kernel whose standard deviation is 1.5 times the spacing of the sites."""
    tree = KDTree(make_random_sites_and_graph(unit_count, geometry_seed)[0])
    deviation = 1.5 / np.sqrt(unit_count)
    kernel = tree.sparse_distance_matrix(tree, 4 * deviation, output_type="coo_matrix")
    kernel.data = np.exp(-0.5 * (kernel.data / deviation) ** 2)
    return kernel.tocsr()


def combine_factors(innovations, labels, varying_share, noise_share, rng):
    """Returns variables of variance 1. The share `varying_share` of their loadings' variance differs by label."""
    common, specific = np.split(rng.normal(size=(labels.max() + 2, VARIABLE_COUNT, FACTOR_COUNT)), [1])
    loadings = np.sqrt(1 - varying_share) * common + np.sqrt(varying_share) * specific
    loadings /= np.linalg.norm(loadings, axis=2, keepdims=True)
    signal = np.einsum("ijk,ik->ij", loadings[labels], innovations[:, :FACTOR_COUNT])
    return np.sqrt(1 - noise_share) * signal + np.sqrt(noise_share) * innovations[:, FACTOR_COUNT:]


def add_area_effects(values, sites, area_size, area_share, rng):
    """Replaces the share `area_share` of each variable's variance by a value that is common to a random area."""
    area_indices = KDTree(rng.random((len(sites) // area_size, 2))).query(sites)[1]
    return np.sqrt(1 - area_share) * values + np.sqrt(area_share) * rng.permutation(values)[area_indices]


def distort_values(model, values, sites, rng):
    """Applies the departure from a Gaussian factor model that the null `model` names."""
    if model == "heavy-tailed":
        values = values / np.sqrt(rng.chisquare(3, size=(len(values), 1)))
    elif model in ("skewed", "skewed, autocorrelated"):
        values = np.exp(values)
    elif model == "means differ":
        values = values + rng.normal(size=(4, VARIABLE_COUNT))[draw_regimes(sites, 4, rng)]
    elif model == "variances differ":
        values = values * np.array([[0.5], [1], [1], [2]])[draw_regimes(sites, 4, rng)]
    elif model == "zero-inflated":
        values = (values - np.quantile(values, 0.9, axis=0)).clip(min=0)
    elif model == "sparse noise":
        values = rng.exponential(size=values.shape) * (rng.random(values.shape) > rng.uniform(0.9, 0.95))
    elif model == "binary":
        values = 1.0 * (values > 1)
    elif model == "area effects":
        values = add_area_effects(values, sites, rng.integers(4, 31), rng.uniform(0.3, 0.7), rng)
    elif model == "strong area effects":
        values = add_area_effects(values, sites, 8, 0.8, rng)
    elif model == "joined":
        is_joined = np.arange(VARIABLE_COUNT) < rng.integers(2, 8)
        values = add_area_effects(values, sites, rng.integers(4, 31), 1.0 * is_joined, rng)
    return values


def run_model_case(model, unit_count, seed):
    """Runs the test on one layer of `model`, which is in NULL_MODELS or ALTERNATIVES."""
    geometry_seed = seed % GEOMETRY_COUNT
    sites, graph = make_random_sites_and_graph(unit_count, geometry_seed)
    rng = np.random.default_rng([seed, unit_count, *model.encode()])
    regime_count, varying_share, rho, _ = ALTERNATIVES.get(model, (1, 0.0, 0.9 * ("autocorrelated" in model), None))
    innovations = draw_innovations(graph, rho, rng)
    if model == "smooth":
        innovations = standardize_columns(build_smoother(unit_count, geometry_seed) @ innovations)
        noise = innovations[:, FACTOR_COUNT:]
        noise[:] = 0.9 * noise + 0.45 * rng.normal(size=noise.shape)
    noise_share = 0.5 if model in ALTERNATIVES else rng.uniform(0.2, 0.4)
    values = combine_factors(innovations, draw_regimes(sites, regime_count, rng), varying_share, noise_share, rng)
    return run_test(distort_values(model, values, sites, rng), sites, graph)


def make_planted_layer(unit_count, regime_count, patch_count, seed):
    """Returns the values, the sites and the graph of a layer whose regimes have independent loadings."""
    sites, graph = make_random_sites_and_graph(unit_count)
    rng = np.random.default_rng([seed, unit_count, regime_count, patch_count])
    labels = draw_regimes(sites, regime_count, rng, patch_count)
    return combine_factors(draw_innovations(graph, 0, rng), labels, 1, 0.4, rng), sites, graph


def run_planted_case(*case):
    return run_test(*make_planted_layer(*case))


def print_rejection_rate(label, run_case, run_count, **target):
    """Prints the share of the seeds below `run_count` for which `run_case` rejects."""
    with ThreadPoolExecutor(settings.thread_count) as pool:
        tests = list(pool.map(run_case, range(run_count)))
    z_values = [test.z for test in tests if test.is_testable]
    detail = f"{run_count} runs, {run_count - len(z_values)} untestable, median z {np.median(z_values):.1f}"
    print_result(label, np.mean([test.is_rejected for test in tests]), **target, detail=detail)


def benchmark_level(unit_counts=(121, 300, 600, 2000), run_count=200):
    for model in NULL_MODELS:
        for unit_count in unit_counts:
            run_case = functools.partial(run_model_case, model, unit_count)
            print_rejection_rate(f"{model}, {unit_count} units: false positives", run_case, run_count, at_most=0.05)


def benchmark_large_layer_level():
    benchmark_level(unit_counts=(20_000,), run_count=20)
    benchmark_level(unit_counts=(100_000,), run_count=3)


def benchmark_power():
    for model, (*_, min_power) in ALTERNATIVES.items():
        for unit_count in (121, 300, 600):
            run_case = functools.partial(run_model_case, model, unit_count)
            print_rejection_rate(f"{model}, {unit_count} units: power", run_case, 200, at_least=min_power)
    for unit_count, run_count in ((600, 40), (2000, 20), (100_000, 2)):
        for regime_count, patch_count in ((2, 1), (8, 1), (20, 1), (2, 6), (8, 4)):
            run_case = functools.partial(run_planted_case, unit_count, regime_count, patch_count)
            label = f"{regime_count} regimes of {patch_count} patches, {unit_count} units: power"
            print_rejection_rate(label, run_case, run_count, at_least=0.95)


def run_layer_test(layer, field_names):
    """Runs the test on the polygons of `layer` with queen contiguity."""
    polygons = layer.geometry.to_numpy()
    graph = build_graph(len(layer), *shapely.STRtree(polygons).query(polygons, predicate="intersects"))
    return run_test(layer[field_names].to_numpy(float), shapely.get_coordinates(shapely.centroid(polygons)), graph)


def benchmark_sample_layers():
    for sample_name in ("guerry", "rome", "georgia", "dublin", "us_counties", "italy"):
        path = find_sample_path(sample_name)
        if path is None:
            continue
        field_names = get_sample_fields(sample_name)
        layer = geopandas.read_file(path).dropna(subset=field_names)
        layer = layer.iloc[compute_hilbert_order(layer.centroid)]
        rng = np.random.default_rng(1)
        subset_z = [run_layer_test(layer[rng.random(len(layer)) < 0.95], field_names).z for _ in range(10)]
        test = run_layer_test(layer, field_names)
        detail = f"{test.replicated_count:.0f} replicated; 95% of the rows: {min(subset_z):.1f} to {max(subset_z):.1f}"
        print_result(f"{sample_name}: z", round(test.z, 1), detail=detail)


def benchmark_speed():
    sites, graph = make_random_sites_and_graph(100_000)
    rng = np.random.default_rng(1)
    for variable_count, max_seconds in ((10, scale_time_limit(0.4)), (200, None)):
        # Autocorrelated values take the longest, because they are filtered.
        values = rng.normal(size=(len(sites), variable_count))
        values += graph @ values
        seconds, _ = measure_time(functools.partial(run_test, values, sites, graph, settings.thread_count))
        print_result(f"100,000 units, {variable_count} variables: seconds", round(seconds, 2), at_most=max_seconds)


CASES = {
    "level": benchmark_level,
    "large": benchmark_large_layer_level,
    "power": benchmark_power,
    "samples": benchmark_sample_layers,
    "speed": benchmark_speed,
}
