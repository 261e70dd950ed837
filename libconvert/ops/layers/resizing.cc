#include "libconvert/ops/layers/image.h"
#include "libconvert/ops/registry.h"

namespace pirogue::core {
namespace {

// The output's size and, if it was asked for as a factor, that factor.
struct Target {
  Shape sizes;
  std::array<float, 3> scales{};
};

Target target_of(const Call& op, Value x, size_t axes) {
  if (!op.list("size_tensor").empty()) return {op.dims("size_tensor")};
  Target target{{op.integer("out_d"), op.integer("out_h"), op.integer("out_w")}};
  target.sizes.erase(target.sizes.begin(), target.sizes.end() - axes);
  try {
    const std::vector<double> scales = op.reals(op.optional_input("scale_tensor") ? "scale_tensor" : "scale");
    for (size_t axis = 0; axis < axes && !scales.empty(); ++axis) {
      const auto scale = static_cast<float>(scales[std::min(axis, scales.size() - 1)]);
      require(scale > 0 && scale < 0x1p24F, "cannot scale an image by {}", scale);
      const Dim size = x.shape()[1 + axis];
      target.scales[axis] = scale;
      target.sizes[axis] = size.known() ? Dim(static_cast<int64_t>(static_cast<float>(size.value()) * scale)) : Dim();
    }
  } catch (const NotYetKnown&) {
    target.sizes = Shape(axes);
  }
  if (op.optional_input("out_size")) target.sizes = op.dims("out_size");
  return target;
}

// Input pixels per output pixel, in Paddle's float arithmetic.
float step_of(const Call& op, Dim from, Dim to, float scale, bool antialias) {
  const bool align_corners = op.flag("align_corners");
  // A single output has no step, except in an antialiased, linear or trilinear resize of the newer releases.
  const std::string_view method = op.text("interp_method");
  const bool single_steps =
      !align_corners &&
      (antialias || (op.semantics() == ir::Semantics::kFrom31 && (method == "linear" || method == "trilinear")));
  if (!from.known() || !to.known() || to.value() < (single_steps ? 1 : 2)) return 0;
  if (align_corners) return static_cast<float>(from.value() - 1) / static_cast<float>(to.value() - 1);
  return scale > 0 ? static_cast<float>(1.0 / scale)
                   : static_cast<float>(from.value()) / static_cast<float>(to.value());
}

// What becomes of one axis.
struct Stretch {
  float step;
  Dim size;
};

// Keys' cubic, for a distance of at most 2.
Value cubic_weight(Value distance, double slope) {
  const Value inner = (distance * (slope + 2) - (slope + 3)) * distance * distance + 1;
  const Value outer = (((distance - 5) * distance + 8) * distance - 4) * slope;
  return where(less(distance, like(distance, 1)), inner, outer);
}

// Each output weighs four neighbours. The edge pixels repeat outwards.
Value resize_cubic(Value x, int64_t axis, const Stretch& stretch, bool corners) {
  require(may_reach(stretch.size, 1) && x.dim(axis) != 0, "cannot resize {} pixels to {}", x.dim(axis), stretch.size);
  const double centre = corners ? 0 : 0.5;
  const Value positions = (cast(iota(*x->graph, stretch.size), DType::kFloat64) + centre) * stretch.step - centre;
  const Value taps = apply(Fn::kFloor, {positions}) + unsqueeze(cast(iota(*x->graph, 4), DType::kFloat64) - 1, 1);
  const Value weights = cast(cubic_weight(apply(Fn::kAbs, {taps - positions}), -0.75), x.dtype());
  const Value places = cast(clip(taps, 0, as_real(x.dim(axis)) - 1), DType::kInt64);
  const auto term = [&](int64_t tap) {
    return gather(x, squeeze(slice(places, 0, tap, 1), 0), axis) * along(slice(weights, 0, tap, 1), axis, x.rank());
  };
  return term(0) + term(1) + term(2) + term(3);
}

// As Pillow resizes: the filter widens with the step, and its weights on the pixels inside the image are scaled to sum
// to 1.
Value resize_filtered(Value x, int64_t axis, const Stretch& stretch, bool cubic) {
  require(may_reach(stretch.size, 1) && x.dim(axis) != 0, "cannot resize {} pixels to {}", x.dim(axis), stretch.size);
  const auto counting = [&](Dim count) { return cast(iota(*x->graph, count), DType::kFloat64); };
  const double radius = cubic ? 2 : 1;
  const double spread = std::max(stretch.step, 1.0F);
  const double last = as_real(x.dim(axis)) - 1;
  const Value centres = unsqueeze((counting(stretch.size) + 0.5) * stretch.step - 0.5, 1);
  const Value first = clip(apply(Fn::kFloor, {centres - radius * spread}) + 1, 0, last);
  const Value taps = first + counting(static_cast<int64_t>(std::min(std::ceil(2 * radius * spread), last + 1)));
  const Value distance = clip(apply(Fn::kAbs, {taps - centres}) / spread, 0, radius);
  const Value weights = where(less(like(taps, last), taps), like(taps, 0),
                              cubic ? cubic_weight(distance, -0.5) : like(distance, 1) - distance);
  Shape shape(x.rank() + 1 - axis, 1);
  std::ranges::copy(taps.shape(), shape.begin());
  const Value shares = reshape(cast(weights / reduce(Reduction::kSum, weights, {1}), x.dtype()), shape);
  const Value pixels = gather(x, cast(clip(taps, 0, last), DType::kInt64), axis);
  return squeeze(reduce(Reduction::kSum, pixels * shares, {axis + 1}), axis + 1);
}

Value resize(Value x, Sampling sampling, std::span<const Stretch> stretches) {
  const auto plane = [&](Value image, const Stretch& down, const Stretch& across) {
    return make(Resize{sampling, down.step, across.step, down.size, across.size}, {image});
  };
  if (stretches.size() == 1) return squeeze(plane(unsqueeze(x, 1), {1, 1}, stretches[0]), 1);
  x = on_frames(x, [&](Value frames) { return plane(frames, stretches.end()[-2], stretches.back()); });
  if (stretches.size() == 2) return x;
  // The frame joins the channels, as a float could not count its pixels exactly.
  return on_depth(x, [&](Value image) {
    const auto [n, depth, pixels, channels] = image.dims<4>();
    return plane(reshape(image, {n, depth, 1, pixels * channels}), stretches[0], {1, 1});
  });
}

size_t axes_of(std::string_view method, Value x) {
  if (method == "nearest") return x.rank() == 5 ? 3 : 2;
  if (method == "linear") return 1;
  if (method == "bilinear" || method == "bicubic") return 2;
  if (method == "trilinear") return 3;
  throw Unsupported("the method '{}' is not supported", method);
}

Value resample(const Call& op, bool antialias) {
  const std::string_view method = op.text("interp_method");
  require(!antialias || method == "bilinear" || method == "bicubic", "the method '{}' cannot be antialiased", method);
  const size_t axes = axes_of(method, op.input("x"));
  const Value x = to_channels_last(op, op.input("x"), axes);
  const Target target = target_of(op, x, axes);
  require(target.sizes.size() == axes, "the image needs {} sizes, not {}", axes, target.sizes);
  if (is_known(target.sizes) && std::ranges::equal(target.sizes, std::span(x.shape()).subspan(1, axes)))
    return op.input("x");

  const bool corners = op.flag("align_corners");
  absl::InlinedVector<Stretch, 3> stretches;
  for (size_t axis = 0; axis < axes; ++axis) {
    stretches.push_back(
        {step_of(op, x.shape()[1 + axis], target.sizes[axis], target.scales[axis], antialias), target.sizes[axis]});
  }
  const bool centred = !corners && op.integer("align_mode") == 0;
  const Sampling sampling = method == "nearest" ? (corners ? Sampling::kNearestRounded : Sampling::kNearestBelow)
                                                : (centred ? Sampling::kLinearCentred : Sampling::kLinear);
  Value image = cast(x, is_float(x.dtype()) ? x.dtype() : DType::kFloat64);
  const bool cubic = method == "bicubic";
  if (antialias || cubic) {
    for (const int64_t axis : {2, 1}) {
      image = antialias ? resize_filtered(image, axis, stretches[axis - 1], cubic)
                        : resize_cubic(image, axis, stretches[axis - 1], corners);
    }
  } else {
    image = resize(image, sampling, stretches);
  }
  return from_channels_last(op, cast(image, x.dtype()));
}

Value interpolate(const Call& op) { return resample(op, false); }

constexpr Composite kOps[] = {
    {"nearest_interp", interpolate},  {"linear_interp", interpolate},
    {"bilinear_interp", interpolate}, {"trilinear_interp", interpolate},
    {"bicubic_interp", interpolate},  {"interp_antialias", [](const Call& op) { return resample(op, true); }},
};

}  // namespace

Family resizing_ops() { return kOps; }

}  // namespace pirogue::core
