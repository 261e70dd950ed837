pirogue_sources(sources)
add_library(pirogue_exec STATIC ${sources})
target_link_libraries(pirogue_exec PUBLIC pirogue_convert pirogue_cpu)
pirogue_precompile(pirogue_exec)
