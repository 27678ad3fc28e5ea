"""The simulation study, which checks the conclusions of SA-PCA with automatic options against a known truth."""

import itertools
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from harness import settings
from layers import plant_regimes
from regime_problems import make_planted_problem, make_random_sites_and_graph
from regimes import fit_sapca
from results import print_result
from samples import standardize_columns
from scipy.optimize import linear_sum_assignment
from scipy.spatial import KDTree
from sklearn.metrics.cluster import contingency_matrix

VARIABLE_COUNT = 10
# The index of a null model is part of its seed, so reordering these changes the results.
NULL_MODELS = (
    "noise",
    "independent",
    "autocorrelated",
    "smooth factors",
    "heavy-tailed",
    "skewed",
    "means differ",
    "joined",
    "areas alike",
)
NULL_UNIT_COUNTS = (121, 300, 600, 2000)
NULL_RUN_COUNT = 100


def apply_autoregression(values, graph, rho):
    """Returns the z-scores of a simultaneous autoregression of `values` on the row-standardized `graph`."""
    result = values
    for _ in range(60):
        result = values + rho * (graph @ result) / graph.sum(axis=1)[:, None]
    return standardize_columns(result)


def draw_area_values(values, sites, rng):
    """Groups `sites` into random areas of about 4 to 30 units, and returns the values of each unit's area.

    Each area gets a random row of `values`, so the values of the areas follow the same loadings.
    """
    unit_count = len(sites)
    area_values = values[rng.permutation(unit_count)]
    area_count = unit_count // rng.integers(4, 31)
    area_centers = rng.random((area_count, 2))
    _, area_indices = KDTree(area_centers).query(sites)
    return area_values[area_indices]


def make_null_problem(null_model, unit_count, seed):
    """Returns the problem of a layer whose loadings are the same everywhere."""
    sites, graph = make_random_sites_and_graph(unit_count)
    rng = np.random.default_rng([seed, unit_count, NULL_MODELS.index(null_model)])
    factors = rng.normal(size=(unit_count, 2))
    noise = rng.normal(size=(unit_count, VARIABLE_COUNT))
    if null_model in ("autocorrelated", "smooth factors"):
        factors = apply_autoregression(factors, graph, rho=0.9)
    if null_model == "autocorrelated":
        noise = apply_autoregression(noise, graph, rho=0.9)
    loadings = standardize_columns(rng.normal(size=(VARIABLE_COUNT, 2))).T
    loadings /= np.linalg.norm(loadings, axis=0)
    noise_share = 1 if null_model == "noise" else rng.uniform(0.2, 0.4)
    values = np.sqrt(1 - noise_share) * factors @ loadings + np.sqrt(noise_share) * noise
    if null_model == "heavy-tailed":
        values /= np.sqrt(rng.chisquare(3, size=(unit_count, 1)))
    if null_model == "skewed":
        values = np.exp(values)
    if null_model == "means differ":
        labels, _ = plant_regimes(sites, regime_count=4, seed=seed)
        values += rng.normal(size=(4, VARIABLE_COUNT))[labels]
    if null_model in ("joined", "areas alike"):
        area_values = draw_area_values(values, sites, rng)
        # `unit_share` is the share of each variable's variance that belongs to the unit and not to its area. In
        # "joined", the first variables belong entirely to the area, as after a table join.
        if null_model == "joined":
            unit_share = 1.0 * (np.arange(VARIABLE_COUNT) >= rng.integers(2, 8))
        else:
            unit_share = rng.uniform(0.3, 0.7)
        values = np.sqrt(unit_share) * values + np.sqrt(1.0 - unit_share) * area_values
    return standardize_columns(values), graph, sites


def map_cases(function, cases):
    """Returns `function`(*case) for each of `cases`. The cases run in parallel, each on one thread."""
    with ThreadPoolExecutor(settings.thread_count) as pool:
        return list(pool.map(lambda case: function(*case), cases))


def find_correct_labels(true_labels, labels):
    """Returns whether each of `labels` is correct under the best one-to-one matching to `true_labels`."""
    regimes, matched_labels = linear_sum_assignment(contingency_matrix(true_labels, labels), maximize=True)
    regime_of_label = np.full(labels.max() + 1, -1)
    regime_of_label[matched_labels] = regimes
    return regime_of_label[labels] == true_labels


def print_rate(label, outcomes, at_least=None, at_most=None):
    """Prints the share of the Boolean `outcomes` that are true."""
    print_result(label, np.mean(outcomes), at_least, at_most, detail=f"{sum(outcomes)} of {len(outcomes)}")


def run_null_case(null_model, unit_count, seed):
    """Returns whether regimes are reported."""
    return fit_sapca(*make_null_problem(null_model, unit_count, seed), thread_count=1).verdict == "regimes"


def benchmark_null_models():
    for null_model in NULL_MODELS:
        cases = itertools.product([null_model], NULL_UNIT_COUNTS, range(100, 100 + NULL_RUN_COUNT))
        print_rate(f"{null_model}: regimes reported", map_cases(run_null_case, cases), at_most=0.02)


def run_planted_case(unit_count, regime_count, factor_count, noise_share, seed):
    """Returns the fit, the group count by the paper's Krzanowski-Lai criterion, and whether each label is correct."""
    true_labels, problem = make_planted_problem(
        unit_count, seed, regime_count=regime_count, factor_count=factor_count, noise_share=noise_share
    )
    fit = fit_sapca(*problem, thread_count=1, validate=True, effort=0.2)
    krzanowski_lai_fit = fit_sapca(*problem, thread_count=1, effort=0.001, use_krzanowski_lai=True)
    return fit, krzanowski_lai_fit.group_count, find_correct_labels(true_labels, fit.labels)


def print_calibration(regime_p, is_correct):
    """Prints, for each bin of `regime_p`, how far its mean exceeds the share of the units for which `is_correct`."""
    for low, high in itertools.pairwise((0, 0.5, 0.7, 0.9, 0.99, 1)):
        is_in_bin = (regime_p > low) & (regime_p <= high)
        mean_p = regime_p[is_in_bin].mean()
        accuracy = is_correct[is_in_bin].mean()
        label = f"planted: regime_p in ({low}, {high}], mean minus accuracy"
        detail = f"{is_in_bin.sum()} units, mean {mean_p:.3f}, accuracy {accuracy:.3f}"
        print_result(label, mean_p - accuracy, at_most=0.1, detail=detail)


def benchmark_planted_regimes():
    cases = [
        (unit_count, regime_count, factor_count, noise_share, seed)
        for seed, unit_count in enumerate((600, 600, 2000), start=101)
        for regime_count, factor_count, noise_share in itertools.product(range(2, 7), (1, 2, 3), (0.2, 0.4))
    ]
    fits, krzanowski_lai_counts, correct_masks = zip(*map_cases(run_planted_case, cases), strict=True)
    _, regime_counts, factor_counts, _, _ = np.transpose(cases)
    print_rate("planted: regimes reported", [fit.verdict == "regimes" for fit in fits], at_least=0.95)
    print_rate("planted: correct GROUPS", [fit.group_count for fit in fits] == regime_counts, at_least=0.95)
    print_rate("planted: correct GROUPS by Krzanowski-Lai", krzanowski_lai_counts == regime_counts)
    print_rate("planted: correct COMPONENTS", [fit.component_count for fit in fits] == factor_counts)
    print_calibration(np.concatenate([fit.regime_p for fit in fits]), np.concatenate(correct_masks))


CASES = {"null": benchmark_null_models, "planted": benchmark_planted_regimes}
