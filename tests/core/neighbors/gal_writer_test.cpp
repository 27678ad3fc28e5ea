#include "core/neighbors/gal_writer.h"

#include <gtest/gtest.h>

#include "core/base/errors.h"

namespace indicarta {
namespace {

TEST(GalWriter, WritesOneTokenPerIdForEveryRow) {
  const Graph graph = build_symmetric_graph(4, std::vector<std::pair<int, int>>{{0, 1}, {0, 3}});
  const std::vector<std::string> ids = {"a\u00a0b\tc\n", "Yeu", "unused", "Évry", "Le Mans"};
  EXPECT_EQ(format_gal(graph, std::vector{4, 3, 1, 0}, ids, "town name"),
            "0 5 layer town_name\na_b_c_ 1\nLe_Mans\nYeu 0\n\nunused 0\n\nÉvry 1\nLe_Mans\nLe_Mans 2\na_b_c_ Évry\n");
}

TEST(GalWriter, ThrowsOnIdsWithSameToken) {
  const std::vector<std::string> ids = {"a b", "a_b"};
  EXPECT_THROW(static_cast<void>(format_gal(build_symmetric_graph(2, {}), std::vector{0, 1}, ids, "id")), InputError);
}

}  // namespace
}  // namespace indicarta
