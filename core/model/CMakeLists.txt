add_core_library(core_model)
target_sources(core_model
  PRIVATE
    index_json.cpp
    index_validation.cpp
    json_node.cpp
    model_json.cpp
    model_reader.cpp
    model_writer.cpp
    saved_model.cpp
  PUBLIC FILE_SET HEADERS BASE_DIRS ${PROJECT_SOURCE_DIR} FILES
    index_json.h
    index_validation.h
    json_node.h
    model_json.h
    saved_model.h
    shared_keys.h
)
target_link_libraries(core_model PUBLIC core_composite_index PRIVATE nlohmann_json::nlohmann_json)
set_source_files_properties(model_writer.cpp PROPERTIES COMPILE_DEFINITIONS INDICARTA_VERSION="${PROJECT_VERSION}")
