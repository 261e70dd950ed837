#include "libconvert/ops/layers/scale_tracking.h"
#include "libconvert/ops/registry.h"

namespace pirogue::core {
namespace {

// A scale is the magnitude that the top level stands for. Products are formed in Paddle's order throughout, since a
// difference in the last bit can round to another level.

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
  const Value largest = largest_magnitude(op.input("x"), axis);
  return {fake_quantized(op, largest, axis, gives), largest};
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
Results by_moving_average(const Call& op) {
  if (op.flag("is_test")) return in_inference(op, fake_quantized(op, op.input("in_scale"), kWholeTensor, kGives));
  const MovingAverage average = moving_average(op, op.real("moving_rate"));
  return {fake_quantized(op, average.scale, kWholeTensor, kGives), average.scale, average.state, average.accum};
}

Results observe_moving_average(const Call& op) {
  if (op.flag("is_test")) return in_inference(op, op.input("x"));
  const MovingAverage average = moving_average(op, op.real("moving_rate"));
  return {op.input("x"), average.scale, average.state, average.accum};
}

Results by_moving_maximum(const Call& op, Value window) {
  if (op.flag("is_test"))
    return in_inference(op, fake_quantized(op, op.input("in_scale"), kWholeTensor, Gives::kLevels));
  const MovingMaximum maximum = moving_maximum(op, window);
  return {fake_quantized(op, maximum.scale, kWholeTensor, Gives::kLevels), maximum.scale, maximum.window};
}

// Paddle's kernels are symmetric: they read neither `zero_point` nor `qmin`.
Value by_linear_scale(const Call& op, Value scale, Gives gives) {
  const Value x = op.input("x");
  if (op.flag("only_observer")) return x;
  const double top = op.real("qmax");
  scale = lined_up(scale, x, op.integer("quant_axis"));
  if (gives == Gives::kRoundedValues) return dequantized(x, scale, top);
  // These two ranges select the formats e4m3 and e5m2.
  if (top == 448 || top == 57344) throw Unsupported("8-bit floats are not supported");
  return quantized(op, x, scale, top);
}

// In training, quantising finds a new scale: a moving average for a whole tensor, and afresh for each channel.
template <Gives kGives>
Results linear(const Call& op) {
  if (op.flag("is_test")) return in_inference(op, by_linear_scale(op, op.input("scale"), kGives));
  MovingAverage statistics{op.input("scale"), op.optional_input("in_state"), op.optional_input("in_accum")};
  if (kGives == Gives::kLevels) {
    const int64_t axis = op.integer("quant_axis");
    if (axis < 0) statistics = moving_average(op, 0.9F);
    if (axis >= 0) statistics.scale = largest_magnitude(op.input("x"), axis);
  }
  return {by_linear_scale(op, statistics.scale, kGives), statistics.state, statistics.accum, statistics.scale};
}

// The top bit of each byte is the sign, and the others look up the magnitude.
Value dequantize_log(const Call& op) {
  const Value x = op.input("x");
  const Value table = op.input("dict");
  require(x.dtype() == DType::kInt8 && table.rank() == 1, "it looks up int8 in a vector, not {} in {}", x.type(),
          table.type());
  const Value magnitudes = gather(table, apply(Fn::kBitAnd, {x, like(x, 127)}), 0);
  return where(less(x, like(x, 0)), magnitudes * -1, magnitudes);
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
    {"fake_quantize_moving_average_abs_max", by_moving_average<Gives::kLevels>},
    {"fake_quantize_dequantize_moving_average_abs_max", by_moving_average<Gives::kRoundedValues>},
    {"fake_quantize_range_abs_max", [](const Call& op) { return by_moving_maximum(op, {}); }},
    {"legacy.fake_quantize_range_abs_max", [](const Call& op) { return by_moving_maximum(op, op.input("in_scales")); }},
    {"moving_average_abs_max_scale", observe_moving_average},
    {"fake_dequantize_max_abs", dequantize},
    {"dequantize_abs_max", dequantize},
    {"dequantize_log", dequantize_log},
    {"fake_channel_wise_dequantize_max_abs", dequantize_channels},
};

}  // namespace

Family quantization_ops() { return kOps; }

}  // namespace pirogue::core
