#include "core/stats/cross_products.h"

#include <gtest/gtest.h>

#include "core/stats/moments.h"
#include "tests/support/samples.h"

namespace indicarta::testing {
namespace {

Matrix multiply_in_blocks(const RowMatrix& x, const Execution& execution) {
  const auto load_rows = [&](Index first_row, Eigen::Ref<RowMatrix> block) {
    block = x.middleRows(first_row, block.rows());
  };
  return compute_cross_products(x.rows(), x.cols(), load_rows, execution);
}

TEST(CrossProducts, MatchesMatrixProductForAnyThreadCount) {
  for (const Index row_count : {0, 1, 257, 20'000}) {
    const RowMatrix x = make_normal_matrix(row_count, 3, 1);
    const Matrix products = multiply_in_blocks(x, Execution(1));
    EXPECT_LT(max_abs_difference(products, x.transpose().lazyProduct(x)), 1e-9) << row_count;
    EXPECT_EQ(products, multiply_in_blocks(x, Execution(3))) << row_count;
  }
}

TEST(Moments, StoresWeightSumsAndProductsAtTheirIndices) {
  const std::array values = {2.0, 3.0};
  std::array<double, get_moment_count(2)> moments{};
  accumulate_moments(values.data(), 2, 10.0, moments.data());
  EXPECT_EQ(moments, (std::array{10.0, 20.0, 30.0, 40.0, 60.0, 90.0}));
  EXPECT_EQ(moments[get_sum_index(1)], 30);
  EXPECT_EQ(moments[get_product_index(2, 1, 0)], 60);
}

}  // namespace
}  // namespace indicarta::testing
