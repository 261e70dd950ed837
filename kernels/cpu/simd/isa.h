// Chooses among the builds of a kernel that Highway makes, one per instruction set. Highway's own dispatcher lives in
// its shared library, which spends 4 ms calibrating a timer whenever it is loaded; we use its headers alone.
#pragma once

#include <cstdint>

namespace pirogue::cpu {

enum class Isa : uint8_t { kBaseline, kSse4, kAvx2, kAvx512 };

// The widest instruction set of this processor.
Isa best_isa();

// The one that kernels use. Only tests lower it; weights packed under one set do not serve another.
extern Isa active_isa;

}  // namespace pirogue::cpu

#if defined(__x86_64__)
#define PIROGUE_DISPATCH(function)                \
  (active_isa == Isa::kAvx512 ? &N_AVX3::function \
   : active_isa == Isa::kAvx2 ? &N_AVX2::function \
   : active_isa == Isa::kSse4 ? &N_SSE4::function \
                              : &HWY_STATIC_DISPATCH(function))
#else
#define PIROGUE_DISPATCH(function) HWY_STATIC_DISPATCH(function)
#endif
