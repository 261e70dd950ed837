protobuf_generate_cpp(proto_sources proto_headers program_desc.proto)

# The op table goes into the binary as text.
file(GLOB families CONFIGURE_DEPENDS ops/*.txt)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${families})
foreach(family IN LISTS families)
  file(READ ${family} rows)
  string(APPEND op_table "${rows}")
endforeach()
file(CONFIGURE OUTPUT op_table_text.cc CONTENT [[
namespace pirogue {
extern const char* const kOpTableText;
const char* const kOpTableText = R"table(@op_table@)table";
}
]] @ONLY)

add_library(pirogue_schemas STATIC ${proto_sources} ${CMAKE_CURRENT_BINARY_DIR}/op_table_text.cc)
target_include_directories(pirogue_schemas SYSTEM PUBLIC ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(pirogue_schemas PUBLIC protobuf::libprotobuf-lite)
