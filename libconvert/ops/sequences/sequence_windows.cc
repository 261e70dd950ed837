// Ops that look at a row's neighbours or its place in its sequence.
#include "libconvert/ops/layers/image.h"
#include "libconvert/ops/registry.h"
#include "libconvert/ops/sequences/sequence_offsets.h"
#include "libconvert/ops/tensors/places.h"

namespace pirogue::core {
namespace {

// [rows, length, ...]: for each row, `length` rows from `start` rows after it on. `margin` stands in outside the
// sequence. It is a single number, or has a row for each step before the sequence and then for each step past it.
Value windows(Value x, const Sequences& sequences, int64_t start, Dim length, Value margin) {
  Graph& graph = *x->graph;
  const Value sources = unsqueeze(iota(graph, sequences.rows), 1) + (iota(graph, length) + static_cast<double>(start));
  const Value first = unsqueeze(gather(sequences.starts(), sequences.owners(), 0), 1);
  const Value end = unsqueeze(gather(sequences.ends(), sequences.owners(), 0), 1);
  const Value is_before = less(sources, first);
  const Value is_outside = apply(Fn::kOr, {is_before, apply(Fn::kLessEqual, {end, sources})});
  Value stand_ins = dims_tensor(graph, {sequences.rows});
  if (margin.rank() > 0)
    stand_ins = stand_ins + as_real(std::max<int64_t>(-start, 0)) + sources - where(is_before, first, end);
  const Value table = margin.rank() > 0 ? concat({x, margin}, 0) : pad(x, 0, 0, 1, margin);
  return gather(table, where(is_outside, stand_ins, sources), 0);
}

// The matrix that the filter multiplies. Without `padding`, there are zeros outside the sequences.
Value context_matrix(const Call& op, Value padding) {
  const Value x = op.input("x");
  const auto [rows, width] = x.dims<2>();
  const int64_t start = op.integer("context_start");
  const int64_t length = op.integer("context_length");
  if (op.integer("context_stride") != 1)
    throw Unsupported("a context stride of {} is not supported", op.integer("context_stride"));
  require(length > 0 && may_equal(op.input("filter").dims<2>()[0], width * length),
          "the filter {} does not fit a context of {} rows of {}", op.input("filter").shape(), length, x.shape());
  if (padding) {
    const Shape needed{max(Dim(0) - start, 0) + max(Dim(start) + length - 1, 0), width};
    require(may_equal(padding.shape(), needed), "the padding must have the shape {}, not {}", needed, padding.shape());
  }
  const Value margin = padding ? padding : scalar(op.graph(), x.dtype(), 0.0);
  return reshape(windows(x, flat_sequences(op, "x"), start, length, margin), {rows, width * length});
}

Value sequence_conv(const Call& op) {
  const Value padding = op.flag("padding_trainable") ? op.input("padding_data") : Value();
  return matmul(context_matrix(op, padding), op.input("filter"));
}

Results sequence_conv_relu(const Call& op) {
  const Value context = context_matrix(op, {});
  const Value sums = matmul(context, op.input("filter"));
  return {apply(Fn::kRelu, {sums + reshape(op.input("bias"), {sums.dim(1)})}), Item(context, {})};
}

// `x` as a matrix with a row for each step. It has offsets, or else is [sequences, steps, width].
std::pair<Value, Sequences> steps_of(const Call& op) {
  const Value x = op.input("x");
  if (x.rank() == 3 && op.lod("x").empty())
    return {merge_leading(x, 2), equal_sequences(op.graph(), x.dim(0), x.dim(1))};
  require(x.rank() == 2, "'x' must have 2 dimensions with offsets or 3 without, not the shape {}", x.shape());
  return {x, flat_sequences(op, "x")};
}

// Each column is filtered on its own, looking ahead.
Value row_conv(const Call& op) {
  const auto [x, sequences] = steps_of(op);
  const Value filter = op.input("filter");
  const auto [length, width] = filter.dims<2>();
  require(may_equal(width, x.dim(1)), "the filter {} does not fit {}", filter.shape(), op.input("x").shape());
  const Value products = windows(x, sequences, 0, length, scalar(op.graph(), x.dtype(), 0.0)) * filter;
  return reshape(reduce(Reduction::kSum, products, {1}), op.input("x").shape());
}

Value sequence_enumerate(const Call& op) {
  const Value words = integer_column(op, "x");
  const int64_t length = op.integer("win_size");
  require(length > 0, "'win_size' must be positive, not {}", length);
  return windows(words, flat_sequences(op, "x"), 0, length, op.scalar("pad_value", words.dtype()));
}

// Sines fill the first half of a row and cosines the second, with divisors that grow from 1 to 10000.
Value add_position_encoding(const Call& op) {
  const auto [x, sequences] = steps_of(op);
  const Dim half = x.dim(1) / 2;
  require(may_equal(half * 2, x.dim(1)), "rows must have an even size, not {}", x.dim(1));
  const Value column = cast(iota(op.graph(), half), DType::kFloat64);
  const Value exponents = half == 1 ? column + 1 : column / (as_real(half) - 1);
  const Value angles =
      unsqueeze(cast(sequences.positions(), DType::kFloat64), 1) / apply(Fn::kPower, {like(column, 10000), exponents});
  const Value waves = concat({apply(Fn::kSin, {angles}), apply(Fn::kCos, {angles})}, 1);
  return reshape(x * op.real("alpha") + cast(waves * op.real("beta"), x.dtype()), op.input("x").shape());
}

// Each image becomes the sequence of its patches. In a batch of several, `y` may say how much of each is real.
Results im2sequence(const Call& op) {
  Value x = op.input("x");
  const Dim images = x.dims<4>()[0];
  const Ints kernel = positive_sizes(op, "kernels", 2);
  const Ints strides = positive_sizes(op, "strides", 2);
  const Ints paddings = op.ints("paddings");  // top, left, bottom, right
  require(paddings.size() == 4, "'paddings' must be 4 integers, not {}", paddings);
  const auto sweep = [=](int64_t axis, Dim size) {
    return sweep_of({kernel[axis], strides[axis]}, size + paddings[axis] + paddings[2 + axis], {0, 0});
  };
  for (const int64_t axis : {1, 0}) {
    const Value sources = sources_of(op.graph(), sweep(axis, x.dim(2 + axis)));
    x = gather(pad(x, 2 + axis, paddings[axis], paddings[2 + axis], like(x, 0)), sources, 2 + axis);
  }
  const Shape grid{x.dim(3), x.dim(5)};
  const Sequences whole = equal_sequences(op.graph(), images, grid[0] * grid[1]);
  const Value patches = reshape(transpose(x, {0, 3, 5, 1, 2, 4}), {whole.rows, x.dim(1) * kernel[0] * kernel[1]});
  const Value sizes = op.optional_input("y");
  if (!sizes || images == 1) return {Item(patches, {whole.offsets})};

  require(may_equal(sizes.count(), images * 2), "{} is not a height and a width for each of {} images", sizes.shape(),
          images);
  const auto choose = [=, scale = positive_sizes(op, "out_stride", 2)](const IntLists& in, Selection& out) {
    for (int64_t image = 0; image < images.value(); ++image) {
      const auto steps = [&](int64_t axis) {
        const int64_t size = in[0][2 * image + axis];
        const Dim count = size >= 0 ? sweep(axis, ceil_div(Dim(size), scale[axis])).outputs : -1;
        require(may_reach(count, 0) && may_reach(grid[axis], count), "the real size {} does not fit image {}", size,
                image);
        return count.value();
      };
      const int64_t width = steps(1);
      for (int64_t y = 0, height = steps(0); y < height; ++y)
        out.add_rows(((grid[0] * image + y) * grid[1]).value(), width);
      out.end_sequence();
    }
  };
  return {select_rows(op, patches, {sizes}, choose)};
}

constexpr Composite kOps[] = {
    {"sequence_conv", sequence_conv},
    {"fusion_seqconv_eltadd_relu", sequence_conv_relu},
    {"row_conv", row_conv},
    {"legacy.sequence_enumerate", sequence_enumerate},
    {"add_position_encoding", add_position_encoding},
    {"im2sequence", im2sequence},
};

}  // namespace

Family sequence_window_ops() { return kOps; }

}  // namespace pirogue::core
