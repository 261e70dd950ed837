#include "kernels/cpu/cells.h"
#include "kernels/cpu/plain/recurrent.h"
#include "kernels/cpu/recurrent.h"
#include "libexec/cpu/constant_store.h"
#include "libexec/cpu/kernel.h"

namespace pirogue::cpu {
namespace {

constexpr size_t kWalksOperand = 4;

std::span<const Walk> walks_in(Operands in, size_t sequences) {
  return {static_cast<const Walk*>(in[kWalksOperand]), sequences};
}

Kernel plain_recurrent_kernel(core::Value op, const RecurrentShape& shape, size_t sequences) {
  Ints counts;
  for (size_t i = 0; i < kWalksOperand; ++i) counts.push_back(op.input(i).count().value());
  return {.launch =
              [=, dtype = op.dtype()](Operands in, void* out, ThreadPool&) {
                std::vector<std::vector<double>> wide;
                for (size_t i = 0; i < counts.size(); ++i) widen<double>(dtype, in[i], 1, wide.emplace_back(counts[i]));
                std::vector<double> states(shape.rows * shape.state_width());
                plain::recurrent(
                    shape, {wide[0].data(), wide[1].data(), wide[2].data(), wide[3].data(), walks_in(in, sequences)},
                    states.data());
                narrow<double>(states, dtype, out);
              },
          .method = "plain"};
}

}  // namespace

Kernel recurrent_kernel(const Task& task, const KernelContext& context) {
  const core::Value op = task.op;
  const core::Recurrent& kind = *op.as<core::Recurrent>();
  const RecurrentShape shape{kind.recurrence, op.dim(0).value(), op.input(1).dim(0).value(), kind.stride};
  const size_t sequences = op.input(kWalksOperand).dim(0).value();
  if (op.dtype() != DType::kFloat32 || !has_tuned_cell(shape.recurrence))
    return plain_recurrent_kernel(op, shape, sequences);

  const Recurrent layer(shape);
  const auto pack = [&](const float* source, float* packed, ThreadPool& pool) { layer.pack(source, packed, pool); };
  const Access weights = Access::dense(op.input(1));
  const Storage packed =
      weights.base->is_constant
          ? context.constants.packed({name_of(shape.recurrence.cell), 1, weights, {}}, layer.packed_floats(), pack)
          : nullptr;
  return {.launch =
              [=](Operands in, void* out, ThreadPool& pool) {
                const auto floats = [&](size_t operand) { return static_cast<const float*>(in[operand]); };
                thread_local GrowingBuffer buffer;
                float* const panels =
                    packed ? reinterpret_cast<float*>(packed.get()) : buffer.reserve<float>(layer.packed_floats());
                if (!packed) layer.pack(floats(1), panels, pool);
                layer.run({floats(0), panels, floats(2), floats(3), walks_in(in, sequences)}, static_cast<float*>(out),
                          pool);
              },
          .holds_weights = packed != nullptr};
}

}  // namespace pirogue::cpu
