#include "algorithms/composite_index/method_wording.h"

#include "core/base/text.h"

namespace indicarta {

std::string get_scaling_phrase(IndexScaling scaling) {
  switch (scaling) {
    case IndexScaling::kZScore:
      return tr("z-scores");
    case IndexScaling::kMinMax:
      return tr("min-max scores");
    case IndexScaling::kPercentile:
      return tr("percentiles");
    case IndexScaling::kNone:
      return tr("unscaled values");
    case IndexScaling::kGoalposts:
      return tr("scores between goalposts");
    case IndexScaling::kPercentRank:
      return tr("percent ranks");
    case IndexScaling::kExponentialRank:
      return tr("exponential ranks");
    case IndexScaling::kAmpi:
      return tr("AMPI scores");
  }
  return {};
}

std::string define_scaling(IndexScaling scaling, bool has_geometric_parent) {
  switch (scaling) {
    case IndexScaling::kZScore:
      return tr("A z-score is the distance from the mean, in standard deviations.");
    case IndexScaling::kMinMax:
      return tr("Min-max scaling is linear, and makes the range %1 to 100.", has_geometric_parent ? 1 : 0);
    case IndexScaling::kPercentile:
      return tr("A percentile is the percentage of units below, with equal values counting half.");
    case IndexScaling::kNone:
      return tr("An unscaled value counts as it is.");
    case IndexScaling::kGoalposts:
      return tr("The scale between goalposts is linear, from 0 at one goalpost to 1 at the other.");
    case IndexScaling::kPercentRank:
      return tr("A percent rank is the share of the other units that are below.");
    case IndexScaling::kExponentialRank:
      return tr("An exponential rank runs from 0 to 100, and gives the highest tenth of the units 50 or more.");
    case IndexScaling::kAmpi:
      return tr(
          "An AMPI score is 100 at the mean or the reference, with 60 points between the minimum and the maximum.");
  }
  return {};
}

std::string get_aggregation_phrase(IndexAggregation aggregation) {
  switch (aggregation) {
    case IndexAggregation::kMean:
      return tr("mean");
    case IndexAggregation::kGeometric:
      return tr("geometric mean");
    case IndexAggregation::kAmpi:
      return tr("adjusted Mazziotta-Pareto index");
    case IndexAggregation::kSum:
      return tr("sum");
  }
  return {};
}

std::string define_aggregation(IndexAggregation aggregation, bool high_is_bad) {
  switch (aggregation) {
    case IndexAggregation::kMean:
      return tr("In the weighted mean, a high score fully compensates for a low one.");
    case IndexAggregation::kGeometric:
      return tr("In the weighted geometric mean, a high score only partly compensates for a low one.");
    case IndexAggregation::kAmpi:
      return tr("The adjusted Mazziotta-Pareto index is the weighted mean M with a penalty S²/M, where S is the "
                "standard deviation of the unit's own scores.") +
             " " +
             (high_is_bad ? tr("A high index is bad, so unbalanced scores raise it.")
                          : tr("A high index is good, so unbalanced scores lower it."));
    case IndexAggregation::kSum:
      return tr("In the sum, each score counts with its weight as given.");
  }
  return {};
}

std::string get_weighting_phrase(IndexWeighting weighting) {
  switch (weighting) {
    case IndexWeighting::kEqual:
      return tr("equal weights");
    case IndexWeighting::kPca:
      return tr("PCA weights");
    case IndexWeighting::kCustom:
      return tr("custom weights");
  }
  return {};
}

std::string define_weighting(IndexWeighting weighting) {
  switch (weighting) {
    case IndexWeighting::kEqual:
      return tr("The parts of an aggregate have equal weights.");
    case IndexWeighting::kPca:
      return tr(
          "The weights are the squared loadings of the first principal component, so an indicator's weight grows with "
          "its correlation with the others.");
    case IndexWeighting::kCustom:
      return tr("The weights are given.");
  }
  return {};
}

}  // namespace indicarta
