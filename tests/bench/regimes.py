"""Calls core's SA-PCA on NumPy arrays, for the suites `regimes` and `study`."""

from types import SimpleNamespace

import numpy as np
from core_library import CoreLibrary
from harness import settings

AUTOMATIC = np.nan
# run_sapca() in regimes.cpp reads the options and writes the statistics in these orders.
DEFAULT_OPTIONS = dict(
    group_count=AUTOMATIC,
    component_count=AUTOMATIC,
    spatial_weight=AUTOMATIC,
    min_size=AUTOMATIC,
    use_annealing=False,
    effort=1,
    validate=False,
    use_krzanowski_lai=False,
    seed=1,
)
STATISTIC_NAMES = ("group_count", "component_count", "heldout", "heldout_global", "stability", "verdict")
# This is the order of SapcaVerdict.
VERDICTS = ("stationary", "regimes", "gradual", "untestable")

core = CoreLibrary("regimes")


def fit_sapca(z_scores, graph, sites, thread_count=None, **options):
    """Returns an object with the attributes `energy`, `labels`, `regime_p` and those of STATISTIC_NAMES.

    `graph` is the adjacency matrix in CSR format, and `options` override DEFAULT_OPTIONS.
    """
    labels = np.empty(len(z_scores), np.int32)
    regime_p = np.empty(len(z_scores))
    statistics = np.empty(len(STATISTIC_NAMES))
    row_offsets = graph.indptr.astype(np.int64)
    column_indices = graph.indices.astype(np.int32, copy=False)
    option_values = np.array(list((DEFAULT_OPTIONS | options).values()), float)
    thread_count = thread_count or settings.thread_count
    inputs = z_scores, *z_scores.shape, row_offsets, column_indices, sites, option_values, thread_count
    energy = core.call_function("run_sapca", *inputs, labels, regime_p, statistics)
    statistics_by_name = dict(zip(STATISTIC_NAMES, statistics, strict=True))
    statistics_by_name["verdict"] = VERDICTS[int(statistics_by_name["verdict"])]
    return SimpleNamespace(energy=energy, labels=labels, regime_p=regime_p, **statistics_by_name)
