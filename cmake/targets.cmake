# What every target of ours is compiled with. Integers wrap, as they do in Paddle's kernels, and multiplications are
# fused with additions only where the code says so.
add_library(pirogue_options INTERFACE)
target_include_directories(pirogue_options INTERFACE ${PROJECT_SOURCE_DIR})
target_compile_options(pirogue_options INTERFACE -Wall -Wextra -Wno-missing-field-initializers -fwrapv -ffp-contract=off)
# GCC sees both of these in absl::InlinedVector, where there is neither.
target_compile_options(pirogue_options INTERFACE $<$<CXX_COMPILER_ID:GNU>:-Wno-array-bounds -Wno-maybe-uninitialized>)
target_link_options(pirogue_options INTERFACE LINKER:--as-needed)

# Sets `variable` to every source file in and below the current folder.
macro(pirogue_sources variable)
  file(GLOB_RECURSE ${variable} CONFIGURE_DEPENDS *.cc)
endmacro()

# Parses once for a target the library headers that nearly all our files use, and any further ones.
function(pirogue_precompile target)
  target_precompile_headers(${target} PRIVATE <algorithm> <cmath> <deque> <filesystem> <functional> <map> <memory>
    <numeric> <ranges> <variant> <absl/container/flat_hash_map.h> <absl/container/inlined_vector.h>
    <absl/functional/function_ref.h> <fmt/ranges.h> ${ARGN})
endfunction()

# For code that builds graphs rather than runs them. It compiles in two thirds of the time.
function(pirogue_optimize_lightly)
  foreach(folder IN LISTS ARGN)
    file(GLOB_RECURSE sources ${folder}/*.cc)
    set_source_files_properties(${sources} PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O1>)
  endforeach()
endfunction()
