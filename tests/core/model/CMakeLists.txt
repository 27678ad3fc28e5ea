add_core_test(model
  SOURCES
    fixtures.cpp
    model_reader_test.cpp
    round_trip_test.cpp
)
