#pragma once

#include "tests/core/clustering/fixtures.h"
#include "tests/support/algorithm_runner.h"

namespace indicarta::testing {

/// Returns the partition in the field `cluster` of OUTPUT. No row may have been skipped.
inline Partition read_clusters(const RunResult& result) {
  return make_partition(result.read_output_layer().get_integers("cluster"));
}

/// Writes one row of adjacent squares whose field `x` has the given `values`, and returns the path.
inline std::string write_strip_layer(const Vector& values) {
  Layer layer = make_grid_layer(static_cast<int>(values.size()), 1);
  layer.set_field("x", values);
  return write_temp_layer(layer);
}

}  // namespace indicarta::testing
