#include "libconvert/ops/registry.h"

namespace pirogue::core {
namespace {

// A scale is the magnitude that the top level stands for. Products are formed in Paddle's order throughout, since a
// difference in the last bit can round to another level.

constexpr int64_t kWholeTensor = -1;  // in place of the axis that has a scale for each entry

double top_level(int64_t bits) {
  require(bits >= 1 && bits <= 16, "cannot quantise to {} bits", bits);
  return (1 << (bits - 1)) - 1;
}

Value lined_up(Value scale, Value x, int64_t axis) {
  const Dim needed = axis < 0 ? 1 : x.dim(axis);
  require(may_equal(scale.count(), needed), "there are {} scales, but {} are needed", scale.count(), needed);
  return axis < 0 ? reshape(scale, {}) : along(scale, axis, x.rank());
}

Value quantized(const Call& op, Value x, Value scale, double top) {
  scale = cast(scale, x.dtype());
  const Value factor = 1 / where(less(like(scale, 1e-30), scale), scale, scale + 1e-6) * top;
  const int64_t rounding = op.integer("round_type");
  if (rounding == 0) return clip(apply(Fn::kRoundEven, {x * factor}), -top - 1, top);
  require(rounding == 1, "'round_type' must be 0 or 1, not {}", rounding);
  return apply(Fn::kRoundAway, {apply(Fn::kClip, {x, scale * -1, scale}) * factor});
}

Value dequantized(Value levels, Value scale, double top) { return cast(levels, scale.dtype()) * scale / top; }

enum class Gives : uint8_t { kLevels, kRoundedValues };

Value fake_quantized(const Call& op, Value scale, int64_t axis, Gives gives) {
  const Value x = op.input("x");
  const double top = top_level(op.integer("bit_length"));
  scale = cast(lined_up(scale, x, axis), x.dtype());
  const Value levels = quantized(op, x, scale, top);
  return gives == Gives::kLevels ? levels : dequantized(levels, scale, top);
}

Results by_largest_magnitude(const Call& op, int64_t axis, Gives gives) {
  const Value x = op.input("x");
  Ints others;
  for (int64_t other = 0; other < x.rank(); ++other) {
    if (other != axis) others.push_back(other);
  }
  const Value largest = reduce(Reduction::kMax, apply(Fn::kAbs, {x}), others);
  return {fake_quantized(op, largest, axis, gives), reshape(largest, {largest.count()})};
}

template <Gives kGives>
Results abs_max(const Call& op) {
  return by_largest_magnitude(op, kWholeTensor, kGives);
}

template <Gives kGives>
Results channel_abs_max(const Call& op) {
  return by_largest_magnitude(op, checked_axis(op.integer("quant_axis"), op.input("x").rank()), kGives);
}

// The results after the first are running statistics. Paddle does not write them in inference, so they are empty.
Results in_inference(const Call& op, Value result) {
  if (!op.flag("is_test")) throw Unsupported("training mode is not supported; export the model for inference");
  Results results{result};
  const std::vector<Field>& fields = op.op().signature->results;
  for (size_t i = 1; i < std::min(fields.size(), op.op().results.size()); ++i) {
    const ir::Type& declared = op.op().results[i]->type;
    const DType dtype = declared.is_tensor() ? declared.tensor().dtype : result.dtype();
    const bool is_absent = fields[i].optional && !declared.is_tensor();
    results.push_back(is_absent ? Value() : broadcast(scalar(op.graph(), dtype, 0.0), {0}));
  }
  return results;
}

template <Gives kGives>
Results by_recorded_scale(const Call& op) {
  return in_inference(op, fake_quantized(op, op.input("in_scale"), kWholeTensor, kGives));
}

// Paddle's kernels are symmetric: they read neither `zero_point` nor `qmin`.
template <Gives kGives>
Results linear(const Call& op) {
  const Value x = op.input("x");
  if (op.flag("only_observer")) return in_inference(op, x);
  const double top = op.real("qmax");
  const Value scale = lined_up(op.input("scale"), x, op.integer("quant_axis"));
  if (kGives == Gives::kRoundedValues) return in_inference(op, dequantized(x, scale, top));
  // These two ranges select the formats e4m3 and e5m2.
  if (top == 448 || top == 57344) throw Unsupported("8-bit floats are not supported");
  return in_inference(op, quantized(op, x, scale, top));
}

Value dequantize(const Call& op) {
  const Value x = op.input("x");
  return dequantized(x, lined_up(op.input("scale"), x, kWholeTensor), op.real("max_range"));
}

// With two scales, `x` is a product: of weights with a scale for each channel, and of an activation with just one.
Value dequantize_channels(const Call& op) {
  const Value x = op.input("x");
  const Values scales = op.list("scales");
  const Ints bits = op.ints("quant_bits");
  require((scales.size() == 1 || scales.size() == 2) && bits.size() >= scales.size(),
          "it takes one or two scales with a bit length for each, not {} with {}", scales.size(), bits.size());
  if (scales.size() == 1) return dequantized(x, lined_up(scales[0], x, op.integer("quant_axis")), top_level(bits[0]));
  const Value weighted = x * lined_up(scales[0], x, std::max<int64_t>(op.integer("x_num_col_dims"), 1));
  return dequantized(weighted, lined_up(scales[1], x, kWholeTensor), top_level(bits[0]) * top_level(bits[1]));
}

constexpr Composite kOps[] = {
    {"quantize_linear", linear<Gives::kLevels>},
    {"dequantize_linear", linear<Gives::kRoundedValues>},
    {"fake_quantize_abs_max", abs_max<Gives::kLevels>},
    {"fake_quantize_dequantize_abs_max", abs_max<Gives::kRoundedValues>},
    {"fake_channel_wise_quantize_abs_max", channel_abs_max<Gives::kLevels>},
    {"fake_channel_wise_quantize_dequantize_abs_max", channel_abs_max<Gives::kRoundedValues>},
    {"fake_quantize_moving_average_abs_max", by_recorded_scale<Gives::kLevels>},
    {"fake_quantize_dequantize_moving_average_abs_max", by_recorded_scale<Gives::kRoundedValues>},
    {"fake_quantize_range_abs_max", by_recorded_scale<Gives::kLevels>},
    {"moving_average_abs_max_scale", [](const Call& op) { return in_inference(op, op.input("x")); }},
    {"fake_dequantize_max_abs", dequantize},
    {"dequantize_abs_max", dequantize},
    {"fake_channel_wise_dequantize_max_abs", dequantize_channels},
};

}  // namespace

Family quantization_ops() { return kOps; }

}  // namespace pirogue::core
