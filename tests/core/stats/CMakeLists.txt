add_core_test(stats
  SOURCES
    batch_eigen_test.cpp
    cross_products_test.cpp
    distributions_test.cpp
    pca_test.cpp
)
