#include <charconv>

#include "libconvert/base/axes.h"
#include "libconvert/legacy/irregular/registry.h"

namespace pirogue::legacy {
namespace {

// `axis` says where the smaller operand's dimensions start among the larger one's.
void broadcast_at_axis(OpTranslation& op) {
  const int64_t axis = op.attribute("axis", -1).integer();
  if (axis != -1) {
    const bool x_is_smaller = rank_of(op.input("X")) < rank_of(op.input("Y"));
    const int64_t rank = rank_of(op.input(x_is_smaller ? "Y" : "X"));
    ir::Value*& smaller = op.input(x_is_smaller ? "X" : "Y");
    const Shape shape = smaller->type.tensor().shape;
    const int64_t own = std::ssize(shape);
    require(axis >= 0 && axis <= rank, "there is no axis {} in {} dimensions", axis, rank);
    const int64_t trailing = rank - own - axis;
    if (own > 0 && own < rank && trailing != 0) {
      // A reshape to a constant is what Paddle's own passes recognise as a bias.
      if (is_known(shape)) {
        Ints sizes(axis, 1);
        for (const Dim size : shape) sizes.push_back(size.value());
        sizes.resize(rank, 1);  // dimensions of 1 may overhang
        smaller = op.emit("reshape", {smaller, op.ints(sizes)});
      } else {
        require(trailing > 0, "{} does not fit at axis {} of {} dimensions", shape, axis, rank);
        smaller = op.emit("unsqueeze", {smaller, op.ints(axis_range(own, own + trailing))});
      }
    }
  }
  op.by_table();
}

void reduce(OpTranslation& op) {
  if (op.attribute("reduce_all", false).flag()) {
    op.take_input("dim");
    op.set_attribute("dim", Ints{});
  }
  const ir::Attribute dtype = op.attribute("out_dtype", -1);
  if (op.type() != "reduce_sum" && dtype.integer() >= 0)
    op.input("X") = op.emit("cast", {op.input("X")}, {{"dtype", dtype_from_code(dtype)}});
  op.by_table();
}

// In inference the running statistics are written back unchanged, and must stay constants.
void batch_norm(OpTranslation& op) {
  const auto is_set = [&](std::string_view flag) { return op.attribute(flag, false).flag(); };
  const bool trains = !is_set("use_global_stats") && (!is_set("is_test") || is_set("trainable_statistics"));
  if (!trains) op.take_input("MomentumTensor");
  op.expect("fuse_with_relu", false);
  op.by_table("batch_norm");
  if (trains) return;
  op.drop_output("MeanOut");
  op.drop_output("VarianceOut");
}

void hard_swish(OpTranslation& op) {
  op.expect("threshold", 6.0);
  op.expect("scale", 6.0);
  op.expect("offset", 3.0);
  op.by_table();
}

void relu6(OpTranslation& op) {
  op.set_attribute("t_min", 0.0);
  op.set_attribute("t_max", op.attribute("threshold", 6.0));
  op.by_table(op.attribute("threshold", 6.0).real() == 6 ? "relu6" : "hardtanh");
}

void swish(OpTranslation& op) {
  const ir::Attribute beta = op.attribute("beta", 1.0);
  if (beta.real() == 1) return op.by_table();
  op.set_input("Y", {op.emit("sigmoid", {op.emit("scale", {op.input("X"), op.number(beta)})})});
  op.by_table("multiply");
}

// The first versions of isnan, isinf and isfinite give one answer for the whole tensor.
void test_whole_tensor(OpTranslation& op) {
  op.input("X") = op.emit(op.type(), {op.input("X")});
  op.set_attribute("dim", Ints{});
  op.by_table(op.type() == "isfinite" ? "all" : "any");
  op.output("Out") = op.emit("reshape", {op.output("Out"), op.ints({1})});
}

// The tolerances are written as text, since attributes could not hold a double.
void compare_within_tolerance(OpTranslation& op) {
  for (const auto& [name, fallback] : {std::pair{"rtol", "1e-5"}, std::pair{"atol", "1e-8"}}) {
    const ir::Attribute given = op.attribute(name, fallback);
    if (!given.is<std::string>()) continue;
    const std::string& text = given.text();
    double tolerance = 0;
    require(std::from_chars(text.data(), text.data() + text.size(), tolerance).ec == std::errc(),
            "'{}' = {} is not a number", name, given);
    op.set_attribute(name, tolerance);
  }
  op.by_table();
}

void fc(OpTranslation& op) {
  op.expect("use_quantizer", false);
  op.by_table();
}

// PIR's einsum takes only letters, so "..." is spelled out in unused ones, which line up from the last axis.
void einsum(OpTranslation& op) {
  constexpr std::string_view kEllipsis = "...";
  std::string equation = op.attribute("equation", "").text();
  std::string unused = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
  std::erase_if(unused, [&](char letter) { return equation.find(letter) != std::string::npos; });
  const std::vector<ir::Value*> operands = op.take_input("Operands");
  int64_t most_unnamed = 0;
  for (size_t i = 0, start = 0; i <= operands.size() && start < equation.size(); ++i) {
    const std::string subscripts = equation.substr(start, equation.find_first_of(",>", start) - start);
    if (const size_t dots = subscripts.find(kEllipsis); dots != std::string::npos) {
      const int64_t named =
          std::ranges::count_if(subscripts, [](char symbol) { return symbol != '.' && symbol != '-'; });
      const int64_t unnamed = i < operands.size() ? rank_of(operands[i]) - named : most_unnamed;
      require(unnamed >= 0 && unnamed <= std::ssize(unused), "'{}' does not fit its operand", subscripts);
      most_unnamed = std::max(most_unnamed, unnamed);
      equation.replace(start + dots, kEllipsis.size(), unused.substr(unused.size() - unnamed));
    }
    start = std::min(equation.find_first_of(",>", start), equation.size()) + 1;
  }
  if (!operands.empty()) op.set_input("Operands", operands);
  op.set_attribute("equation", equation);
  op.by_table();
}

constexpr Irregular kOps[] = {
    {"elementwise_add", broadcast_at_axis},
    {"elementwise_sub", broadcast_at_axis},
    {"elementwise_mul", broadcast_at_axis},
    {"elementwise_div", broadcast_at_axis},
    {"elementwise_max", broadcast_at_axis},
    {"elementwise_min", broadcast_at_axis},
    {"elementwise_pow", broadcast_at_axis},
    {"elementwise_floordiv", broadcast_at_axis},
    {"elementwise_mod", broadcast_at_axis},
    {"elementwise_fmax", broadcast_at_axis},
    {"elementwise_fmin", broadcast_at_axis},
    {"elementwise_heaviside", broadcast_at_axis},
    {"grad_add", broadcast_at_axis},
    {"equal", broadcast_at_axis},
    {"not_equal", broadcast_at_axis},
    {"less_than", broadcast_at_axis},
    {"less_equal", broadcast_at_axis},
    {"greater_than", broadcast_at_axis},
    {"greater_equal", broadcast_at_axis},
    {"reduce_sum", reduce},
    {"reduce_mean", reduce},
    {"reduce_max", reduce},
    {"reduce_min", reduce},
    {"reduce_prod", reduce},
    {"reduce_all", reduce},
    {"reduce_any", reduce},
    {"reduce_amax", reduce},
    {"reduce_amin", reduce},
    {"frobenius_norm", reduce},
    {"batch_norm", batch_norm},
    {"sync_batch_norm", batch_norm},
    {"hard_swish", hard_swish},
    {"relu6", relu6},
    {"swish", swish},
    {"isnan", test_whole_tensor},
    {"isinf", test_whole_tensor},
    {"isfinite", test_whole_tensor},
    {"isclose", compare_within_tolerance},
    {"allclose", compare_within_tolerance},
    {"fc", fc},
    {"einsum", einsum},
};

}  // namespace

std::span<const Irregular> irregular_math() { return kOps; }

}  // namespace pirogue::legacy
