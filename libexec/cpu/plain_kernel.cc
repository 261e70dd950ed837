#include <limits>

#include "kernels/cpu/plain/dense.h"
#include "libexec/cpu/kernel.h"

namespace pirogue::cpu {
namespace {

using core::Value;

template <typename Wide>
using Arrays = std::vector<std::vector<Wide>>;

// Wraps compute(operands, result), which works on wide arrays, in conversions from and to the op's dtypes.
template <typename Wide, typename WideResult = Wide, typename Compute>
Kernel widened(Value op, const Compute& compute) {
  std::vector<std::pair<DType, int64_t>> inputs;
  for (const Value input : op->inputs) inputs.emplace_back(input.dtype(), input.count().value());
  return {.launch =
              [=, dtype = op.dtype(), count = op.count().value()](Operands in, void* out, ThreadPool&) {
                Arrays<Wide> arrays;
                for (size_t i = 0; i < inputs.size(); ++i)
                  widen<Wide>(inputs[i].first, in[i], 1, arrays.emplace_back(inputs[i].second));
                std::vector<WideResult> result(count);
                compute(arrays, result.data());
                narrow<WideResult>(result, dtype, out);
              },
          .method = "plain",
          .takes_unaligned = true};
}

// What an empty shard adds to a reduction over all shards.
template <typename Wide>
Wide neutral(Reduction reduction, DType dtype) {
  if (reduction == Reduction::kSum || reduction == Reduction::kProduct) return reduction == Reduction::kSum ? 0 : 1;
  const bool wants_lowest = reduction == Reduction::kMax;
  if constexpr (std::is_floating_point_v<Wide>) {
    return (wants_lowest ? -1 : 1) * std::numeric_limits<Wide>::infinity();
  } else {
    if (dtype == DType::kBool || dtype == DType::kUint8) return wants_lowest ? 0 : UINT8_MAX;
    const int64_t highest = INT64_MAX >> (64 - 8 * size_of(dtype));
    return wants_lowest ? -highest - 1 : highest;
  }
}

template <typename Wide>
Kernel any_number_kernel(const Task& task) {
  const Value op = task.op;
  const Ints sizes = op.input().sizes();
  if (const auto* kind = op.as<core::Reduce>()) {
    return widened<Wide>(op, [reduction = kind->reduction, around = AroundAxis::of(sizes, kind->axis, kind->count),
                              initial = neutral<Wide>(kind->reduction, op.dtype())](const Arrays<Wide>& in, Wide* out) {
      plain::reduce(reduction, around, initial, in[0].data(), out);
    });
  }
  if (const auto* kind = op.as<core::ArgReduce>()) {
    return widened<Wide, int64_t>(
        op, [reduction = kind->reduction, around = AroundAxis::of(sizes, kind->axis)](
                const Arrays<Wide>& in, int64_t* out) { plain::arg_reduce(reduction, around, in[0].data(), out); });
  }
  if (const auto* kind = op.as<core::ArgSort>()) {
    return widened<Wide, int64_t>(
        op, [descending = kind->descending, around = AroundAxis::of(sizes, kind->axis)](
                const Arrays<Wide>& in, int64_t* out) { plain::arg_sort(descending, around, in[0].data(), out); });
  }
  if (const auto* kind = op.as<core::Scan>()) {
    return widened<Wide>(op,
                         [reduction = kind->reduction, around = AroundAxis::of(sizes, kind->axis)](
                             const Arrays<Wide>& in, Wide* out) { plain::scan(reduction, around, in[0].data(), out); });
  }
  if (op.as<core::Matmul>() == nullptr) throw std::logic_error("no CPU kernel for " + task_name(task));
  return widened<Wide>(op, [left = matrix_offsets(task.operands[0], op.sizes()),
                            right = matrix_offsets(task.operands[1], op.sizes()), rows = op.dim(-2).value(),
                            depth = sizes.back(), columns = op.dim(-1).value()](const Arrays<Wide>& in, Wide* out) {
    for (size_t i = 0; i < left.size(); ++i, out += rows * columns) {
      plain::matmul(rows, depth, columns, in[0].data() + left[i], in[1].data() + right[i], out);
    }
  });
}

}  // namespace

Kernel plain_kernel(const Task& task) {
  using Doubles = const Arrays<double>&;
  const Value op = task.op;
  if (op.as<core::Conv>() != nullptr) {
    return widened<double>(op, [shape = core::conv_shape(*op)](Doubles in, double* out) {
      plain::conv(shape, in[0].data(), in[1].data(), out);
    });
  }
  if (op.as<core::Pool>() != nullptr) {
    return widened<double>(
        op, [shape = core::pool_shape(*op)](Doubles in, double* out) { plain::pool(shape, in[0].data(), out); });
  }
  if (op.as<core::Resize>() != nullptr) {
    return widened<double>(
        op, [shape = core::resize_shape(*op)](Doubles in, double* out) { plain::resize(shape, in[0].data(), out); });
  }
  if (const auto* kind = op.as<core::Softmax>()) {
    return widened<double>(op, [around = AroundAxis::of(op.sizes(), kind->axis)](Doubles in, double* out) {
      plain::softmax(around, in[0].data(), out);
    });
  }
  if (const auto* kind = op.as<core::Normalize>()) {
    return widened<double>(
        op, [around = AroundAxis::of(op.sizes(), op.rank() - 1), epsilon = kind->epsilon](Doubles in, double* out) {
          plain::normalize(around.outer, around.length, epsilon, in[0].data(), in[1].data(), in[2].data(), out);
        });
  }
  return with_wide_type(op.input().dtype(), [&]<typename Wide>(Wide) { return any_number_kernel<Wide>(task); });
}

}  // namespace pirogue::cpu
