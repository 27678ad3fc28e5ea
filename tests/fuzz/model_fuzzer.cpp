#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <span>
#include <string_view>

#include "core/base/errors.h"
#include "core/composite_index/composite_index.h"
#include "core/model/saved_model.h"
#include "core/regime_index/regime_index.h"

namespace indicarta {
namespace {

/// Returns the scaled `values`. Aborts unless the normal scores of each ascending column are finite and ascending.
RowMatrix scale_values(const PcaModel& model, const RowMatrix& values) {
  if (model.normal_scores.empty()) return model.scaling.scale_values(values);
  const RowMatrix scores = apply_normal_scores(values, model.normal_scores);
  for (const auto& column : scores.colwise()) {
    if (!column.allFinite() || !std::is_sorted(column.begin(), column.end())) std::abort();
  }
  return model.scaling.scale_values(scores);
}

/// Scores `values` in each of `groups`. Aborts unless every unit gets a valid class of the regime index.
void score_in_groups(const PcaModel& model, std::span<const PcaResult> groups, std::span<const double> class_breaks,
                     const RowMatrix& values) {
  const RowMatrix z = scale_values(model, values);
  const Partition partition{.labels = std::vector<int>(z.rows(), 0), .group_count = 1};
  for (const PcaResult& group : groups) {
    std::ignore = project_units(z, group, model.component_count);
    const RegimeIndex index = compute_regime_index(z, partition, {&group, 1}, model.global, model.component_count);
    const IndexRanking ranking = rank_index(index.values, class_breaks);
    const auto class_count = static_cast<double>(ranking.class_breaks.size() + 1);
    if (!(ranking.classes.array() >= 1 && ranking.classes.array() <= class_count).all()) std::abort();
  }
}

/// Also scores a copy of `values` whose first row is missing, if the model imputes. All rows are in its first group.
void score_values(const SavedIndexModel& model, const RowMatrix& values) {
  const CompositeIndexModel& index = model.index;
  const auto check_classes = [&](const RowMatrix& rows, const IndexUnits& units) {
    const IndexScores scores = apply_composite_index(rows, units, index);
    for (const int unit_class : scores.classes) {
      if (unit_class < 1 || unit_class > index.get_class_count()) std::abort();
    }
  };
  check_classes(values, {});
  if (index.imputation == IndexImputation::kSkip || index.imputation_groups.empty()) return;
  IndexUnits units;
  units.graph = build_symmetric_graph(values.rows(), {});
  units.imputation_groups = {.labels = std::vector<int>(values.rows(), 0), .group_count = 1};
  units.imputation_labels = {index.imputation_groups.front()};
  RowMatrix incomplete_values = values;
  incomplete_values.row(0).setConstant(kMissing);
  check_classes(incomplete_values, units);
}
void score_values(const PcaModel& model, const RowMatrix& values) {
  std::ignore = project_units(scale_values(model, values), model.global, model.component_count);
}
void score_values(const GroupPcaModel& model, const RowMatrix& values) {
  score_in_groups(model.pca, model.groups, model.class_breaks, values);
}
void score_values(const SapcaModel& model, const RowMatrix& values) {
  score_in_groups(model.pca, model.regimes, model.class_breaks, values);
}

/// Aborts unless the text of `model` is unchanged by reading and writing it again.
void check_round_trip(const SavedModel& model) {
  const std::string text = write_model(model);
  if (write_model(read_model(text)) != text) std::abort();
}

/// Scoring ordinary and extreme values must succeed or throw InputError.
void check_scoring(const SavedModel& model) {
  const RowMatrix values = Vector{{-1e90, -3, 0, 0.5, 40, 7000, 1e90}}.replicate(1, std::ssize(model.fields));
  try {
    std::visit([&](const auto& fit) { score_values(fit, values); }, model.fit);
  } catch (const InputError&) {
    return;
  }
}

}  // namespace
}  // namespace indicarta

/// For any input, read_model() must return a usable model or throw InputError.
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  indicarta::SavedModel model;
  try {
    model = indicarta::read_model({reinterpret_cast<const char*>(data), size});
  } catch (const indicarta::InputError&) {
    return 0;
  }
  indicarta::check_round_trip(model);
  indicarta::check_scoring(model);
  return 0;
}
