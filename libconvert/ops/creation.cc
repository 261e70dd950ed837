#include <cmath>

#include "libconvert/ops/registry.h"

namespace pirogue::core {
namespace {

Value full(const Call& op) { return broadcast(op.scalar("value", op.dtype("dtype")), op.dims("shape")); }

Value full_like(const Call& op) {
  const Value x = op.input("x");
  return broadcast(op.scalar("value", op.optional_dtype("dtype").value_or(x.dtype())), x.shape());
}

Value listed_values(const Call& op) {
  return attribute_tensor(op.graph(), op.op().attribute("values"), {op.dtype("dtype"), op.dims("shape")});
}

Dim range_length(const Call& op, DType dtype) {
  if (is_integer(dtype)) {
    const Dim step = op.dims("step").at(0);
    const Dim distance = op.dims("end").at(0) - op.dims("start").at(0);
    require(step != 0, "the step is 0");
    return max(may_reach(step, 0) ? ceil_div(distance, step) : ceil_div(0 - distance, 0 - step), 0);
  }
  try {
    const auto round = [&](double value) { return dtype == DType::kFloat64 ? value : static_cast<float>(value); };
    const auto bound = [&](std::string_view name) { return round(op.reals(name).at(0)); };
    const double length = std::ceil(round(round(bound("end") - bound("start")) / bound("step")));
    require(length < 0x1p62, "a range from {} to {} by {} has no end", bound("start"), bound("end"), bound("step"));
    return static_cast<int64_t>(std::max(length, 0.0));
  } catch (const NotYetKnown&) {
    return {};
  }
}

Value arange(const Call& op) {
  const DType dtype = op.dtype("dtype");
  const Value start = op.scalar("start", dtype);
  const Value step = op.scalar("step", dtype);
  op.scalar("end", dtype);  // checks that it is one number
  return cast(iota(op.graph(), range_length(op, dtype)), dtype) * step + start;
}

Value shape64(const Call& op) { return dims_tensor(op.graph(), op.input("input").shape()); }

constexpr Composite kOps[] = {
    {"full", full},
    {"full_with_tensor", full},
    {"full_int_array",
     [](const Call& op) { return cast(dims_tensor(op.graph(), op.dims("value")), op.dtype("dtype")); }},
    {"full_like", full_like},
    {"assign_value", listed_values},
    {"assign_value_", listed_values},
    {"assign", [](const Call& op) { return op.input("x"); }},
    {"arange", arange},
    {"shape", [](const Call& op) { return cast(shape64(op), DType::kInt32); }},
    {"shape64", shape64},
};

}  // namespace

Family creation_ops() { return kOps; }

}  // namespace pirogue::core
