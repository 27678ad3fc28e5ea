#pragma once

#include <string>

#include "tests/support/algorithm_runner.h"

namespace indicarta::testing {

/// Runs the algorithm `id`, and saves its model to a temporary file.
inline RunResult fit_and_save_model(const std::string& id, Arguments arguments) {
  arguments["OUTPUT_MODEL"] = make_temp_path("model.json");
  return run_algorithm(id, arguments);
}

/// Returns `arguments` with those that apply the model of the run `fitted` to `layer`.
inline Arguments make_apply_arguments(const RunResult& fitted, const Layer& layer, Arguments arguments = {}) {
  arguments.insert({{"INPUT", write_temp_layer(layer)}, {"MODEL", fitted.get_text("OUTPUT_MODEL")}});
  return arguments;
}

/// Applies the model of the run `fitted` to `layer`, and writes a report.
inline RunResult apply_saved_model(const RunResult& fitted, const Layer& layer, Arguments arguments = {}) {
  arguments["OUTPUT_HTML_FILE"] = make_temp_path("report.html");
  return run_algorithm("applymodel", make_apply_arguments(fitted, layer, arguments));
}

/// Returns the error message of applying the model of the run `fitted` to `layer`.
inline std::string get_apply_error(const RunResult& fitted, const Layer& layer, const Arguments& arguments = {}) {
  return get_error_message("applymodel", make_apply_arguments(fitted, layer, arguments));
}

inline Layer read_guerry_layer() { return read_sample("guerry.gpkg"); }

/// Returns the layer to which the models in tests/data/models were fitted. It has one NULL and one sentinel, -9999.
inline Layer make_incomplete_guerry_layer() {
  Layer layer = read_guerry_layer();
  layer.at(3, "Literacy") = {};
  layer.at(40, "Donations") = -9999.0;
  return layer;
}

}  // namespace indicarta::testing
