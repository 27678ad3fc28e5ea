add_core_test(clustering
  SOURCES
    hierarchy_test.cpp
    kmeans_test.cpp
    merge_tree_test.cpp
    reference_test.cpp
    validity_test.cpp
)
