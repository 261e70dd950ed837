#include "libconvert/base/axes.h"
#include "libconvert/legacy/irregular/registry.h"

namespace pirogue::legacy {
namespace {

// Only the batch_size_like form can still fill a diagonal.
void uniform_random(OpTranslation& op) {
  if (op.attribute("diag_num", 0).integer() <= 0) return op.by_table();
  op.set_input("Input", {op.emit("full", {}, {{"shape", op.attribute("shape", Ints{})}})});
  op.by_table("uniform_random_batch_size_like");
}

void gaussian_random_batch_size_like(OpTranslation& op) {
  op.by_table("full_batch_size_like");
  op.set_input("x", {op.output("Out")});
  op.drop_output("Out");
  op.by_table();
}

// Before 3.0 the bounds were always two deviations from the mean.
void truncated_gaussian_random(OpTranslation& op) {
  const double mean = op.attribute("mean", 0.0).real();
  const double reach = 2 * op.attribute("std", 1.0).real();
  op.set_attribute("a", op.attribute("a", double{static_cast<float>(mean - reach)}));
  op.set_attribute("b", op.attribute("b", double{static_cast<float>(mean + reach)}));
  op.by_table();
}

// PIR's randint and randperm take no seed, so with one they are made from uniform floats.
void from_seeded_floats(OpTranslation& op) {
  if (op.attribute("seed", 0).integer() == 0) return op.by_table();
  const bool permutes = op.type() == "randperm";
  const ir::Attribute dtype = dtype_from_code(op.attribute("dtype", DType::kInt64));
  if (permutes) op.set_attribute("shape", op.attribute("n", {}).ints());
  const int64_t low = op.attribute("low", 0).integer();
  const int64_t high = op.attribute("high", 1).integer();
  require(low < high, "there are no integers from {} up to {}", low, high);
  op.set_attribute("min", static_cast<double>(low));
  op.set_attribute("max", static_cast<double>(high));
  op.set_attribute("dtype", DType::kFloat64);
  op.by_table("uniform");
  ir::Value*& out = op.output("Out");
  out = op.emit("cast", {permutes ? op.emit_all("argsort", {out}).at(1) : op.emit("floor", {out})}, {{"dtype", dtype}});
}

// The mask varies only along `axis`, so it is drawn by a dropout of ones in that shape.
void dropout_nd(OpTranslation& op) {
  ir::Value* const x = op.input("X");
  Ints others = axis_range(0, rank_of(x));
  for (const int64_t axis : op.attribute("axis", Ints{}).ints())
    others.erase(std::remove(others.begin(), others.end(), checked_axis(axis, rank_of(x))), others.end());
  if (others.empty()) return op.by_table();
  op.input("X") = op.emit("full_like", {op.emit("sum", {x, op.ints(others)}, {{"keepdim", true}}), op.number(1.0)});
  op.by_table();
  op.output("Out") = op.emit("multiply", {x, op.output("Out")});
}

constexpr Irregular kOps[] = {
    {"uniform_random", uniform_random},
    {"gaussian_random_batch_size_like", gaussian_random_batch_size_like},
    {"truncated_gaussian_random", truncated_gaussian_random},
    {"randint", from_seeded_floats},
    {"randperm", from_seeded_floats},
    {"dropout_nd", dropout_nd},
};

}  // namespace

std::span<const Irregular> irregular_random() { return kOps; }

}  // namespace pirogue::legacy
