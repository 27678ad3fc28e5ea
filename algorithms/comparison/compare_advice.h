#pragma once

#include "algorithms/framework/parameters.h"

namespace indicarta {

/// Declares the remedies for the errors of all the methods that `compare` fits. It has fewer parameters than their own
/// algorithms, so it cannot use their advice.
class ComparisonAdvice {
 public:
  explicit ComparisonAdvice(Algorithm& owner);

 private:
  ErrorAdvice comparison_advice_;
  ErrorAdvice sapca_advice_;
  ErrorAdvice gwpca_advice_;
  ErrorAdvice clustering_advice_;
  ErrorAdvice kmeans_advice_;
};

}  // namespace indicarta
