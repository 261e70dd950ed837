#include "libconvert/ops/image.h"
#include "libconvert/ops/registry.h"

namespace pirogue::core {
namespace {

// The output's size and, if it was asked for as a factor, that factor.
struct Target {
  Shape sizes;
  std::array<float, 2> scales{};
};

Target target_of(const Call& op, Value x) {
  if (!op.list("size_tensor").empty()) return {op.dims("size_tensor")};
  Target target{{op.integer("out_h"), op.integer("out_w")}};
  try {
    const std::vector<double> scales = op.reals(op.optional_input("scale_tensor") ? "scale_tensor" : "scale");
    for (size_t axis = 0; axis < 2 && !scales.empty(); ++axis) {
      const auto scale = static_cast<float>(scales[std::min(axis, scales.size() - 1)]);
      require(scale > 0 && scale < 0x1p24F, "cannot scale an image by {}", scale);
      const Dim size = x.shape()[1 + axis];
      target.scales[axis] = scale;
      target.sizes[axis] = size.known() ? Dim(static_cast<int64_t>(static_cast<float>(size.value()) * scale)) : Dim();
    }
  } catch (const NotYetKnown&) {
    target.sizes = {{}, {}};
  }
  if (op.optional_input("out_size")) target.sizes = op.dims("out_size");
  return target;
}

// Input pixels per output pixel, in Paddle's float arithmetic.
float step_of(Dim from, Dim to, float scale, bool align_corners) {
  if (!from.known() || !to.known() || to.value() <= 1) return 0;
  if (align_corners) return static_cast<float>(from.value() - 1) / static_cast<float>(to.value() - 1);
  return scale > 0 ? static_cast<float>(1.0 / scale)
                   : static_cast<float>(from.value()) / static_cast<float>(to.value());
}

Value interpolate(const Call& op) {
  const Value x = to_channels_last(op, op.input("x"));
  const Target target = target_of(op, x);
  require(target.sizes.size() == 2, "an image has two sizes, not {}", target.sizes);
  const Dim height = target.sizes[0];
  const Dim width = target.sizes[1];
  if (is_known(target.sizes) && height == x.dim(1) && width == x.dim(2)) return op.input("x");

  const std::string_view method = op.text("interp_method");
  if (method != "nearest" && method != "bilinear") throw Unsupported("the method '{}' is not supported", method);
  const bool corners = op.flag("align_corners");
  const bool centred = !corners && op.integer("align_mode") == 0;
  const Sampling sampling = method == "nearest" ? (corners ? Sampling::kNearestRounded : Sampling::kNearestBelow)
                                                : (centred ? Sampling::kLinearCentred : Sampling::kLinear);
  const Resize resize{sampling, step_of(x.dim(1), height, target.scales[0], corners),
                      step_of(x.dim(2), width, target.scales[1], corners), height, width};
  const DType working = is_float(x.dtype()) ? x.dtype() : DType::kFloat64;
  return from_channels_last(op, cast(make(resize, {cast(x, working)}), x.dtype()));
}

constexpr Composite kOps[] = {
    {"nearest_interp", interpolate},
    {"bilinear_interp", interpolate},
};

}  // namespace

Family resizing_ops() { return kOps; }

}  // namespace pirogue::core
