#include "algorithms/common/neighbor_parameters.h"

#include <algorithm>

#include "core/base/text.h"
#include "core/neighbors/neighbor_error_code.h"

namespace indicarta {
namespace {

std::string get_neighbor_advice(NeighborErrorCode code) {
  switch (code) {
    case NeighborErrorCode::kInvalidTolerance:
      return tr("Correct TOLERANCE, or leave it unset.");
    case NeighborErrorCode::kTooManyPairs:
      return tr("Otherwise lower TOLERANCE, or set NEIGHBORS to nearest.");
    case NeighborErrorCode::kTooFewUnits:
    case NeighborErrorCode::kKnnGraphTooLarge:
      return tr("Lower NEAREST.");
    case NeighborErrorCode::kTooManyDistancePairs:
      return tr("Set a smaller DISTANCE, with CONNECT_ISLANDS=true for remote features, or set NEIGHBORS to nearest.");
    case NeighborErrorCode::kNoLinks:
      return tr("Raise TOLERANCE or DISTANCE, set NEIGHBORS to nearest, or check WEIGHTS_FILE, whichever applies.");
  }
  return {};
}

std::optional<FieldParameter> declare_unique_id_if_absent(Algorithm& owner) {
  const auto is_unique_id = [](const Parameter& parameter) { return parameter.description.name == "UNIQUE_ID"; };
  if (std::ranges::any_of(owner.get_parameters(), is_unique_id)) return std::nullopt;
  return FieldParameter(owner,
                        {.name = "UNIQUE_ID",
                         .title = tr("Field with the ids of the weights file"),
                         .help = tr("The field whose values WEIGHTS_FILE uses as ids. If not set, the field that the "
                                    "file's header names is used, or else the row numbers."),
                         .advanced = true},
                        Requirement::kOptional);
}

}  // namespace

NeighborParameters::NeighborParameters(Algorithm& owner, bool advanced)
    : rule_(owner,
            {"NEIGHBORS", tr("Neighbors"),
             tr("queen: polygons that share a point. rook: polygons that share a line. nearest: the features with the "
                "nearest centroids. distance: the features whose centroids are within DISTANCE. For points, queen and "
                "rook mean nearest."),
             advanced},
            get_geometric_rule_names(),
            {{"queen", tr("Queen (a shared point)")},
             {"rook", tr("Rook (a shared line)")},
             {"nearest", tr("Nearest centroids")},
             {"distance", tr("Centroids within a distance")}}),
      neighbor_count_(owner,
                      {"NEAREST", tr("Number of nearest neighbors"),
                       tr("The number of neighbors of each feature, for NEIGHBORS=nearest and for points."), advanced},
                      NeighborOptions().neighbor_count, {.min = 1, .max = 1000}),
      distance_(owner,
                {"DISTANCE", tr("Neighbor distance"),
                 tr("The greatest distance between the centroids of neighbors, for NEIGHBORS=distance. It is in the "
                    "unit of a projected CRS, and in meters for longitude and latitude. If the CRS distorts distances, "
                    "they are measured on the ground. If not set, it is the smallest that leaves no island."),
                 /*advanced=*/true},
                {.min = 0, .max = 1e9}, Quantity::kGroundDistance),
      tolerance_(owner,
                 {"TOLERANCE", tr("Gap tolerance"),
                  tr("The widest gap between polygons that still counts as contact. It is in the map units of a "
                     "projected CRS, even one that distorts distances, and in meters for longitude and latitude. It "
                     "applies only to boundary that no other polygon shares. If not set, it is derived from the "
                     "layer's slivers: gaps that are far narrower than streets or rivers."),
                  /*advanced=*/true},
                 {.min = 0, .max = 1e9}, Quantity::kGroundDistance),
      connect_islands_(owner,
                       {"CONNECT_ISLANDS", tr("Connect islands"),
                        tr("Links each island or other disconnected part to the nearest feature outside it, until all "
                           "features are connected. The log names the added links."),
                        /*advanced=*/true},
                       false),
      weights_file_(owner, tr("A GAL or GWT file from GeoDa, spdep or libpysal, whose links replace NEIGHBORS. Its "
                              "weights are ignored. Its ids are matched with UNIQUE_ID, or else with the field that "
                              "its header names, or else with the row numbers.")),
      unique_id_(declare_unique_id_if_absent(owner)),
      advice_(owner, get_neighbor_advice) {}

NeighborOptions NeighborParameters::read_options(const RunContext& context) const {
  const NeighborRule rule = weights_file_.is_set(context) ? NeighborRule::kFile : rule_.get_value(context);
  return {.rule = rule,
          .neighbor_count = neighbor_count_.get_value(context),
          .tolerance = tolerance_.get_value(context),
          .distance = rule == NeighborRule::kDistance ? distance_.get_value(context) : std::nullopt,
          .connect_islands = connect_islands_.get_value(context)};
}

NeighborOptions NeighborParameters::read_model_options(const RunContext& context, const Dataset& dataset,
                                                       const PeriodUnits& period_units) const {
  return resolve_distance(context, dataset, read_options(context), period_units);
}

void NeighborParameters::warn_if_set(RunContext& context, const std::string& reason) const {
  const std::initializer_list<const DeclaredParameter*> parameters = {&rule_,      &neighbor_count_,  &distance_,
                                                                      &tolerance_, &connect_islands_, &weights_file_};
  for (const DeclaredParameter* parameter : parameters) parameter->warn_if_set(context, reason);
  if (unique_id_) unique_id_->warn_if_set(context, reason);
}

void NeighborParameters::warn_of_ineffective_values(RunContext& context, bool has_polygons) const {
  const NeighborOptions options = read_options(context);
  if (options.rule == NeighborRule::kFile) {
    const std::initializer_list<const DeclaredParameter*> parameters = {&rule_, &neighbor_count_, &distance_,
                                                                        &tolerance_};
    for (const DeclaredParameter* parameter : parameters) {
      parameter->warn_if_set(context, tr("WEIGHTS_FILE gives the neighbors"));
    }
    return;
  }
  const bool is_contiguity = options.get_contiguity_rule().has_value();
  if (is_contiguity && !has_polygons) rule_.warn_if_set(context, tr("points have no contiguity, and use nearest"));
  if (is_contiguity ? has_polygons : options.rule != NeighborRule::kNearest) {
    neighbor_count_.warn_if_set(context, tr("it applies only to NEIGHBORS=nearest, which is the default for points"));
  }
  if (options.rule != NeighborRule::kDistance) {
    distance_.warn_if_set(context, tr("it applies only to NEIGHBORS=distance"));
  }
  if (!is_contiguity || !has_polygons) {
    tolerance_.warn_if_set(context, tr("it applies only to polygons with NEIGHBORS=queen or rook"));
  }
  if (unique_id_) unique_id_->warn_if_set(context, tr("it applies only to WEIGHTS_FILE"));
}

Graph NeighborParameters::build_graph(RunContext& context, const Dataset& dataset,
                                      const PeriodUnits& period_units) const {
  warn_of_ineffective_values(context, dataset.shapes.kind == ShapeKind::kPolygons);
  const GraphRequest request{.options = read_options(context), .period_units = period_units};
  return build_neighbor_graph(context, dataset, request);
}

}  // namespace indicarta
