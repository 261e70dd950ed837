#pragma once

#include "kernels/cpu/epilogue.h"
#include "kernels/cpu/simd/isa.h"
#include "kernels/cpu/thread_pool.h"
#include "tests/support/tensors.h"

namespace pirogue::test {

// Runs once for each instruction set that this processor has.
class KernelTest : public testing::TestWithParam<cpu::Isa> {
 protected:
  KernelTest() { cpu::active_isa = GetParam(); }
  ~KernelTest() override { cpu::active_isa = cpu::best_isa(); }

  cpu::ThreadPool pool{3};
};

std::vector<cpu::Isa> runnable_isas();
std::string isa_name(const testing::TestParamInfo<cpu::Isa>& info);

#define PIROGUE_KERNEL_SUITE(name)                                                \
  using name = KernelTest; /* NOLINT(bugprone-macro-parentheses): it is a name */ \
  INSTANTIATE_TEST_SUITE_P(Isa, name, testing::ValuesIn(runnable_isas()), isa_name)

inline float* floats(const Tensor& tensor) { return reinterpret_cast<float*>(tensor.data()); }

// All NaN, so that an element which a kernel fails to write shows.
Tensor unwritten(const Shape& shape);

// One of a cycle of epilogues that covers all their parts, with random operands and a plain twin.
class SampleEpilogue {
 public:
  SampleEpilogue(int64_t rows, int64_t columns);

  cpu::Output into(const Tensor& result) const { return {floats(result), columns_, epilogue_}; }
  Tensor applied_to(std::vector<double> sums) const;

 private:
  int64_t rows_;
  int64_t columns_;
  Tensor per_column_;
  Tensor residual_;
  cpu::Epilogue epilogue_;
};

}  // namespace pirogue::test
