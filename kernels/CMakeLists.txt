pirogue_sources(sources)

set(common_sources ${sources})
list(FILTER common_sources INCLUDE REGEX "/kernels/common/")
add_library(pirogue_common STATIC ${common_sources})
target_include_directories(pirogue_common SYSTEM PRIVATE ${FP16_INCLUDE_DIR})
target_link_libraries(pirogue_common PUBLIC pirogue_options absl::inlined_vector PRIVATE Eigen3::Eigen)

list(FILTER sources INCLUDE REGEX "/kernels/cpu/")
add_library(pirogue_cpu STATIC ${sources})
target_include_directories(pirogue_cpu SYSTEM PRIVATE ${HIGHWAY_INCLUDE_DIR})
# The instruction sets that cpu/simd/isa.h chooses among.
target_compile_definitions(pirogue_cpu PRIVATE HWY_DISABLE_PCLMUL_AES
  "HWY_DISABLED_TARGETS=~(HWY_AVX3|HWY_AVX2|HWY_SSE4|HWY_NEON|HWY_EMU128|HWY_SCALAR)")
target_link_libraries(pirogue_cpu PUBLIC pirogue_common absl::function_ref Threads::Threads)
