#include <cmath>

#include "libconvert/ops/registry.h"
#include "libconvert/ops/tensors/places.h"

namespace pirogue::core {
namespace {

Value full(const Call& op) { return broadcast(op.scalar("value", op.dtype("dtype")), op.dims("shape")); }

Value full_like(const Call& op) {
  const Value x = op.input("x");
  return broadcast(op.scalar("value", op.optional_dtype("dtype").value_or(x.dtype())), x.shape());
}

Value fill(const Call& op) {
  const Value x = op.input("x");
  return broadcast(op.scalar("value", x.dtype()), x.shape());
}

// A batch with offsets is as large as its number of sequences, and only a feed tells whether it has any.
Results full_batch_size_like(const Call& op) {
  const int64_t axis = op.integer("input_dim_idx");
  const bool counts_sequences = axis == 0 && (!op.is_running() || !op.lod("input").empty());
  Shape shape = op.dims("shape");
  shape[checked_axis(op.integer("output_dim_idx"), std::ssize(shape))] =
      counts_sequences ? op.offsets("input").dim(0) - 1 : op.input("input").dim(axis);
  return {Item(broadcast(op.scalar("value", op.dtype("dtype")), shape), {})};
}

Value copy(const Call& op) { return op.input("x"); }

Value listed_values(const Call& op) {
  return attribute_tensor(op.graph(), op.op().attribute("values"), {op.dtype("dtype"), op.dims("shape")});
}

// For bounds that only the running program knows, such as a loop's counter. Only the length is asked for, so one
// compilation serves every start. It is -1 if the bounds are bad.
int64_t length_at_run_time(const Call& op, DType dtype) {
  const DType wide = is_integer(dtype) ? DType::kInt64 : dtype == DType::kFloat64 ? dtype : DType::kFloat32;
  const Value start = op.scalar("start", wide);
  const Value end = op.scalar("end", wide);
  const Value step = op.scalar("step", wide);
  const Value stands_still = apply(Fn::kEqual, {step, like(step, 0)});
  const Value divisor = where(stands_still, like(step, 1), step);
  const Value length = is_integer(wide) ? apply(Fn::kFloorDivide, {start - end, divisor}) * -1
                                        : apply(Fn::kCeil, {(end - start) / divisor});
  const Value overflows = apply(Fn::kNotEqual, {less(start, end), less(start - end, like(end, 0))});
  const Value finite = where(less(length, like(length, 0x1p62)), apply(Fn::kRelu, {length}), like(length, -1));
  const Value checked = where(apply(Fn::kOr, {stands_still, overflows}), like(length, -1), finite);
  return op.sizes_in(cast(checked, DType::kInt64))[0].value();
}

Dim range_length(const Call& op, DType dtype) {
  require_real(dtype);
  const auto varies = [&](std::string_view name) { return !op.input(name)->is_constant; };
  if (op.is_running() && (varies("start") || varies("end") || varies("step"))) {
    // Bad bounds go on, for the error to name them.
    if (const int64_t length = length_at_run_time(op, dtype); length >= 0) return length;
  }
  if (is_integer(dtype)) {
    const Dim step = op.dim("step");
    const Dim distance = op.dim("end") - op.dim("start");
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

// Each half is counted from its own end, so that both ends are exact.
Value evenly_spaced(const Call& op, Dim count) {
  const DType dtype = op.dtype("dtype");
  require_real(dtype);
  require(may_reach(count, 0), "cannot make {} numbers", count);
  const Value start = cast(op.scalar("start", dtype), DType::kFloat64);
  const Value stop = cast(op.scalar("stop", dtype), DType::kFloat64);
  const auto last = static_cast<double>(max(count - 1, 1).value_or(1));
  const Value step = (stop - start) / last;
  const Value place = cast(iota(op.graph(), count), DType::kFloat64);
  return where(less(place, like(place, last / 2)), start + step * place, stop + step * (place - last));
}

Value linspace(const Call& op) { return cast(evenly_spaced(op, op.dim("number")), op.dtype("dtype")); }

Value logspace(const Call& op) {
  const DType dtype = op.dtype("dtype");
  const Value base = cast(op.scalar("base", dtype), DType::kFloat64);
  return cast(apply(Fn::kPower, {base, evenly_spaced(op, op.dim("num"))}), dtype);
}

Value shape64(const Call& op) { return dims_tensor(op.graph(), op.input("input").shape()); }

Value numel(const Call& op) { return reshape(dims_tensor(op.graph(), {op.input("x").count()}), {}); }

Value is_empty(const Call& op) {
  const Value count = numel(op);
  return apply(Fn::kEqual, {count, like(count, 0)});
}

constexpr Composite kOps[] = {
    {"full", full},
    {"full_with_tensor", full},
    {"full_int_array",
     [](const Call& op) { return cast(dims_tensor(op.graph(), op.dims("value")), op.dtype("dtype")); }},
    {"full_like", full_like},
    {"assign_value", listed_values},
    {"assign_value_", listed_values},
    {"assign", copy},
    {"print", [](const Call& op) { return op.input("in"); }},  // it shows nothing
    {"assign_out_", copy},
    {"share_data", copy},
    {"memcpy", copy},
    {"memcpy_d2h", copy},
    {"memcpy_h2d", copy},
    {"arange", arange},
    {"shape", [](const Call& op) { return cast(shape64(op), DType::kInt32); }},
    {"shape64", shape64},
    {"fill", fill},
    {"full_batch_size_like", full_batch_size_like},
    {"linspace", linspace},
    {"logspace", logspace},
    {"numel", numel},
    {"is_empty", is_empty},
};

}  // namespace

Family creation_ops() { return kOps; }

}  // namespace pirogue::core
