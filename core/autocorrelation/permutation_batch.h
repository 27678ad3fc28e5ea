#pragma once

#include <vector>

#include "core/base/random.h"

namespace indicarta {

/// Several samples without replacement from one population. The samples are adjacent in memory at each position, so
/// that loops over them vectorize. Each thread needs its own batch, whose buffers it reuses.
class PermutationBatch {
 public:
  /// Replaces the batch by `sample_count` samples, each of `sample_size` values of `population`.
  void draw_samples(const Vector& population, Index sample_count, Index sample_size, Random& random) {
    is_sampled_.resize(population.size());
    indices_.resize(sample_count, sample_size);
    prefix_sums_.resize(sample_count, sample_size + 1);
    for (Index sample = 0; sample < sample_count; ++sample) {
      for (int& index : indices_.row(sample)) {
        do {
          index = static_cast<int>(random.next_index(population.size()));
        } while (is_sampled_[index]);
        is_sampled_[index] = true;
      }
      for (const int index : indices_.row(sample)) is_sampled_[index] = false;
    }
    // Gathering the values in a separate loop lets the cache misses overlap.
    prefix_sums_.col(0).setZero();
    for (Index position = 0; position < sample_size; ++position) {
      prefix_sums_.col(position + 1) = prefix_sums_.col(position) + population(indices_.col(position)).array();
    }
  }

  /// Element (s, k) is the index in the population of the value at position k of sample s.
  [[nodiscard]] const Eigen::ArrayXXi& get_indices() const { return indices_; }
  /// Element (s, k) is the sum of the first k values of sample s.
  [[nodiscard]] const Eigen::ArrayXXd& get_prefix_sums() const { return prefix_sums_; }

 private:
  std::vector<bool> is_sampled_;
  Eigen::ArrayXXi indices_;
  Eigen::ArrayXXd prefix_sums_;
};

}  // namespace indicarta
