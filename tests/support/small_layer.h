#pragma once

#include "tests/support/algorithm_runner.h"

namespace indicarta::testing {

/// Returns six squares with the fields id, a and b.
inline Layer make_small_layer() {
  Layer layer = make_grid_layer(3, 2);
  layer.set_field("a", Vector{{1, 2, 4, 3, 7, 5}});
  layer.set_field("b", Vector{{2, 1, 5, 5, 6, 9}});
  return layer;
}

/// Adds `layer` as INPUT, and its fields a and b as FIELDS, to `arguments` unless they are already set.
inline Arguments make_small_layer_arguments(Arguments arguments, const Layer& layer = make_small_layer()) {
  arguments.insert({{"INPUT", write_temp_layer(layer)}, {"FIELDS", "a;b"}});
  return arguments;
}

}  // namespace indicarta::testing
