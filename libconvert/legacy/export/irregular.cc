// The ops that need more than their row of the op table to become legacy ops.
#include <cmath>

#include "libconvert/formats/dtype_codes.h"
#include "libconvert/legacy/export/op_export.h"

namespace pirogue::legacy {
namespace {

using List = ir::Attribute::List;

// The value is a float32, so its digits go beside it as text.
void set_exact_value(OpExport& op, const ir::Attribute& value) {
  const DType dtype = op.result_dtype();
  const bool is_whole = !is_float(dtype) && !is_complex(dtype) && std::abs(value.real()) < 0x1p63;
  const bool is_short = dtype != DType::kFloat64 && value.is_float32();
  op.set_attribute("value", double{static_cast<float>(value.real())});
  op.set_attribute("str_value", !value.is<double>()        ? std::to_string(value.integer())
                                : is_whole                 ? std::to_string(static_cast<int64_t>(value.real()))
                                : std::isnan(value.real()) ? "nan"
                                : is_short                 ? name_of(value)
                                                           : fmt::format("{}", value.real()));
  op.skip("value");
}

void full(OpExport& op) {
  set_exact_value(op, op.op().attribute("value"));
  op.by_table();
}

void full_with_tensor(OpExport& op) {
  if (const std::optional<List> value = op.constant("value"); value && value->size() == 1)
    set_exact_value(op, value->front());
  op.by_table("fill_constant");
}

void full_batch_size_like(OpExport& op) {
  set_exact_value(op, op.op().attribute("value"));
  op.by_table();
}

void add_listed_values(OpExport& op, const std::string& name, const TensorType& type, const List& values) {
  constexpr std::array<std::pair<DType, const char*>, 5> kLists{{{DType::kBool, "bool_values"},
                                                                 {DType::kInt32, "int32_values"},
                                                                 {DType::kInt64, "int64_values"},
                                                                 {DType::kFloat32, "fp32_values"},
                                                                 {DType::kFloat64, "fp64_values"}}};
  const auto* list = std::ranges::find_if(kLists, [&](const auto& entry) { return entry.first == type.dtype; });
  if (list == kLists.end()) throw Unsupported("Paddle 2.6 cannot list values of {}", type.dtype);
  op.builder().add(
      {{"assign_value"},
       {},
       {{"Out", {name}}},
       {{"shape", known_sizes(type.shape)}, {"dtype", codes_of(type.dtype).legacy}, {list->second, values}}});
}

void listed_values(OpExport& op) {
  const ir::Value* result = op.op().results[0];
  const ir::Attribute& values = op.op().attribute(op.op().name == "pd_op.assign_value" ? "values" : "value");
  add_listed_values(op, op.builder().define(result)[0], result->type.tensor(),
                    values.is<List>() ? values.list() : List{values});
}

void cast(OpExport& op) {
  op.set_attribute("in_dtype", codes_of(op.operand("x")->type.tensor().dtype).legacy);
  op.by_table();
}

void reduce(OpExport& op) {
  if (std::ranges::count(op.operand("x")->type.tensor().shape, Dim(0)) > 0)
    throw Unsupported("Paddle 2.6 cannot reduce an empty tensor");
  const bool is_operand = op.op().operands.size() > 1;
  const std::optional<List> axes = is_operand ? op.constant("axis") : op.op().attribute("axis").list();
  if (axes && axes->empty()) op.set_attribute("reduce_all", true);
  op.by_table();
}

void slice(OpExport& op) {
  // Steps that are known have been made positive.
  if (op.op().name == "pd_op.strided_slice" && !op.constant("strides")) {
    const std::optional<List> ends = op.constant("ends");
    if (!ends || std::ranges::any_of(*ends, [](const ir::Attribute& end) { return end.real() < 0; }))
      throw Unsupported("Paddle 2.6 reads a negative end otherwise if a step turns out negative");
  }
  const bool is_constant = std::all_of(op.op().signature->operands.begin() + 1, op.op().signature->operands.end(),
                                       [&](const Field& bound) { return op.constant(bound.name).has_value(); });
  op.set_attribute("infer_flags", Ints(op.op().attribute("axes").ints().size(), is_constant ? 1 : -1));
  op.by_table();
}

void set_value(OpExport& op) {
  op.set_attribute("dtype", codes_of(op.result_dtype()).legacy);
  // Going backwards, an end of -1 would be the place before the first element.
  const std::optional<List> steps = op.constant("steps");
  std::optional<List> ends = op.constant("ends");
  for (size_t i = 0; steps && ends && i < std::min(steps->size(), ends->size()); ++i) {
    if ((*steps)[i].integer() < 0 && (*ends)[i].integer() == -1)
      throw Unsupported("Paddle 2.6 reads an end of -1 otherwise");
  }
  op.by_table("set_value");
}

void batch_norm(OpExport& op) {
  op.write_in_place("mean_out");
  op.write_in_place("variance_out");
  op.by_table();
}

void arange(OpExport& op) {
  op.skip("dtype");
  op.by_table();
}

void triangle(OpExport& op) {
  op.set_attribute("lower", op.op().name == "pd_op.tril");
  op.by_table("tril_triu");
}

// The kernel copies its operand only the first time, unless that is its result too.
void index_put(OpExport& op) {
  const Names result = op.builder().define(op.op().results[0]);
  op.builder().assign(op.builder().name_of(op.operand("x")), result[0]);
  op.builder().add({{"index_put"},
                    {{"x", result},
                     {"indices", op.builder().names_of(op.operand("indices"))},
                     {"value", op.builder().names_of(op.operand("value"))}},
                    {{"out", result}},
                    {{"accumulate", op.op().attribute("accumulate").flag()}}});
}

void unstack(OpExport& op) {
  op.set_attribute("num", std::ssize(op.op().results[0]->type.tensors));
  op.by_table();
}

// Here the dropout state is only an output.
void rnn(OpExport& op) {
  op.skip("dropout_state_in");
  op.set_output("DropoutState", {op.builder().scratch("rnn.dropout_state", ir::Type::of({DType::kUint8, {}}))});
  op.by_table();
}

void unique(OpExport& op) {
  op.set_attribute("is_sorted", true);  // the PIR op sorts whatever this says
  op.by_table();
}

void truncated_gaussian(OpExport& op) {
  for (const auto& [bound, deviations] : {std::pair{"a", -2}, std::pair{"b", 2}}) {
    const double usual = op.op().attribute("mean").real() + deviations * op.op().attribute("std").real();
    if (static_cast<float>(usual) != static_cast<float>(op.op().attribute(bound).real()))
      throw Unsupported("Paddle 2.6 always cuts off at two deviations");
    op.skip(bound);
  }
  op.by_table();
}

void unpool(OpExport& op) {
  op.set_attribute("unpooling_type", "max");
  op.by_table();
}

void array_write(OpExport& op) {
  op.skip("array");
  op.write_in_place("out");
  op.by_table();
}

void array_slice(OpExport& op) {
  op.set_attribute("axes", Ints{0});
  op.set_attribute("infer_flags", Ints{-1});
  if (op.op().name == "pd_op.slice_array_dense") {
    op.set_attribute("ends", Ints{INT32_MAX});
    op.set_attribute("decrease_axis", Ints{0});
  }
  op.by_table("slice");
}

void combine(OpExport& op) {
  Names names;
  for (const ir::Value* entry : op.op().operands) names.push_back(op.builder().name_of(entry));
  op.builder().alias(op.op().results[0], names);
}

void take_apart(OpExport& op) {
  const Names names = op.builder().names_of(op.op().operands[0]);
  auto next = static_cast<size_t>(op.op().name == "builtin.slice" ? op.op().attribute("index").integer() : 0);
  for (const ir::Value* result : op.op().results) {
    require(next < names.size(), "the length of its list cannot be worked out");
    op.builder().alias(result, {names[next++]});
  }
}

void select_input(OpExport& op) {
  Names choices;
  for (const ir::Value* choice : std::span(op.op().operands).subspan(1))
    choices.push_back(op.builder().name_of(choice));
  op.set_input("X", choices);
  op.by_table();
}

void declare_only(OpExport& op) { op.builder().define(op.op().results[0]); }

constexpr std::pair<std::string_view, void (*)(OpExport&)> kIrregular[] = {
    {"builtin.combine", combine},
    {"builtin.slice", take_apart},
    {"builtin.split", take_apart},
    {"legacy.unset", declare_only},
    {"create_array", declare_only},
    {"select_input", select_input},
    {"array_write_", array_write},
    {"assign_array", [](OpExport& op) { op.by_table("assign"); }},
    {"slice_array", array_slice},
    {"slice_array_dense", array_slice},
    {"full", full},
    {"full_with_tensor", full_with_tensor},
    {"full_batch_size_like", full_batch_size_like},
    {"full_int_array", listed_values},
    {"assign_value", listed_values},
    {"arange", arange},
    {"cast", cast},
    {"sum", reduce},
    {"mean", reduce},
    {"max", reduce},
    {"min", reduce},
    {"prod", reduce},
    {"all", reduce},
    {"any", reduce},
    {"amax", reduce},
    {"amin", reduce},
    {"frobenius_norm", reduce},
    {"slice", slice},
    {"strided_slice", slice},
    {"set_value", set_value},
    {"set_value_with_tensor", set_value},
    {"split_with_num", [](OpExport& op) { op.by_table("split"); }},
    {"index_put", index_put},
    {"unstack", unstack},
    {"tril", triangle},
    {"triu", triangle},
    {"batch_norm", batch_norm},
    {"rnn", rnn},
    {"unpool", unpool},
    {"unpool3d", unpool},
    {"deformable_conv",
     [](OpExport& op) { op.by_table(op.operand("mask") != nullptr ? "deformable_conv" : "deformable_conv_v1"); }},
    {"unique", unique},
    {"truncated_gaussian_random", truncated_gaussian},
    {"repeat_interleave_with_tensor_index", [](OpExport& op) { op.by_table("repeat_interleave"); }},
};

}  // namespace

void export_op(OpExport& op) {
  const std::string_view name = op.op().signature->short_name();
  const auto* irregular = std::ranges::find_if(kIrregular, [&](const auto& entry) { return entry.first == name; });
  irregular != std::end(kIrregular) ? irregular->second(op) : op.by_table();
}

}  // namespace pirogue::legacy
