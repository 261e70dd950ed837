#include "libconvert/ops/layers/layers.h"
#include "libconvert/ops/registry.h"

namespace pirogue::core {
namespace {

// Repeats each head for the neighbouring heads of the queries that share it.
Value shared_heads(Value x, Dim heads) {
  const auto [batch, own, length, width] = x.dims<4>();
  if (own == heads) return x;
  require(own != 0 && may_equal(heads / own * own, heads), "{} heads cannot share {}", heads, own);
  return reshape(broadcast(unsqueeze(x, 2), {batch, own, heads / own, length, width}), {batch, heads, length, width});
}

// On tensors of [batch, length, heads, width]. `mask` is added to the scores, and may be absent.
Value attend(Value queries, Value keys, Value values, double scale, Value mask) {
  const Dim heads = queries.dims<4>()[2];
  const auto by_head = [&](Value x) { return shared_heads(swap_axes(at_least_float32(x), 1, 2), heads); };
  Value scores = matmul(by_head(queries), swap_axes(by_head(keys), 2, 3)) * scale;
  if (mask) scores = scores + broadcast(cast(mask, scores.dtype()), scores.shape());
  return cast(swap_axes(matmul(make(Softmax{3}, {scores}), by_head(values)), 1, 2), queries.dtype());
}

Value multihead_matmul(const Call& op) {
  if (op.flag("transpose_q") || !op.flag("transpose_k") || op.flag("transpose_v"))
    throw Unsupported("transposing anything but the keys is not supported");
  const Value x = op.input("input");
  const Value w = op.input("w");
  const auto [batch, length, features] = x.dims<3>();
  const auto [inputs, parts, hidden] = w.dims<3>();
  const int64_t heads = op.integer("head_number");
  require(may_equal(parts, 3) && heads > 0 && may_equal(hidden / heads * heads, hidden),
          "the weights {} do not make queries, keys and values for {} heads", w.shape(), heads);
  const Value joined =
      reshape(with_bias(matmul(x, as_rows(w, 1)), op.input("bias")), {batch, length, 3, heads, hidden / heads});
  const auto part = [&](int64_t index) { return squeeze(slice(joined, 2, index, 1), 2); };
  return as_rows(attend(part(0), part(1), part(2), op.real("alpha"), op.optional_input("bias_qk")), 2);
}

// The other results are only for the gradient.
Results flash_attn(const Call& op) {
  if (!op.flag("is_test") && op.real("dropout") != 0) throw Unsupported("dropout in attention is not supported");
  if (op.flag("return_softmax")) throw Unsupported("'return_softmax' is not supported");
  const Value queries = op.input("q");
  const Value keys = op.input("k");
  Value mask = op.optional_input("attn_mask");
  if (op.flag("causal")) {
    require(!mask, "causal attention cannot have a mask too");
    // Releases of the kernel disagree on which corner the triangle then starts from.
    if (!may_equal(queries.dim(1), keys.dim(1)))
      throw Unsupported("causal attention of {} queries to {} keys is not supported", queries.dim(1), keys.dim(1));
    const Value places = iota(op.graph(), keys.dim(1));
    mask = where(less(unsqueeze(places, 1), places), scalar(op.graph(), DType::kFloat32, -HUGE_VAL),
                 scalar(op.graph(), DType::kFloat32, 0.0));
  }
  const double scale = 1 / std::sqrt(static_cast<double>(queries.dim(-1).value_or(1)));
  return {attend(queries, keys, op.input("v"), scale, mask), {}, {}, {}};
}

// The operand `sin` or `cos` at each position, or if there is none, that function of the usual angles.
Value wave_at(const Call& op, Fn fn, Value positions, Dim width) {
  if (const Value table = op.optional_input(name_of(fn))) {
    const Dim rows = table.dim(table.rank() == 4 ? 1 : 0);
    require(may_equal(table.count(), rows * width), "'{}' must have rows of {}, but is {}", name_of(fn), width,
            table.shape());
    return gather(reshape(table, {rows, width}), positions, 0);
  }
  const Value exponents =
      cast(iota(op.graph(), width) / 2, DType::kFloat32) * -2 / static_cast<double>(width.value_or(1));
  const Value frequencies = apply(Fn::kPower, {like(exponents, op.real("rotary_emb_base")), exponents});
  return apply(fn, {unsqueeze(cast(positions, DType::kFloat32), -1) * frequencies});
}

// Turns each pair (a, b) into (-b, a). A pair is two neighbours, or else an entry from each half of the last axis.
Value quarter_turn(Value x, bool neighbours) {
  const auto [first, second, heads, width] = x.dims<4>();
  require(may_equal(width / 2 * 2, width), "a head of {} entries cannot be cut into pairs", width);
  const Value pairs = neighbours ? reshape(x, {first, second, heads, width / 2, 2}) : x;
  const Dim half = pairs.dim(-1) / 2;
  return reshape(concat({slice(pairs, -1, half, half) * -1, slice(pairs, -1, 0, half)}, -1), x.shape());
}

Results rotary_embedding(const Call& op) {
  require(!op.optional_input("sin") == !op.optional_input("cos"), "'sin' and 'cos' must be given together");
  const bool time_major = op.flag("time_major");
  const Value queries = op.input("q");
  const Value ids = op.optional_input("position_ids");
  const Value positions = ids ? ids : unsqueeze(iota(op.graph(), queries.dim(time_major ? 0 : 1)), 0);
  require(positions.rank() == 2, "the positions {} are not a matrix", positions.shape());
  Results results;
  for (const char* name : {"q", "k", "v"}) {
    const Value given = op.optional_input(name);
    results.emplace_back();
    if (!given) continue;
    const Value x = at_least_float32(given);
    const auto wave = [&](Fn fn) {
      const Value table = wave_at(op, fn, time_major ? swap_axes(positions, 0, 1) : positions, x.dim(-1));
      return broadcast(unsqueeze(cast(table, x.dtype()), 2), x.shape());
    };
    const Value turned = quarter_turn(x, op.flag("use_neox_rotary_style"));
    results.back() = cast(x * wave(Fn::kCos) + turned * wave(Fn::kSin), given.dtype());
  }
  return results;
}

// Of [batch, heads, queries, keys].
Value masked_softmax(const Call& op) {
  const Value x = op.input("x");
  require(x.rank() == 4, "the scores must have 4 dimensions, but are {}", x.type());
  const Value scores = at_least_float32(x);
  return cast(make(Softmax{3}, {scores + broadcast(cast(op.input("mask"), scores.dtype()), x.shape())}), x.dtype());
}

Value causal_softmax(const Call& op) {
  const Value x = op.input("X");
  require(x.rank() == 4 && may_equal(x.dim(2), x.dim(3)), "the scores must be squares in 4 dimensions, but are {}",
          x.type());
  const Value scores = at_least_float32(x);
  const Value places = iota(op.graph(), x.dim(3));
  const Value is_later = less(unsqueeze(places, 1), places);
  return cast(make(Softmax{3}, {where(is_later, like(scores, -HUGE_VAL), scores)}), x.dtype());
}

constexpr Composite kOps[] = {
    {"multihead_matmul", multihead_matmul},
    {"flash_attn", flash_attn},
    {"fused_rotary_position_embedding", rotary_embedding},
    {"fused_softmax_mask", masked_softmax},
    {"fused_softmax_mask_upper_triangle", causal_softmax},
};

}  // namespace

Family attention_ops() { return kOps; }

}  // namespace pirogue::core
