#include <charconv>

#include "libconvert/legacy/irregular/registry.h"

namespace pirogue::legacy {
namespace {

// `value` is a float32; `str_value` has all the digits.
void read_exact_value(OpTranslation& op) {
  const std::string text = op.attribute("str_value", "").text();
  const char* const end = text.data() + text.size();
  int64_t integer = 0;
  double real = 0;
  if (const auto parsed = std::from_chars(text.data(), end, integer); parsed.ptr == end && parsed.ec == std::errc()) {
    op.set_attribute("value",
                     std::abs(integer) < int64_t{1} << 53 ? ir::Attribute(static_cast<double>(integer)) : integer);
  } else if (std::from_chars(text.data(), end, real).ec == std::errc()) {
    op.set_attribute("value", real);
  }
}

void fill_constant(OpTranslation& op) {
  read_exact_value(op);
  if (!op.has_input("ValueTensor") && !op.has_input("ShapeTensor") && !op.has_input("ShapeTensorList"))
    return op.by_table();
  if (!op.has_input("ValueTensor")) op.set_input("ValueTensor", {op.number(op.attribute("value", 0.0))});
  op.by_table("full_with_tensor");
}

void fill_constant_batch_size_like(OpTranslation& op) {
  read_exact_value(op);
  op.by_table();
}

// Older files have an attribute for each dtype.
void with_listed_values(OpTranslation& op) {
  for (const char* name :
       {"bool_values", "fp16_values", "fp32_values", "fp64_values", "int32_values", "int64_values"}) {
    if (const ir::Attribute values = op.attribute(name, Ints{}); !values.list().empty())
      op.set_attribute("values", values);
  }
  op.set_attribute("values", op.attribute("values", Ints{}));
  op.by_table();
}

void arange(OpTranslation& op) {
  op.set_attribute("dtype", op.input("Start")->type.tensor().dtype);
  op.by_table();
}

void split(OpTranslation& op) { op.by_table(op.attribute("num", 0).integer() > 0 ? "split_with_num" : "split"); }

// All the integers that some slots or an attribute give, as one int64 vector.
ir::Value* take_vector(OpTranslation& op, const std::string& slot, std::string_view attribute) {
  std::vector<ir::Value*> parts = op.take_input(slot + "List");
  if (const std::vector<ir::Value*> whole = op.take_input(slot); parts.empty()) parts = whole;
  if (parts.empty()) return op.ints(op.attribute(attribute, Ints{}).ints());
  for (ir::Value*& part : parts)
    part = op.emit("reshape", {op.emit("cast", {part}, {{"dtype", DType::kInt64}}), op.ints({-1})});
  return op.emit("concat", {op.emit("builtin.combine", parts), op.number(0)});
}

// Going backwards before 3.0, an end of -1 lies before the first element, and any other stops at that at the latest.
void adjust_backward_ends(OpTranslation& op) {
  const auto is_tensor = [&](const std::string& slot) { return op.has_input(slot) || op.has_input(slot + "List"); };
  const Ints axes = op.attribute("axes", Ints{}).ints();
  const Ints steps = op.attribute("strides", Ints{}).ints();
  Ints ends = op.attribute("ends", Ints{}).ints();
  if (!is_tensor("StridesTensor") && std::ranges::none_of(steps, [](int64_t step) { return step < 0; })) return;
  bool is_settled = !is_tensor("StridesTensor") && !is_tensor("EndsTensor") && ends.size() == axes.size() &&
                    steps.size() == axes.size();
  for (size_t i = 0; is_settled && i < axes.size(); ++i) {
    if (steps[i] > 0 || ends[i] >= 0) continue;
    const Dim size = op.input("Input")->type.tensor().shape[checked_axis(axes[i], rank_of(op.input("Input")))];
    is_settled = ends[i] == -1 || size.known();
    if (is_settled) ends[i] = ends[i] == -1 ? INT32_MIN : std::max<int64_t>(ends[i] + size.value(), 0);
  }
  if (is_settled) return op.set_attribute("ends", ends);
  ir::Value* const end = take_vector(op, "EndsTensor", "ends");
  ir::Value* const step = take_vector(op, "StridesTensor", "strides");
  const auto all = [&](int64_t value) { return op.ints(Ints(axes.size(), value)); };
  ir::Value* const shape = op.emit("cast", {op.emit("shape", {op.input("Input")})}, {{"dtype", DType::kInt64}});
  ir::Value* const inside =
      op.emit("maximum", {op.emit("add", {end, op.emit("gather", {shape, op.ints(axes), op.number(0)})}), all(0)});
  ir::Value* const backward = op.emit("where", {op.emit("equal", {end, all(-1)}), all(INT32_MIN), inside});
  ir::Value* const differs = op.emit("less_than", {op.emit("maximum", {end, step}), all(0)});
  op.set_input("EndsTensor", {op.emit("where", {differs, backward, end})});
  op.set_input("StridesTensor", {step});
}

void strided_slice(OpTranslation& op) {
  if (!op.attribute("saved_by_paddle3", false).flag()) adjust_backward_ends(op);
  op.by_table();
  const Ints dropped = op.attribute("decrease_axis", Ints{}).ints();
  if (!dropped.empty()) op.output("Out") = op.emit("squeeze", {op.output("Out"), op.ints(dropped)});
}

// The ids have a last dimension of 1, which the result does not keep.
void lookup_table(OpTranslation& op) {
  op.input("Ids") = op.emit("squeeze", {op.input("Ids"), op.ints({-1})});
  if (op.input("W")->type.tensor().dtype != DType::kInt16) return op.by_table();
  // Paddle 3 has no kernel for such a table.
  op.input("W") = op.emit("cast", {op.input("W")}, {{"dtype", DType::kFloat32}});
  op.by_table();
  op.output("Out") = op.emit("cast", {op.output("Out")}, {{"dtype", DType::kInt16}});
}

void one_hot(OpTranslation& op) {
  if (op.attribute("allow_out_of_range", false).flag()) throw Unsupported("'allow_out_of_range' is not supported");
  op.by_table();
  const DType dtype = dtype_from_code(op.attribute("dtype", -1)).dtype().value_or(DType::kFloat32);
  if (dtype != DType::kFloat32) op.output("Out") = op.emit("cast", {op.output("Out")}, {{"dtype", dtype}});
}

void one_hot_of_column(OpTranslation& op) {
  op.input("X") = op.emit("squeeze", {op.input("X"), op.ints({-1})});
  one_hot(op);
}

void set_value(OpTranslation& op) {
  // Going backwards, an end of -1 is the place before the first element here, and not the last element.
  Ints ends = op.attribute("ends", Ints{}).ints();
  const Ints steps = op.attribute("steps", Ints{}).ints();
  for (size_t i = 0; i < std::min(ends.size(), steps.size()); ++i) {
    if (ends[i] == -1 && steps[i] < 0 && !op.has_input("StepsTensorList")) ends[i] = INT32_MIN;
  }
  op.set_attribute("ends", ends);
  if (op.has_input("ValueTensor")) return op.by_table("set_value_with_tensor");
  with_listed_values(op);
}

// The axes before `axis` make the rows, and the others the columns. Either may be none.
void flatten_to_matrix(OpTranslation& op) {
  ir::Value*& x = op.input("X");
  if (rank_of(x) == 0) {  // Paddle makes this one a vector
    op.set_attribute("shape", Ints{1});
    return op.by_table("reshape");
  }
  const int64_t axis = op.attribute("axis", 1).integer();
  require(axis >= 0 && axis <= rank_of(x), "cannot flatten {} dimensions at axis {}", rank_of(x), axis);
  if (axis == rank_of(x)) x = op.emit("unsqueeze", {x, op.ints({-1})});
  if (axis == 0) x = op.emit("unsqueeze", {x, op.ints({0})});
  if (axis > 1) x = op.emit("flatten", {x}, {{"start_axis", 0}, {"stop_axis", axis - 1}});
  op.set_attribute("stop_axis", -1);
  op.by_table();
}

// The first expand_as repeats axes of any size. Expanding the result only checks that they came out even.
void tile_as(OpTranslation& op) {
  ir::Value* const shape = op.emit("shape", {op.input("target_tensor")});
  op.take_input("target_tensor");
  ir::Value* const repeats = op.emit("floor_divide", {shape, op.emit("shape", {op.input("X")})});
  op.input("X") = op.emit("tile", {op.input("X"), repeats});
  op.set_input("Shape", {shape});
  op.by_table();
}

void crop(OpTranslation& op) {
  for (ir::Value* model : op.take_input("Y")) op.set_input("Shape", {op.emit("shape", {model})});
  if (op.attribute("offsets", Ints{}).ints().empty()) op.set_attribute("offsets", Ints(rank_of(op.input("X")), 0));
  op.by_table();
}

// As pad3d with a depth of 1, which wants the width's paddings before the height's.
void pad2d(OpTranslation& op) {
  if (op.has_input("Paddings")) {
    ir::Value* const swapped = op.emit("roll", {op.input("Paddings"), op.ints({2})});
    op.input("Paddings") = op.emit("pad", {swapped, op.number(0.0)}, {{"paddings", Ints{0, 2}}});
  } else {
    const Ints paddings = op.attribute("paddings", Ints{}).ints();
    require(paddings.size() == 4, "'paddings' must be 4 integers, not {}", paddings);
    op.set_attribute("paddings", Ints{paddings[2], paddings[3], paddings[0], paddings[1], 0, 0});
  }
  if (op.attribute("mode", "").text() == "edge") op.set_attribute("mode", "replicate");
  const bool channels_last = op.attribute("data_format", "").text() == "NHWC";
  op.set_attribute("data_format", channels_last ? "NDHWC" : "NCDHW");
  const Ints depth{channels_last ? 1 : 2};
  op.input("X") = op.emit("unsqueeze", {op.input("X"), op.ints(depth)});
  op.by_table();
  op.output("Out") = op.emit("squeeze", {op.output("Out"), op.ints(depth)});
}

constexpr Irregular kOps[] = {
    {"fill_constant", fill_constant},
    {"fill_constant_batch_size_like", fill_constant_batch_size_like},
    {"assign_value", with_listed_values},
    {"set_value", set_value},
    {"flatten", flatten_to_matrix},
    {"flatten2", flatten_to_matrix},
    {"expand_as", tile_as},
    {"crop", crop},
    {"crop_tensor", crop},
    {"pad2d", pad2d},
    {"one_hot", one_hot_of_column},
    {"one_hot_v2", one_hot},
    {"split", split},
    {"strided_slice", strided_slice},
    {"lookup_table", lookup_table},
    {"range", arange},
    {"tril_triu", [](OpTranslation& op) { op.by_table(op.attribute("lower", true).flag() ? "tril" : "triu"); }},
};

}  // namespace

std::span<const Irregular> irregular_tensors() { return kOps; }

}  // namespace pirogue::legacy
