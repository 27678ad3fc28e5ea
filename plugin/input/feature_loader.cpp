#include "plugin/input/feature_loader.h"

#include <algorithm>
#include <ranges>

#include "core/base/errors.h"
#include "core/base/memory.h"
#include "plugin/common/gdal_error_handler.h"
#include "plugin/common/qt_strings.h"
#include "plugin/input/provider_error_listener.h"

namespace indicarta {
namespace {

constexpr Index kRowsPerProgressReport = 64;

bool is_computed(const QgsFields& fields, int index) {
  const Qgis::FieldOrigin origin = fields.fieldOrigin(index);
  return origin == Qgis::FieldOrigin::Join || origin == Qgis::FieldOrigin::Expression;
}

StoredFeature make_stored_feature(const QgsFeature& feature, int field_count) {
  StoredFeature stored{.id = feature.id(), .attributes = feature.attributes()};
  if (stored.attributes.size() != field_count) stored.attributes.resize(field_count);
  if (feature.hasGeometry()) stored.set_geometry(*feature.geometry().constGet());
  return stored;
}

/// Returns whether GDAL reports an error while `source` reads only its stored fields. A join or a virtual field may try
/// a filter that GDAL rejects, and then succeed without it.
bool has_stored_data_error(const QgsProcessingFeatureSource& source, const Execution& execution) {
  const QgsFields fields = source.fields();
  QgsAttributeList stored_indices;
  for (int index = 0; index < fields.count(); ++index) {
    if (!is_computed(fields, index)) stored_indices << index;
  }
  QgsFeatureIterator iterator = source.getFeatures(QgsFeatureRequest().setSubsetOfAttributes(stored_indices),
                                                   Qgis::ProcessingFeatureSourceFlag::SkipGeometryValidityChecks);
  const ScopedGdalErrorHandler gdal_errors;
  for (QgsFeature feature; iterator.nextFeature(feature);) execution.throw_if_cancelled();
  return gdal_errors.has_error();
}

}  // namespace

void MemoryGuard::require_memory_for_rows(long long remaining_row_count) {
  if (unchecked_bytes_ < kBytesPerCheck) return;
  // The dataset copies the geometry, and the neighbor search needs the same amount again.
  require_memory(2 * geometry_bytes_ + row_bytes_ * static_cast<double>(remaining_row_count) + kBytesPerCheck,
                 tr("Reading INPUT"),
                 tr("Filter the layer, drop fields that are not needed, or simplify its geometry."));
  unchecked_bytes_ = 0;
}

void validate_row_count(long long row_count) {
  if (row_count <= kMaxRows) return;
  throw InputError(
      tr("INPUT has more than %1 rows, which is the limit. Filter it, or aggregate it to larger units.", kMaxRows));
}

void throw_incomplete_read(const std::string& cause) {
  throw InputError(tr("INPUT could not be read in full, and may be corrupt: %1", cause));
}

bool has_computed_fields(const QgsFields& fields) {
  return std::ranges::any_of(std::views::iota(0, fields.count()),
                             [&](int index) { return is_computed(fields, index); });
}

void warn_of_undecodable_text(RunContext& context, const LoadedTable& table) {
  std::vector<int> text_field_indices;
  for (int index = 0; index < table.fields.count(); ++index) {
    if (table.fields.at(index).type() == QMetaType::QString) text_field_indices.push_back(index);
  }
  for (Index row = 0; row < std::ssize(table.features); ++row) {
    for (const int index : text_field_indices) {
      // Qt decodes invalid bytes as U+FFFD. They are common in CSV files that a spreadsheet has saved.
      const QString text = table.features[row].attributes.at(index).toString();
      if (!text.contains(QChar::ReplacementCharacter)) continue;
      context.log_warning(
          tr("The field \"%1\" of %2 contains bytes that are invalid in the layer's encoding: \"%3\". The text is "
             "corrupted in the output. Save the file as UTF-8, or set the layer's encoding in its properties.",
             from_qt(table.fields.at(index).name()), table.describe_row(row), make_excerpt(text)));
      return;
    }
  }
}

void apply_geometry_check(RunContext& context, LoadedTable& table, Qgis::InvalidGeometryCheck check,
                          const Execution& execution) {
  if (check == Qgis::InvalidGeometryCheck::NoCheck) return;
  std::vector<bool> is_removed(table.features.size());
  std::vector<std::string> skipped_rows;
  for (Index row = 0; row < std::ssize(table.features); ++row) {
    execution.throw_if_cancelled();
    const StoredFeature& feature = table.features[row];
    if (feature.wkb.isEmpty() || feature.parse_geometry().isGeosValid()) continue;
    if (check == Qgis::InvalidGeometryCheck::AbortOnInvalid) {
      throw InputError(
          tr("The geometry of %1 is invalid, and INPUT is set to stop at invalid features. Repair it with "
             "\"Fix geometries\", or change the invalid feature filtering in INPUT's advanced options.",
             table.describe_row(row)));
    }
    is_removed[row] = true;
    skipped_rows.push_back(table.describe_row(row));
  }
  if (skipped_rows.empty()) return;
  table.remove_rows(is_removed);
  context.log_warning(
      tr("%1 {1|feature with invalid geometry was|features with invalid geometry were} skipped and left out of the "
         "output, as INPUT's options request: %2.",
         skipped_rows.size(), join_truncated(skipped_rows)));
}

std::vector<StoredFeature> load_features(RunContext& context, const QgsProcessingFeatureSource& source,
                                         const Execution& execution) {
  // The count may be an estimate, and it is negative if it is unknown.
  const long long expected_count = source.featureCount();
  validate_row_count(expected_count);
  std::vector<StoredFeature> features;
  features.reserve(std::max(expected_count, 0LL));
  const QgsFields fields = source.fields();
  MemoryGuard memory_guard(fields.count());

  QgsFeatureIterator iterator =
      source.getFeatures(QgsFeatureRequest(), Qgis::ProcessingFeatureSourceFlag::SkipGeometryValidityChecks);
  const ScopedGdalErrorHandler gdal_errors;
  ProviderErrorListener provider_errors;
  for (QgsFeature feature; iterator.nextFeature(feature);) {
    // A provider error implies missing rows only if no feature follows it.
    provider_errors.clear();
    const long long loaded_count = std::ssize(features);
    memory_guard.require_memory_for_rows(std::max(expected_count - loaded_count, 0LL));
    if (loaded_count % kRowsPerProgressReport == 0) {
      const long long total_count = std::max(expected_count, loaded_count + 1);
      execution.report_progress(static_cast<double>(loaded_count) / static_cast<double>(total_count));
    }
    validate_row_count(loaded_count + 1);
    features.push_back(make_stored_feature(feature, fields.count()));
    memory_guard.add_feature(features.back());
  }

  if (gdal_errors.has_error() && (!has_computed_fields(fields) || has_stored_data_error(source, execution))) {
    throw_incomplete_read(gdal_errors.get_first_error());
  }
  const QString provider_error = provider_errors.get_first_error().simplified();
  if (!provider_error.isEmpty()) throw_incomplete_read(from_qt(provider_error));
  if (!features.empty() && std::ssize(features) < expected_count) {
    context.log_warning(tr(
        "QGIS counts %1 rows in INPUT, but its source gave %2. Unless that count is an estimate or out of date, rows "
        "are missing: a web service may limit the number of rows that it returns.",
        expected_count, features.size()));
  }
  const std::string& gdal_warning = gdal_errors.get_first_warning();
  if (!gdal_warning.empty()) context.log_warning(tr("While reading INPUT: %1", gdal_warning));
  return features;
}

}  // namespace indicarta
