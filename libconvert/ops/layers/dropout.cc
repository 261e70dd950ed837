// Ops that add noise in training, and draw nothing in inference.
#include "libconvert/ops/registry.h"
#include "libconvert/ops/tensors/random.h"
#include "libconvert/ops/tensors/selection.h"

namespace pirogue::core {
namespace {

Value dropout_key(const Call& op) {
  if (!op.optional_input("seed_tensor"))
    return op.flag("fix_seed") ? op.scalar("seed", DType::kInt64) : op.random_key();
  const Value seed = op.scalar("seed_tensor", DType::kInt64);
  return where(cast(seed, DType::kBool), seed, op.random_key());
}

Results dropout(const Call& op) {
  const Value x = op.input("x");
  const std::string_view mode = op.text("mode");
  const bool upscales = mode == "upscale_in_train";
  require(upscales || mode == "downgrade_in_infer" || mode == "downscale_in_infer", "'{}' is not a mode of dropout",
          mode);
  const Value rate = op.scalar("p", DType::kFloat32);
  const Value share_kept = cast(like(rate, 1) - rate, x.dtype());
  if (op.flag("is_test") || is_number(rate, 0))
    return {upscales ? x : x * share_kept, broadcast(scalar(op.graph(), DType::kUint8, 1.0), x.shape())};
  require_within(op, rate, 0, 1, "the probability of dropping");
  const Value is_kept = less(cast(rate, DType::kFloat64), unit_draws(dropout_key(op), x.shape()));
  // At a rate of 1 nothing is kept, but a division by 0 would still spoil the gradient.
  const Value divisor = where(less(rate, like(rate, 1)), share_kept, like(share_kept, 1));
  return {where(is_kept, upscales ? x / divisor : x, like(x, 0)), cast(is_kept, DType::kUint8)};
}

// A leaky relu with random slopes, or in inference their mean.
Results rrelu(const Call& op) {
  const Value x = op.input("x");
  const double lower = op.real("lower");
  const double upper = op.real("upper");
  require(lower >= 0 && lower <= upper && upper <= 1, "the slopes cannot run from {} to {}", lower, upper);
  const Value slopes = op.flag("is_test")
                           ? like(x, static_cast<float>(lower + upper) / 2)
                           : uniform_draws(op.random_key(), x.type(), op.scalar("lower", DType::kFloat64),
                                           op.scalar("upper", DType::kFloat64));
  const Value factors = where(less(x, like(x, 0)), slopes, like(x, 1));
  return {x * factors, factors};
}

constexpr Composite kOps[] = {{"dropout", dropout, true}, {"rrelu", rrelu, true}};

}  // namespace

Family dropout_ops() { return kOps; }

}  // namespace pirogue::core
