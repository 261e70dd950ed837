// The float32 kernels that take an epilogue: convolution, matmul and resize.
#include "kernels/cpu/conv.h"
#include "kernels/cpu/conv_separable.h"
#include "kernels/cpu/gemm.h"
#include "kernels/cpu/resize.h"
#include "libexec/cpu/constant_store.h"
#include "libexec/cpu/kernel.h"

namespace pirogue::cpu {
namespace {

using core::Value;

const float* floats(const Storage& storage) { return reinterpret_cast<const float*>(storage.get()); }

// A FusedEpilogue with its constants computed.
class BoundEpilogue {
 public:
  BoundEpilogue(const FusedEpilogue& fused, int64_t columns, ConstantStore& constants) : has_residual_(fused.residual) {
    const auto row = [&](Value value, std::optional<float> fallback = std::nullopt) -> const float* {
      if (!value && !fallback) return nullptr;
      return floats(held_.emplace_back(constants.row(value, fallback.value_or(0), columns)));
    };
    const bool has_affine = fused.scale || fused.shift;
    weight_scale_ = row(fused.weight_scale);
    epilogue_ = {.bias = row(fused.bias),
                 .residual_stride = columns,
                 .residual_last = fused.residual_last,
                 .activation = fused.activation,
                 .arguments = {row(fused.arguments[0]), row(fused.arguments[1])},
                 .scale = has_affine ? row(fused.scale, 1) : nullptr,
                 .shift = has_affine ? row(fused.shift, 0) : nullptr};
  }

  const float* weight_scale() const { return weight_scale_; }

  Epilogue with(Operands operands) const {
    Epilogue epilogue = epilogue_;
    if (has_residual_) epilogue.residual = static_cast<const float*>(operands.back());
    return epilogue;
  }

 private:
  absl::InlinedVector<Storage, 4> held_;
  bool has_residual_;
  const float* weight_scale_ = nullptr;
  Epilogue epilogue_;
};

// A task's epilogue, and the rows that it writes.
struct BoundOutput {
  BoundEpilogue epilogue;
  int64_t stride;

  BoundOutput(const Task& task, ConstantStore& constants)
      : epilogue(task.epilogue, task.op.dim(-1).value(), constants), stride(task.result.base.dim(-1).value()) {}

  Output at(Operands operands, void* result) const {
    return {static_cast<float*>(result), stride, epilogue.with(operands)};
  }
};

// For weights that are not constant.
float* packing_space(int64_t floats) {
  thread_local GrowingBuffer buffer;
  return buffer.reserve<float>(floats);
}

Storage packed_filters(const ConvMethod& method, Value conv, Value scale, const BoundEpilogue& epilogue,
                       ConstantStore& constants) {
  const ConvShape shape = core::conv_shape(*conv);
  const Access weights = Access::dense(conv.input(1));
  return constants.packed({method.name, shape.groups, weights, scale}, method.packed_floats(shape),
                          [&](const float* source, float* packed, ThreadPool& pool) {
                            method.pack(shape, source, epilogue.weight_scale(), packed, pool);
                          });
}

// The axes of size 1 get the strides of a dense image, so that kernels recognise one.
ImageView image_view(const Access& image) {
  const Ints sizes = image.value.sizes();
  Ints strides = image.strides;
  for (size_t axis = 4; axis-- > 0;) {
    if (sizes[axis] == 1) strides[axis] = axis == 3 ? 1 : strides[axis + 1] * sizes[axis + 1];
  }
  return {nullptr, strides[0], strides[1], strides[2], strides[3]};
}

ImageView placed(ImageView view, const void* data) {
  view.data = static_cast<const float*>(data);
  return view;
}

Kernel separable_kernel(const Task& task, ConstantStore& constants) {
  const ConvShape shape = core::conv_shape(*task.depthwise);
  const BoundEpilogue between(task.depthwise_epilogue, shape.out.channels, constants);
  const BoundOutput output(task, constants);
  const Storage first =
      packed_filters(kDepthwiseConv, task.depthwise, task.depthwise_epilogue.weight_scale, between, constants);
  const Storage second = packed_filters(kDirectConv, task.op, task.epilogue.weight_scale, output.epilogue, constants);
  const PanelLayout layout(shape.out.channels, task.op.dim(3).value());
  return {.launch =
              [=, image = image_view(task.operands[0])](Operands in, void* out, ThreadPool& pool) {
                const SeparableConv conv{shape, floats(first), between.with(in), layout, floats(second)};
                conv.run(placed(image, in[0]), output.at(in, out), pool);
              },
          .method = "separable",
          .holds_weights = true};
}

// Whether all the rows of all the matrices are evenly spaced.
bool is_one_matrix(const std::vector<int64_t>& offsets, int64_t rows, int64_t row_stride) {
  for (size_t i = 0; i < offsets.size(); ++i) {
    if (offsets[i] != static_cast<int64_t>(i) * rows * row_stride) return false;
  }
  return true;
}

}  // namespace

Kernel conv_kernel(const Task& task, const KernelContext& context) {
  if (task.depthwise) return separable_kernel(task, context.constants);
  const ConvShape shape = core::conv_shape(*task.op);
  const ImageView image = image_view(task.operands[0]);
  const bool has_fixed_weights = task.op.input(1)->is_constant;
  const bool winograd = context.allows_winograd && image.channel_stride == 1 && winograd_pays(shape);
  const ConvMethod* method = is_depthwise(shape) ? &kDepthwiseConv : winograd ? &kWinogradConv : &kDirectConv;
  const BoundOutput output(task, context.constants);
  const Storage packed = has_fixed_weights ? packed_filters(*method, task.op, task.epilogue.weight_scale,
                                                            output.epilogue, context.constants)
                                           : nullptr;
  return {.launch =
              [=](Operands in, void* out, ThreadPool& pool) {
                float* const fresh = packed ? nullptr : packing_space(method->packed_floats(shape));
                if (!packed)
                  method->pack(shape, static_cast<const float*>(in[1]), output.epilogue.weight_scale(), fresh, pool);
                method->run(shape, placed(image, in[0]), packed ? floats(packed) : fresh, output.at(in, out), pool);
              },
          .method = method->name,
          .holds_weights = has_fixed_weights};
}

Kernel matmul_kernel(const Task& task, const KernelContext& context) {
  const Access& left = task.operands[0];
  const Access& right = task.operands[1];
  const Ints sizes = task.op.sizes();
  std::vector<int64_t> left_offsets = matrix_offsets(left, sizes);
  const std::vector<int64_t> right_offsets = matrix_offsets(right, sizes);
  const bool shares_right = std::ranges::all_of(right_offsets, [](int64_t offset) { return offset == 0; });
  int64_t rows = task.op.dim(-2).value();
  const int64_t row_stride = rows == 1 && left_offsets.size() > 1 ? left_offsets[1] : left.stride(-2);
  if (shares_right && is_one_matrix(left_offsets, rows, row_stride)) {
    rows *= std::ssize(left_offsets);
    left_offsets = {0};
  }

  const PanelLayout layout(left.value.dim(-1).value(), sizes.back());
  const BoundOutput output(task, context.constants);
  const auto pack = [layout, scale = output.epilogue.weight_scale(), down = right.stride(-2),
                     across = right.stride(-1)](const float* source, float* packed, ThreadPool& pool) {
    pack_matrix(layout, {source, down, across}, 1, scale, packed, pool);
  };
  const Storage packed =
      shares_right && right.base->is_constant
          ? context.constants.packed({"matrix", 1, right, task.epilogue.weight_scale}, layout.floats(), pack)
          : nullptr;
  return {.launch =
              [=](Operands in, void* out, ThreadPool& pool) {
                const Output whole = output.at(in, out);
                const auto multiply = [&](int64_t begin, int64_t end) {
                  for (int64_t i = begin; i < end; ++i) {
                    float* const fresh = packed ? nullptr : packing_space(layout.floats());
                    if (!packed) pack(static_cast<const float*>(in[1]) + right_offsets[i], fresh, pool);
                    gemm(static_cast<const float*>(in[0]) + left_offsets[i], rows, row_stride, layout,
                         packed ? floats(packed) : fresh, whole.from(i * rows, 0), pool);
                  }
                };
                const int64_t count = std::ssize(left_offsets);
                if (count < 2 * pool.threads()) return multiply(0, count);
                pool.for_ranges(count, layout.floats() * (rows + 6) / kMultipliesPerCycle + 200, multiply);
              },
          .holds_weights = packed != nullptr};
}

Kernel resize_kernel(const Task& task, const KernelContext& context) {
  return {[resize = Resize(core::resize_shape(*task.op)), output = BoundOutput(task, context.constants)](
              Operands in, void* out, ThreadPool& pool) {
    resize.run(static_cast<const float*>(in[0]), output.at(in, out), pool);
  }};
}

}  // namespace pirogue::cpu
