#include <cmath>

#include "libconvert/legacy/irregular/registry.h"

namespace pirogue::legacy {
namespace {

// Paddle's oneDNN passes save convolutions with more folded in.
void conv(OpTranslation& op) {
  op.expect("fuse_activation", "");
  for (const char* name : {"fuse_relu", "fuse_relu_before_depthwise_conv"}) op.expect(name, false);
  op.by_table();
}

constexpr std::array kSizeNames{"out_d", "out_h", "out_w"};

int64_t first_spatial_axis(const OpTranslation& op) {
  return op.attribute("data_layout", "NCHW").text().ends_with('C') ? 1 : 2;
}

// A linear or trilinear resize to a size of 1 samples the start, but in Paddle 3.3 the centre. With the rest cut off,
// they agree.
void resize(OpTranslation& op) {
  const bool sized_by_attributes = !op.has_input("SizeTensor") && !op.has_input("OutSize") && !op.has_input("Scale") &&
                                   op.attribute("scale", ir::Attribute::List{}).list().empty();
  const std::string method = op.attribute("interp_method", "").text();
  if (sized_by_attributes && (method == "linear" || method == "trilinear")) {
    const int64_t axes = method == "linear" ? 1 : 3;
    for (int64_t axis = 0; axis < axes; ++axis) {
      if (op.attribute(kSizeNames[3 - axes + axis], 0).integer() != 1) continue;
      op.input("X") = op.emit("slice", {op.input("X"), op.ints({0}), op.ints({1})},
                              {{"axes", Ints{first_spatial_axis(op) + axis}}, {"infer_flags", Ints{1}}});
    }
  }
  op.by_table();
}

// Gives a resize the sizes that a factor leads to.
void set_scaled_sizes(OpTranslation& op, ir::Value* factor_tensor, float factor) {
  const Shape shape = op.input("X")->type.tensor().shape;
  const int64_t axes = std::ssize(shape) - 2;
  const int64_t first = first_spatial_axis(op);
  const Shape sizes(shape.begin() + first, shape.begin() + first + axes);
  if (factor_tensor == nullptr && is_known(sizes)) {
    for (int64_t axis = 0; axis < axes; ++axis) {
      const float size = static_cast<float>(sizes[axis].value()) * factor;
      require(size < 0x1p31F, "cannot scale an image by {}", factor);
      op.set_attribute(kSizeNames[3 - axes + axis], static_cast<int64_t>(size));
    }
    return;
  }
  ir::Value* scaled = op.emit("slice", {op.emit("shape", {op.input("X")}), op.ints({first}), op.ints({first + axes})},
                              {{"axes", Ints{0}}, {"infer_flags", Ints{1}}});
  scaled = op.emit("cast", {scaled}, {{"dtype", DType::kFloat32}});
  scaled = op.emit("multiply", {scaled, factor_tensor != nullptr ? factor_tensor : op.number(double{factor})});
  op.set_input("OutSize", {op.emit("cast", {scaled}, {{"dtype", DType::kInt32}})});
}

// The first resizing ops use their one factor only to find the size, and step by the ratio of the sizes. Their
// successors step by the inverse of the factor, which is the same only for a whole number.
void first_resize(OpTranslation& op) {
  const int64_t axes = rank_of(op.input("X")) - 2;
  require(axes >= 1 && axes <= 3, "only 3 to 5 dimensions can be resized, not {}", axes + 2);
  const auto factor = static_cast<float>(op.attribute("scale", 0.0).real());
  const std::vector<ir::Value*> factor_tensor = op.take_input("Scale");
  op.set_attribute("scale", ir::Attribute::List{});
  if (op.has_input("SizeTensor") || op.has_input("OutSize")) return op.by_table();
  if (!factor_tensor.empty()) {
    set_scaled_sizes(op, factor_tensor[0], 0);
  } else if (factor > 0 && factor == std::floor(factor)) {
    op.set_attribute("scale", ir::Attribute::List(axes, double{factor}));
  } else if (factor > 0) {
    set_scaled_sizes(op, nullptr, factor);
  }
  resize(op);
}

// Paddle takes the source's layout from the tensor itself, which is NCHW unless an earlier transfer changed it.
void transfer_layout(OpTranslation& op) {
  constexpr int64_t kNhwc = 1;
  constexpr int64_t kNchw = 2;
  const int64_t from = op.attribute("src_layout", -1).integer();
  const int64_t to = op.attribute("dst_layout", -1).integer();
  if (from == kNhwc ? to != kNchw : (from > kNchw || to != kNhwc))
    throw Unsupported("a transfer from layout {} to {} is not supported", from, to);
  op.set_attribute("axis", to == kNhwc ? Ints{0, 2, 3, 1} : Ints{0, 3, 1, 2});
  op.by_table();
}

void unpool(OpTranslation& op) {
  op.expect("unpooling_type", "max");
  op.by_table();
}

constexpr Irregular kOps[] = {
    {"conv2d", conv},
    {"conv2d_transpose", conv},
    {"depthwise_conv2d", conv},
    {"conv3d", conv},
    {"transfer_layout", transfer_layout},
    {"unpool", unpool},
    {"nearest_interp", first_resize},
    {"linear_interp", first_resize},
    {"bilinear_interp", first_resize},
    {"trilinear_interp", first_resize},
    {"bicubic_interp", first_resize},
    {"linear_interp_v2", resize},
    {"trilinear_interp_v2", resize},
};

}  // namespace

std::span<const Irregular> irregular_images() { return kOps; }

}  // namespace pirogue::legacy
