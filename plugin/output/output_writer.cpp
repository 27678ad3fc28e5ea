#include "plugin/output/output_writer.h"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include <qgsmemoryproviderutils.h>
#include <qgsprocessingalgorithm.h>
#include <qgsrasterlayer.h>
#include <qgsvectorlayer.h>

#include "core/base/errors.h"
#include "plugin/common/qt_strings.h"
#include "plugin/output/footprint.h"
#include "plugin/output/output_commit.h"
#include "plugin/output/raster_writer.h"
#include "plugin/output/shape_conversion.h"
#include "plugin/output/vector_writer.h"

namespace indicarta {
namespace {

/// Returns the index of the column `name`, which a style refers to.
int find_styled_column(std::span<const Column> columns, const std::string& name) {
  const auto column = std::ranges::find(columns, name, &Column::name);
  if (column == columns.end()) throw std::logic_error("the style names no column");
  return static_cast<int>(column - columns.begin());
}

}  // namespace

OutputWriter::OutputWriter(const QgsProcessingAlgorithm& algorithm, const QVariantMap& parameters,
                           QgsProcessingContext& context, std::vector<DataSource> input_sources)
    : context_(context), input_sources_(std::move(input_sources)) {
  for (const QgsProcessingParameterDefinition* definition : algorithm.destinationParameterDefinitions()) {
    const auto& parameter = *static_cast<const QgsProcessingDestinationParameter*>(definition);
    const Destination& destination = destinations_.emplace_back(parameter, parameters.value(parameter.name()), context);
    if (destination.get_identifier().isEmpty()) {
      if (destination.get_name() == "OUTPUT") throw InputError(tr("OUTPUT needs a file name, or TEMPORARY_OUTPUT."));
      destinations_.pop_back();
      continue;
    }
    if (destination.is_raster()) validate_raster_format(destination);
    validate_inputs_preserved(destination, input_sources_);
    for (const Destination& other : destinations_) {
      if (&other != &destination) validate_output_preserved(destination, other);
    }
    if (destination.is_staged()) validate_other_datasets_preserved(destination);
  }
}

bool OutputWriter::is_output_requested(const std::string& name) const {
  return std::ranges::contains(destinations_, name, &Destination::get_name);
}

void OutputWriter::write_result_raster(const OutputData& data, Destination& destination, const Execution& execution) {
  const AlgorithmResult& result = data.result;
  const int styled_index = find_styled_column(result.columns, result.style.column);
  write_raster(*result.raster, result.columns, data.prefix, get_input_crs(data.input.get_source(), input_sources_),
               destination, execution);
  const LayerStyle style{.legend = result.style.legend, .band_number = styled_index + 1};
  styles_[destination.get_name()] = style;
  if (!destination.is_staged()) return;
  const QgsRasterLayer::LayerOptions options(/*loadDefaultStyle=*/false);
  QgsRasterLayer prototype(destination.prepare_file_path(), {}, "gdal", options);
  destination.set_annotations({.qml = style.export_qml(prototype)});
}

void OutputWriter::write_result_layer(const OutputData& data, Destination& destination, const Execution& execution) {
  const AlgorithmResult& result = data.result;
  const QgsProcessingFeatureSource& source = data.input.get_source();
  const std::size_t feature_count = data.input.get_features().size();
  VectorContent content{.features = data.input.get_features(),
                        .fields = data.input.get_fields(),
                        .geometry_type = source.wkbType(),
                        .crs = get_input_crs(source, input_sources_),
                        .columns = result.columns,
                        .column_rows = std::vector<int>(feature_count, VectorContent::kNoRow),
                        .prefix = to_qt(data.prefix)};
  for (int unit = 0; unit < std::ssize(data.unit_rows); ++unit) content.column_rows[data.unit_rows[unit]] = unit;
  abstract_ = to_qt(result.abstract);
  write_styled_vector(content, result.style, abstract_, destination, execution);
}

void OutputWriter::write_table(const Table& table, const QgsCoordinateReferenceSystem& crs, Destination& destination,
                               const Execution& execution) {
  std::vector<StoredFeature> features(table.columns.front().values.size());
  VectorContent content{
      .features = features, .columns = table.columns, .column_rows = make_index_range(std::ssize(features))};
  if (table.shapes) {
    content.geometry_type = get_wkb_type(table.shapes->kind);
    content.crs = crs;
    for (Index i = 0; i < std::ssize(features); ++i) features[i].set_geometry(*make_geometry(*table.shapes, i));
  }
  write_styled_vector(content, table.style, /*abstract=*/{}, destination, execution);
}

void OutputWriter::write_styled_vector(const VectorContent& content, const Style& result_style, const QString& abstract,
                                       Destination& destination, const Execution& execution) {
  const VectorWriteResult written = write_vector(content, destination, context_, execution);
  warnings_.append_range(written.warnings);

  // A layer that is appended to keeps its own style.
  if (content.geometry_type == Qgis::WkbType::NoGeometry || destination.is_appending()) return;
  if (result_style.column.empty()) return;
  const int styled_index = find_styled_column(content.columns, result_style.column);
  const Column& styled_column = content.columns[styled_index];
  LayerStyle style{.legend = result_style.legend,
                   .field_name = written.column_names[styled_index],
                   .levels = styled_column.levels,
                   .heading = to_qt(result_style.heading),
                   .has_nulls = std::ranges::contains(content.column_rows, VectorContent::kNoRow) ||
                                !styled_column.values.allFinite()};
  if (const auto& split = result_style.split) {
    style.split_field_name = written.column_names[find_styled_column(content.columns, split->probability_column)];
    style.split_threshold = split->threshold;
  }
  styles_[destination.get_name()] = style;
  // A CSV file is written without geometry.
  if (!destination.is_staged() || destination.get_driver() == "CSV") return;
  const std::unique_ptr<QgsVectorLayer> prototype(
      QgsMemoryProviderUtils::createMemoryLayer({}, {}, content.geometry_type, {}, /*loadDefaultStyle=*/false));
  destination.set_annotations({.qml = style.export_qml(*prototype), .abstract = abstract});
}

void OutputWriter::write_output(const OutputData& data, Destination& destination, const Execution& execution) {
  const AlgorithmResult& result = data.result;
  const std::string name = destination.get_name();
  if (name == "OUTPUT" && result.raster) {
    write_result_raster(data, destination, execution);
  } else if (name == "OUTPUT") {
    write_result_layer(data, destination, execution);
  } else if (result.tables.contains(name)) {
    write_table(result.tables.at(name), get_input_crs(data.input.get_source(), input_sources_), destination,
                execution.without_progress());
  } else {
    destination.write_file(destination.prepare_file_path(), QByteArray::fromStdString(result.files.at(name)));
  }
}

std::vector<std::string> OutputWriter::write_outputs(const OutputData& data, const Execution& execution) {
  conclusion_ = to_qt(data.result.summary.front());
  for (Destination& destination : destinations_) {
    if (!destination.is_irreversible()) write_output(data, destination, execution);
  }
  // This is the last cancellation check. A default Execution cannot be cancelled.
  execution.report_progress(1);
  for (Destination& destination : destinations_) {
    if (!destination.is_irreversible()) continue;
    try {
      write_output(data, destination, Execution());
    } catch (const InputError& error) {
      if (destination.is_appending()) throw;
      throw InputError(tr("%1 It may have been partially written: check it before use.", error.what()));
    }
  }
  warnings_.append_range(commit_outputs(destinations_, input_sources_));
  return std::exchange(warnings_, {});
}

QVariantMap OutputWriter::commit() {
  QVariantMap identifiers;
  for (Destination& destination : destinations_) {
    identifiers[to_qt(destination.get_name())] = destination.get_identifier();
    QgsProcessingContext::LayerDetails* layer_details = destination.schedule_layer_loading(context_);
    const auto style = styles_.find(destination.get_name());
    if (layer_details == nullptr || style == styles_.end()) continue;
    layer_details->setPostProcessor(style->first == "OUTPUT"
                                        ? style->second.create_post_processor(abstract_, conclusion_)
                                        : style->second.create_post_processor({}, {}));
  }
  return identifiers;
}

}  // namespace indicarta
