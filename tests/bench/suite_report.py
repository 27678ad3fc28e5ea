"""Measures the rendering of a report's map, from a layer's geometries to the HTML."""

from functools import partial

import numpy as np
from core_library import CoreLibrary
from harness import measure_time, settings
from results import print_result

core = CoreLibrary("report")


def make_quadrilateral_rings(unit_count):
    """Returns about `unit_count` cells of a jittered lattice, as closed rings of five points in no spatial order."""
    nodes_per_side = round(unit_count**0.5) + 1
    rng = np.random.default_rng(1)
    lattice = np.stack(np.mgrid[:nodes_per_side, :nodes_per_side], axis=-1)
    nodes = lattice + rng.uniform(-0.4, 0.4, lattice.shape)
    corners = [nodes[:-1, :-1], nodes[1:, :-1], nodes[1:, 1:], nodes[:-1, 1:], nodes[:-1, :-1]]
    rings = np.stack(corners, axis=2).reshape(-1, 5, 2)
    return rng.permutation(rings)


def benchmark_map():
    for unit_count, vertex_count, time_limit in [
        (100_000, 4, 0.15),
        (100_000, 1000, 0.15),
        (10_000, 8000, 0.15),
        (1_000_000, 4, 1.5),
    ]:
        rings = make_quadrilateral_rings(unit_count)
        ring_offsets = 5 * np.arange(len(rings) + 1)
        segments_per_edge = vertex_count // 4
        core.call_function("load_rings", rings, ring_offsets, len(rings), segments_per_edge)
        values = np.random.default_rng(2).normal(size=len(rings))
        seconds, byte_count = measure_time(partial(core.call_function, "render_map", values, settings.thread_count))
        label = f"Map of {unit_count:,} polygons of {vertex_count} vertices: seconds"
        print_result(label, seconds, at_most=time_limit, detail=f"{byte_count / 1e6:.2f} MB")


CASES = {"map": benchmark_map}
