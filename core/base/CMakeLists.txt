add_core_library(core_base)
target_sources(core_base
  PRIVATE
    execution.cpp
    memory.cpp
    partition.cpp
    text.cpp
  PUBLIC FILE_SET HEADERS BASE_DIRS ${PROJECT_SOURCE_DIR} FILES
    disjoint_sets.h
    enum_names.h
    errors.h
    execution.h
    matrix.h
    memory.h
    partition.h
    random.h
    rounding.h
    text.h
)
target_link_libraries(core_base PRIVATE Threads::Threads)
