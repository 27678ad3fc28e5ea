# The tests of core/comparison use these fixtures too.
add_test_objects(test_sapca_fixtures fixtures.cpp)
target_link_libraries(test_sapca_fixtures PUBLIC core_neighbors)

add_core_test(sapca
  SOURCES
    annealing_test.cpp
    graph_cut_test.cpp
    group_count_selection_test.cpp
    heldout_fit_test.cpp
    labeling_test.cpp
    replication_test.cpp
    sapca_test.cpp
    stationarity_test.cpp
    validation_test.cpp
  LIBRARIES test_sapca_fixtures
)
