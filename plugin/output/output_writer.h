#pragma once

#include <list>
#include <map>
#include <string>
#include <vector>

#include "algorithms/framework/algorithm_result.h"
#include "plugin/input/layer_reader.h"
#include "plugin/output/destination.h"
#include "plugin/output/layer_style.h"
#include "plugin/output/vector_content.h"

class QgsProcessingAlgorithm;

namespace indicarta {

/// Everything from which the outputs of a run are written.
struct OutputData {
  const AlgorithmResult& result;
  /// Writing OUTPUT consumes the reader's features.
  LayerReader& input;
  /// Unit u of the result is row `unit_rows[u]` of the input.
  const std::vector<int>& unit_rows;
  /// The prefix of the new fields or bands of OUTPUT.
  std::string prefix;
};

/// Writes all layers and files of a run. No staged output replaces its target before all have been written.
class OutputWriter {
 public:
  /// Throws InputError if an output cannot be written, or would replace one of `input_sources` or another output.
  OutputWriter(const QgsProcessingAlgorithm& algorithm, const QVariantMap& parameters, QgsProcessingContext& context,
               std::vector<DataSource> input_sources);

  [[nodiscard]] bool is_output_requested(const std::string& name) const;

  /// Writes the reversible outputs, checks for cancellation one last time, writes the irreversible outputs, and
  /// replaces the targets of the staged ones. Returns warnings for the log.
  [[nodiscard]] std::vector<std::string> write_outputs(const OutputData& data, const Execution& execution);
  /// Hands the written outputs over to Processing, and returns the identifier of each by its name.
  [[nodiscard]] QVariantMap commit();

 private:
  void write_output(const OutputData& data, Destination& destination, const Execution& execution);
  void write_result_raster(const OutputData& data, Destination& destination, const Execution& execution);
  void write_result_layer(const OutputData& data, Destination& destination, const Execution& execution);
  void write_table(const Table& table, const QgsCoordinateReferenceSystem& crs, Destination& destination,
                   const Execution& execution);
  void write_styled_vector(const VectorContent& content, const Style& result_style, const QString& abstract,
                           Destination& destination, const Execution& execution);

  QgsProcessingContext& context_;
  std::vector<DataSource> input_sources_;
  /// This is a list because a Destination cannot be moved.
  std::list<Destination> destinations_;
  std::vector<std::string> warnings_;
  /// The styles of the outputs that have one, by their names.
  std::map<std::string, LayerStyle> styles_;
  /// The abstract of the metadata of OUTPUT.
  QString abstract_;
  /// The first paragraph of the summary.
  QString conclusion_;
};

}  // namespace indicarta
