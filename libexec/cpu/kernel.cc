#include "libexec/cpu/kernel.h"

#include <cstring>
#include <numeric>

#include "kernels/cpu/copy.h"
#include "kernels/cpu/gather.h"
#include "kernels/cpu/map.h"
#include "kernels/cpu/normalize.h"
#include "kernels/cpu/plain/elementwise.h"
#include "kernels/cpu/pool.h"
#include "kernels/cpu/reduce.h"
#include "kernels/cpu/scatter.h"

namespace pirogue::cpu {
namespace {

using core::Value;

const float* floats(const void* data) { return static_cast<const float*>(data); }
float* floats(void* data) { return static_cast<float*>(data); }

std::vector<Ints> operand_strides(const Task& task) {
  std::vector<Ints> strides;
  for (const Access& operand : task.operands) strides.push_back(operand.strides);
  return strides;
}

// Copies each operand to its place in the result: the one operand of a view, or the parts of a concat.
Kernel copy_kernel(const Task& task) {
  struct Part {
    size_t operand;
    int64_t offset;
    Copy copy;
  };
  std::vector<Part> parts;
  const auto* concat = task.op.as<core::Concat>();
  const int64_t size = size_of(task.op.dtype());
  int64_t offset = 0;
  for (size_t i = 0; i < task.operands.size(); ++i) {
    const Access& operand = task.operands[i];
    const bool is_in_place = operand.base == task.result.base;
    if (!is_in_place)
      parts.push_back({i, offset, Copy(operand.value.sizes(), operand.strides, task.result.strides, size)});
    if (concat != nullptr) offset += operand.value.dim(concat->axis).value() * task.result.strides[concat->axis] * size;
  }
  return {.launch =
              [parts = std::move(parts)](Operands in, void* out, ThreadPool& pool) {
                for (const Part& part : parts)
                  part.copy.run(in[part.operand], static_cast<std::byte*>(out) + part.offset, pool);
              },
          .takes_unaligned = true};
}

Kernel chain_kernel(const Task& task) {
  uint32_t bool_inputs = 0;
  for (size_t i = 0; i < task.operands.size(); ++i)
    bool_inputs |= (task.operands[i].value.dtype() == DType::kBool ? 1U : 0U) << i;
  return {[map = Map(task.op.sizes(), operand_strides(task), task.chain, bool_inputs)](
              Operands in, void* out, ThreadPool& pool) { map.run(in, floats(out), pool); }};
}

Kernel formula_kernel(const Task& task, Fn fn) {
  std::vector<DType> dtypes;
  for (const Access& operand : task.operands) dtypes.push_back(operand.value.dtype());
  return {.launch = [kernel = plain::Elementwise(fn, task.op.sizes(), operand_strides(task), dtypes, task.op.dtype())](
                        Operands in, void* out, ThreadPool& pool) { kernel.run(in, out, pool); },
          .takes_unaligned = true};
}

Kernel gather_kernel(Value op, int64_t axis) {
  AroundAxis sizes = AroundAxis::of(op.input().sizes(), axis);
  sizes.inner *= size_of(op.dtype());
  return {.launch = [sizes, count = op.input(1).count().value()](
                        Operands in, void* out, ThreadPool& pool) { gather(sizes, in[0], in[1], count, out, pool); },
          .takes_unaligned = true};
}

// The result may lie where the first operand does.
Kernel scatter_kernel(Value op, const core::Scatter& kind) {
  return {
      .launch = [sizes = AroundAxis::of(op.sizes(), 0), dtype = op.dtype(), count = op.input(1).count().value(),
                 fn = kind.combines ? combiner(kind.reduction) : Fn::kIdentity](Operands in, void* out, ThreadPool&) {
        if (in[0] != out) std::memcpy(out, in[0], sizes.length * sizes.inner * size_of(dtype));
        scatter(fn, dtype, sizes, {static_cast<const int64_t*>(in[1]), static_cast<size_t>(count)}, in[2], out);
      }};
}

// Nothing if there is no tuned kernel for the op.
Kernel float_kernel(const Task& task, const KernelContext& context) {
  const Value op = task.op;
  if (op.as<core::Conv>() != nullptr) return conv_kernel(task, context);
  if (op.as<core::Matmul>() != nullptr) return matmul_kernel(task, context);
  if (op.as<core::Resize>() != nullptr) return resize_kernel(task, context);
  if (op.as<core::Pool>() != nullptr) {
    return {[shape = core::pool_shape(*op)](Operands in, void* out, ThreadPool& pool) {
      pool_image(shape, floats(in[0]), floats(out), pool);
    }};
  }
  if (const auto* kind = op.as<core::Softmax>()) {
    return {[sizes = AroundAxis::of(op.sizes(), kind->axis)](Operands in, void* out, ThreadPool& pool) {
      softmax(sizes, floats(in[0]), floats(out), pool);
    }};
  }
  if (const auto* kind = op.as<core::Normalize>()) {
    return {[sizes = AroundAxis::of(op.sizes(), op.rank() - 1), epsilon = static_cast<float>(kind->epsilon)](
                Operands in, void* out, ThreadPool& pool) {
      normalize(sizes.outer, sizes.length, epsilon, floats(in[0]), floats(in[1]), floats(in[2]), floats(out), pool);
    }};
  }
  if (const auto* kind = op.as<core::ArgReduce>(); kind != nullptr && op.input().dim(kind->axis).value() < 1 << 24) {
    return {[sizes = AroundAxis::of(op.input().sizes(), kind->axis), reduction = kind->reduction](
                Operands in, void* out, ThreadPool& pool) {
      arg_reduce(reduction, sizes, floats(in[0]), static_cast<int64_t*>(out), pool);
    }};
  }
  if (const auto* kind = op.as<core::Reduce>(); kind != nullptr && op.input().count() != 0) {
    return {
        [sizes = AroundAxis::of(op.input().sizes(), kind->axis, kind->count), reduction = kind->reduction](
            Operands in, void* out, ThreadPool& pool) { reduce(reduction, sizes, floats(in[0]), floats(out), pool); }};
  }
  return {};
}

}  // namespace

Kernel make_kernel(const Task& task, const KernelContext& context) {
  const Value op = task.op;
  if (op.count() == 0) return {.launch = [](Operands, void*, ThreadPool&) {}, .takes_unaligned = true};
  if (!task.chain.empty()) return chain_kernel(task);
  if (is_view(op) || op.as<core::Concat>() != nullptr) return copy_kernel(task);
  if (const auto* kind = op.as<core::Elementwise>()) return formula_kernel(task, kind->fn);
  if (op.as<core::Cast>() != nullptr) return formula_kernel(task, Fn::kIdentity);
  if (const auto* kind = op.as<core::Gather>()) return gather_kernel(op, kind->axis);
  if (const auto* kind = op.as<core::Scatter>()) return scatter_kernel(op, *kind);
  if (op.as<core::Recurrent>() != nullptr) return recurrent_kernel(task, context);
  if (op.as<core::Bitcast>() != nullptr) {
    return {[bytes = op.type().bytes()](Operands in, void* out, ThreadPool&) { std::memcpy(out, in[0], bytes); }};
  }
  if (op.as<core::Iota>() != nullptr) {
    return {[count = op.count().value()](Operands, void* out, ThreadPool&) {
      std::iota(static_cast<int64_t*>(out), static_cast<int64_t*>(out) + count, int64_t{0});
    }};
  }
  Kernel tuned = op.input().dtype() == DType::kFloat32 ? float_kernel(task, context) : Kernel{};
  return tuned.launch ? tuned : plain_kernel(task);
}

std::vector<int64_t> matrix_offsets(const Access& operand, const Ints& result_sizes) {
  std::vector<int64_t> offsets{0};
  for (size_t axis = result_sizes.size() - 2; axis-- > 0;) {
    const size_t inner = offsets.size();
    offsets.resize(inner * result_sizes[axis]);
    for (size_t i = inner; i < offsets.size(); ++i) offsets[i] = offsets[i - inner] + operand.strides[axis];
  }
  return offsets;
}

}  // namespace pirogue::cpu
