find_package(GTest REQUIRED)
include(GoogleTest)

pirogue_sources(sources)
add_executable(pirogue_tests ${sources})
target_link_libraries(pirogue_tests PRIVATE pirogue_exec GTest::gmock_main)
target_compile_definitions(pirogue_tests PRIVATE
  PIROGUE_BINARY="$<TARGET_FILE:pirogue>" PIROGUE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
# The tests' own code need not be fast, and compiles in half the time like this.
target_compile_options(pirogue_tests PRIVATE -O0)
pirogue_precompile(pirogue_tests <gmock/gmock.h>)
add_dependencies(pirogue_tests pirogue)
gtest_discover_tests(pirogue_tests DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES)
