#include "core/stats/distributions.h"

#include <cmath>

#include <boost/math/distributions/fisher_f.hpp>
#include <boost/math/distributions/normal.hpp>

namespace indicarta {
namespace {

/// By default Boost.Math computes in long double, which is slower and whose precision depends on the platform.
using DoublePrecisionPolicy = boost::math::policies::policy<boost::math::policies::promote_double<false>>;
using NormalDistribution = boost::math::normal_distribution<double, DoublePrecisionPolicy>;
using FDistribution = boost::math::fisher_f_distribution<double, DoublePrecisionPolicy>;

}  // namespace

double compute_normal_upper_tail(double z) {
  return boost::math::cdf(boost::math::complement(NormalDistribution(), z));
}

double compute_normal_quantile(double probability) { return boost::math::quantile(NormalDistribution(), probability); }

double compute_f_upper_tail(double f, double numerator_df, double denominator_df) {
  // Boost.Math rejects an infinite argument.
  if (std::isinf(f)) return 0;
  return boost::math::cdf(boost::math::complement(FDistribution(numerator_df, denominator_df), f));
}

double compute_f_quantile(double probability, double numerator_df, double denominator_df) {
  return boost::math::quantile(FDistribution(numerator_df, denominator_df), probability);
}

}  // namespace indicarta
