#include <map>

#include <gmock/gmock.h>

#include "core/base/errors.h"
#include "core/base/memory.h"
#include "core/base/partition.h"
#include "core/base/random.h"
#include "core/base/text.h"

namespace indicarta {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Optional;
using ::testing::Property;
using ::testing::Throws;
using ::testing::ThrowsMessage;

enum class TestErrorCode { kOutOfMemory };
enum class OtherErrorCode { kOther };

TEST(Text, TrDoesNotExpandPlaceholdersInArguments) {
  EXPECT_EQ(tr("%2 of %1, 5% or %", "a%2", 3), "3 of a%2, 5% or %");
}

TEST(Text, SelectsPluralFormByArgument) {
  EXPECT_EQ(tr("%1 {1|row|rows} of %2 {2|has|have}", 1, 11), "1 row of 11 have");
  EXPECT_EQ(tr("%1 {1|row|rows}", 0), "0 rows");
  EXPECT_EQ(tr("%1 {2|a|b} {1|a} {", "{1|a|b}"), "{1|a|b} {2|a|b} {1|a} {");
}

TEST(Text, JoinTruncatedCountsOmittedItems) {
  const std::vector<std::string> items = {"a", "b", "c"};
  EXPECT_EQ(join_truncated(items, 2), "a, b and 1 more");
  EXPECT_EQ(join_truncated(items, 3), "a, b, c");
}

TEST(Text, FormatSignificantKeepsIntegerDigits) {
  EXPECT_EQ(format_significant(0.123456), "0.1235");
  EXPECT_EQ(format_significant(123456.7), "123457");
}

TEST(Text, FormatFixedOmitsSignOfZero) { EXPECT_EQ(format_fixed(-0.001, 2), "0.00"); }

TEST(Text, FormatPercentMultipliesByHundred) { EXPECT_EQ(format_percent(-0.125), "-12.5%"); }

TEST(Partition, RelabelsInDescendingOrderOfSize) {
  const Partition relabeled = relabel_by_size({.labels = {4, 1, 3, 3, Partition::kNone}, .group_count = 5});
  EXPECT_EQ(relabeled, (Partition{.labels = {1, 2, 0, 0, Partition::kNone}, .group_count = 3}));
}

TEST(Random, ShufflesUniformly) {
  std::map<std::vector<int>, int> permutation_counts;
  for (int stream = 0; stream < 24000; ++stream) {
    std::vector<int> items = make_index_range(4);
    Random(1, stream).shuffle(items);
    ++permutation_counts[items];
  }
  EXPECT_EQ(permutation_counts.size(), 24);
  for (const auto& [permutation, count] : permutation_counts) EXPECT_NEAR(count, 1000, 130);
}

TEST(Random, NormalVariatesHaveStandardMoments) {
  Random random(2);
  Vector variates(100000);
  for (double& variate : variates) variate = random.next_normal();
  EXPECT_NEAR(variates.mean(), 0, 0.015);
  EXPECT_NEAR(variates.array().square().mean(), 1, 0.02);
  EXPECT_NEAR(variates.array().square().square().mean(), 3, 0.15);
}

TEST(InputError, ReturnsCodeOnlyForItsOwnType) {
  const InputError error(TestErrorCode::kOutOfMemory, "The message.");
  EXPECT_EQ(error.get_code<TestErrorCode>(), TestErrorCode::kOutOfMemory);
  EXPECT_EQ(error.get_code<OtherErrorCode>(), std::nullopt);
}

TEST(RequireMemory, AcceptsAvailableAmount) { EXPECT_NO_THROW(require_memory(1e6, "The task", "The remedy.")); }

TEST(RequireMemory, ThrowsWithTaskAndRemedyOnShortage) {
  EXPECT_THAT([] { require_memory(1e16, "The task", "The remedy."); },
              ThrowsMessage<InputError>(AllOf(HasSubstr("The task"), HasSubstr("The remedy."))));
}

TEST(RequireMemory, ThrowsWithErrorCodeOnShortage) {
  EXPECT_THAT(
      [] { require_memory(1e16, "The task", TestErrorCode::kOutOfMemory); },
      Throws<InputError>(Property(&InputError::get_code<TestErrorCode>, Optional(TestErrorCode::kOutOfMemory))));
}

}  // namespace
}  // namespace indicarta
