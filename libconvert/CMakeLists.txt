pirogue_sources(sources)
add_library(pirogue_convert STATIC ${sources})
target_include_directories(pirogue_convert SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
target_link_libraries(pirogue_convert
  PUBLIC pirogue_common Threads::Threads fmt::fmt absl::flat_hash_map absl::function_ref absl::node_hash_map nlohmann_json::nlohmann_json
  PRIVATE pirogue_schemas Eigen3::Eigen ${MINIZIP_LIBRARY} ${ZLIB_LIBRARY})
pirogue_precompile(pirogue_convert)
pirogue_optimize_lightly(legacy/irregular ops/layers ops/math ops/tensors target)
