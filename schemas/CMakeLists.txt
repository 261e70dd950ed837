protobuf_generate_cpp(proto_sources proto_headers program_desc.proto)

# The tables go into the binary as text.
file(GLOB families CONFIGURE_DEPENDS ops/*.txt)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${families} legacy_ops.txt releases.txt)
foreach(family IN LISTS families)
  file(READ ${family} rows)
  string(APPEND ops "${rows}")
endforeach()
file(READ legacy_ops.txt legacy_ops)
file(READ releases.txt releases)
file(CONFIGURE OUTPUT table_text.cc CONTENT [[
namespace pirogue::table_text {
extern const char* const kOps = R"table(@ops@)table";
extern const char* const kLegacyOps = R"table(@legacy_ops@)table";
extern const char* const kReleases = R"table(@releases@)table";
}
]] @ONLY)

add_library(pirogue_schemas STATIC ${proto_sources} ${CMAKE_CURRENT_BINARY_DIR}/table_text.cc)
target_include_directories(pirogue_schemas SYSTEM PUBLIC ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(pirogue_schemas PUBLIC protobuf::libprotobuf-lite)
