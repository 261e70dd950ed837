#include "tests/support/kernel_test.h"

#include <cmath>

namespace pirogue::test {

std::vector<cpu::Isa> runnable_isas() {
  std::vector<cpu::Isa> isas;
  for (int isa = 0; isa <= static_cast<int>(cpu::best_isa()); ++isa) isas.push_back(static_cast<cpu::Isa>(isa));
  return isas;
}

std::string isa_name(const testing::TestParamInfo<cpu::Isa>& info) {
  return std::array{"Baseline", "Sse4", "Avx2", "Avx512"}[static_cast<size_t>(info.param)];
}

Tensor unwritten(const Shape& shape) { return f32(shape, std::vector<double>(element_count(shape).value(), NAN)); }

SampleEpilogue::SampleEpilogue(int64_t rows, int64_t columns)
    : rows_(rows), columns_(columns), per_column_(noise({5, columns})), residual_(noise({rows, columns})) {
  static size_t turn = 0;
  constexpr std::array kActivations{Fn::kIdentity,  Fn::kRelu, Fn::kClip,    Fn::kLeakyRelu,
                                    Fn::kHardSwish, Fn::kGelu, Fn::kIdentity};
  const auto row = [&](int64_t index) { return floats(per_column_) + index * columns; };
  ++turn;
  epilogue_ = {.bias = turn % 5 != 0 ? row(0) : nullptr,
               .residual = turn % 3 == 0 ? floats(residual_) : nullptr,
               .residual_stride = columns,
               .activation = kActivations[turn % kActivations.size()],
               .arguments = {row(1), row(2)}};
  if (!is_cheap_activation(epilogue_.activation) || turn % 4 > 1) return;
  epilogue_.scale = row(3);
  epilogue_.shift = row(4);
  epilogue_.residual_last = epilogue_.residual != nullptr && turn % 2 == 0;
}

Tensor SampleEpilogue::applied_to(std::vector<double> sums) const {
  const cpu::Epilogue& tail = epilogue_;
  for (int64_t i = 0; i < rows_ * columns_; ++i) {
    const int64_t column = i % columns_;
    const double residual = tail.residual != nullptr ? tail.residual[i] : 0;
    const std::array<double, 2> arguments{tail.arguments[0][column], tail.arguments[1][column]};
    double& x = sums[i];
    x += (tail.bias != nullptr ? tail.bias[column] : 0) + (tail.residual_last ? 0 : residual);
    apply_formula<double>(tail.activation, {&x, arguments.data(), &arguments[1]}, &x, 1);
    if (tail.scale != nullptr) x = x * tail.scale[column] + tail.shift[column];
    if (tail.residual_last) x += residual;
  }
  return f32({rows_, columns_}, sums);
}

}  // namespace pirogue::test
