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
