#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include <qgsprocessingalgorithm.h>

#include "algorithms/framework/algorithm.h"
#include "plugin/common/data_source.h"
#include "plugin/input/table_source.h"

namespace indicarta {

/// The inputs of a run. They are collected before it starts, because only the main thread may access the project.
struct PreparedInputs {
  std::unique_ptr<TableSource> feature_source;
  /// This is empty if the layer has no name that is safe to show.
  std::string layer_name;
  std::map<std::string, ParameterValue> parameter_values;
  /// The other tables, by the name of their parameter.
  std::map<std::string, std::unique_ptr<TableSource>> tables;
  /// The files and tables that the run reads, which no output may replace.
  std::vector<DataSource> data_sources;
};

/// Opens INPUT, and reads the values in `parameters`. `processing_algorithm` is the adapter of `algorithm`. The
/// result has no feature source if INPUT cannot be opened. Throws InputError if another value is invalid.
[[nodiscard]] PreparedInputs prepare_inputs(const Algorithm& algorithm,
                                            const QgsProcessingAlgorithm& processing_algorithm,
                                            const QVariantMap& parameters, QgsProcessingContext& context);

}  // namespace indicarta
