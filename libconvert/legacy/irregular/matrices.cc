#include "libconvert/legacy/irregular/registry.h"

namespace pirogue::legacy {
namespace {

// Each head multiplies its own columns of X by its own rows of Y, or by its own columns if Y has too few rows for that.
// The products lie side by side.
void multiply_by_head(OpTranslation& op, int64_t heads) {
  const bool flips_x = op.attribute("transpose_X", false).flag();
  const bool flips_y = op.attribute("transpose_Y", false).flag();
  const auto size = [&](std::string_view slot, int64_t axis) {
    return op.input(slot)->type.tensor().shape[checked_axis(axis, rank_of(op.input(slot)))];
  };
  const Dim inner = size("X", flips_x ? -2 : -1);
  const Dim rows = size("Y", flips_y ? -1 : -2);
  const bool by_columns = !may_equal(inner, rows) || !may_equal(rows / heads * heads, rows);
  if (!by_columns && !(inner.known() && rows.known()))
    throw Unsupported("heads along an axis of unknown size are not supported");
  constexpr int64_t kMostHeads = 4096;
  require(heads <= kMostHeads, "{} heads are more than {}", heads, kMostHeads);
  const auto split = [&](std::string_view slot, bool along_last) {
    const int64_t axis = rank_of(op.input(slot)) - (along_last ? 1 : 2);
    return op.emit("split_with_num", {op.input(slot), op.number(axis)}, {{"num", heads}});
  };
  ir::Value* left = split("X", !flips_x);
  ir::Value* right = split("Y", flips_y != by_columns);
  std::vector<ir::Value*> products;
  for (int64_t head = 0; head < heads; ++head) {
    const auto own = [&](ir::Value* parts) { return op.emit("builtin.slice", {parts}, {{"index", head}}); };
    products.push_back(
        op.emit("matmul", {own(left), own(right)}, {{"transpose_x", flips_x}, {"transpose_y", flips_y}}));
  }
  op.set_output("Out", {op.emit("concat", {op.emit("builtin.combine", products), op.number(-1)})});
}

void matmul(OpTranslation& op) {
  if (const int64_t heads = op.attribute("head_number", 1).integer(); heads > 1) {
    multiply_by_head(op, heads);
  } else {
    op.by_table();
  }
  const ir::Attribute alpha = op.attribute("alpha", 1.0);
  if (alpha.real() != 1) op.output("Out") = op.emit("scale", {op.output("Out"), op.number(alpha)});
}

// Each operand is a matrix whose rows are its first `*_num_col_dims` dimensions.
void mul(OpTranslation& op) {
  const auto flatten = [&](ir::Value* value, int64_t first, int64_t last) {
    return first == last ? value : op.emit("flatten", {value}, {{"start_axis", first}, {"stop_axis", last}});
  };
  const int64_t x_rows = op.attribute("x_num_col_dims", 1).integer();
  const int64_t y_rows = op.attribute("y_num_col_dims", 1).integer();
  const Shape y_shape = op.input("Y")->type.tensor().shape;
  require(x_rows > 0 && y_rows > 0 && y_rows < std::ssize(y_shape), "the operands cannot be split at {} and {}", x_rows,
          y_rows);
  op.input("X") = flatten(op.input("X"), x_rows, rank_of(op.input("X")) - 1);
  op.input("Y") = flatten(flatten(op.input("Y"), y_rows, std::ssize(y_shape) - 1), 0, y_rows - 1);
  op.by_table();
  if (y_rows + 1 == std::ssize(y_shape)) return;
  Ints shape(std::min<int64_t>(x_rows, 64), 0);
  for (const Dim size : std::span(y_shape).subspan(y_rows)) shape.push_back(size.value_or(-1));
  op.output("Out") = op.emit("reshape", {op.output("Out"), op.ints(shape)});
}

// The mean over the pixels of the product of each channel of X with each of Y.
void fsp(OpTranslation& op) {
  for (const char* slot : {"X", "Y"})
    op.input(slot) = op.emit("flatten", {op.input(slot)}, {{"start_axis", 2}, {"stop_axis", 3}});
  ir::Value* pixels = op.emit("slice", {op.emit("shape", {op.input("X")}), op.ints({2}), op.ints({3})},
                              {{"axes", Ints{0}}, {"infer_flags", Ints{1}}});
  pixels = op.emit("cast", {pixels}, {{"dtype", op.input("X")->type.tensor().dtype}});
  op.set_attribute("trans_y", true);
  op.by_table();
  op.output("Out") = op.emit("divide", {op.output("Out"), pixels});
}

// For a single matrix, `Infos` has the shape [1].
void lu(OpTranslation& op) {
  op.by_table();
  if (op.has_output("Infos") && rank_of(op.output("Infos")) == 0)
    op.output("Infos") = op.emit("reshape", {op.output("Infos"), op.ints({1})});
}

void matrix_rank(OpTranslation& op) { op.by_table(op.has_input("TolTensor") ? "matrix_rank_tol" : "matrix_rank"); }

constexpr Irregular kOps[] = {
    {"matmul", matmul}, {"mul", mul}, {"fsp", fsp}, {"lu", lu}, {"matrix_rank", matrix_rank},
};

}  // namespace

std::span<const Irregular> irregular_matrices() { return kOps; }

}  // namespace pirogue::legacy
