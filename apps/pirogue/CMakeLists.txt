pirogue_sources(sources)
add_executable(pirogue ${sources})
target_compile_definitions(pirogue PRIVATE PIROGUE_VERSION="${PROJECT_VERSION}")
target_link_libraries(pirogue PRIVATE pirogue_exec CLI11::CLI11)
