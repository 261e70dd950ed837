#include "libconvert/ops/image.h"
#include "libconvert/ops/registry.h"

namespace pirogue::core {
namespace {

// A 0 copies the input's size, and one -1 takes what is left.
Value reshape_op(const Call& op) {
  const Value x = op.input("x");
  const Shape wanted = op.dims("shape");
  Shape shape = wanted;
  Shape uncopied = x.shape();
  Dim given = 1;
  Dim* rest = nullptr;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] == 0 && x.count() != 0) {
      require(axis < uncopied.size(), "cannot reshape {} to {}", x.shape(), wanted);
      shape[axis] = std::exchange(uncopied[axis], 1);
    } else if (shape[axis] == -1 && rest == nullptr) {
      rest = &shape[axis];
    } else {
      require(may_reach(shape[axis], 0), "cannot reshape {} to {}", x.shape(), wanted);
      given = given * shape[axis];
    }
  }
  if (rest != nullptr) {
    *rest = given == 0 ? Dim(0) : element_count(uncopied) / given;
    require(may_equal(*rest * given, element_count(uncopied)), "cannot reshape {} to {}", x.shape(), wanted);
  }
  return reshape(x, shape);
}

Value flatten(const Call& op) {
  const Value x = op.input("x");
  if (x.rank() == 0) return reshape(x, {1});
  const int64_t first = checked_axis(op.integer("start_axis"), x.rank());
  const int64_t last = checked_axis(op.integer("stop_axis"), x.rank());
  require(first <= last, "axis {} comes after axis {}", first, last);
  Shape shape = x.shape();
  shape[last] = element_count(std::span(shape).subspan(first, last - first + 1));
  shape.erase(shape.begin() + first, shape.begin() + last);
  return reshape(x, shape);
}

// An axis that is not of size 1 stays.
Value squeeze_op(const Call& op) {
  const Value x = op.input("x");
  if (x.rank() == 0) return x;
  Ints axes = op.ints("axis");
  for (int64_t& axis : axes) axis = checked_axis(axis, x.rank());
  Shape shape;
  for (int64_t axis = 0; axis < x.rank(); ++axis) {
    const bool goes = axes.empty() ? x.dim(axis) == 1 : std::ranges::count(axes, axis) > 0 && may_equal(x.dim(axis), 1);
    if (!goes) shape.push_back(x.dim(axis));
  }
  return reshape(x, shape);
}

Value unsqueeze_op(const Call& op) {
  const Value x = op.input("x");
  // Paddle marks where the new axes go, each among the axes there are so far, and only then fills in the old ones.
  Ints marks;
  for (const int64_t axis : op.ints("axis")) {
    const int64_t place = checked_axis(axis, x.rank() + std::ssize(marks) + 1);
    for (int64_t& mark : marks) mark += mark >= place ? 1 : 0;
    marks.push_back(place);
  }
  std::ranges::sort(marks);
  Shape shape = x.shape();
  for (const int64_t mark : marks) shape.insert(shape.begin() + mark, 1);
  return reshape(x, shape);
}

Value transpose_op(const Call& op) {
  const Value x = op.input("x");
  Ints order = op.ints("perm");
  for (int64_t& axis : order) axis = checked_axis(axis, x.rank());
  return transpose(x, order);
}

// A -1 keeps the input's size.
Value expand(Value x, Shape shape) {
  x = with_rank(x, std::ssize(shape));
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    const Dim size = x.shape()[axis];
    if (shape[axis] == -1 || (!shape[axis].known() && size != 1)) shape[axis] = size;
  }
  return broadcast(x, shape);
}

Value expand_as(const Call& op) {
  const Value y = op.optional_input("y");
  return expand(op.input("x"), y ? y.shape() : op.dims("target_shape"));
}

Value tile(const Call& op) {
  Shape repeats = op.dims("repeat_times");
  const Value x = with_rank(op.input("x"), std::max(op.input("x").rank(), std::ssize(repeats)));
  repeats.insert(repeats.begin(), x.rank() - repeats.size(), 1);
  Shape spaced;
  Shape repeated;
  Shape shape;
  for (int64_t axis = 0; axis < x.rank(); ++axis) {
    spaced.insert(spaced.end(), {1, x.dim(axis)});
    repeated.insert(repeated.end(), {repeats[axis], x.dim(axis)});
    shape.push_back(repeats[axis] * x.dim(axis));
  }
  return reshape(broadcast(reshape(x, spaced), repeated), shape);
}

Value pixel_shuffle(const Call& op) {
  const Value x = to_channels_last(op, op.input("x"));
  const auto [n, h, w, c] = x.dims<4>();
  const Dim r = op.integer("upscale_factor");
  const Dim planes = c / (r * r);
  require(may_equal(planes * r * r, c), "{} channels cannot fill cells of {} x {}", c, r, r);
  const Value cells = reshape(x, {n, h, w, planes, r, r});
  return from_channels_last(op, reshape(transpose(cells, {0, 1, 4, 2, 5, 3}), {n, h * r, w * r, planes}));
}

constexpr Composite kOps[] = {
    {"reshape", reshape_op},
    {"flatten", flatten},
    {"squeeze", squeeze_op},
    {"unsqueeze", unsqueeze_op},
    {"transpose", transpose_op},
    {"expand", [](const Call& op) { return expand(op.input("x"), op.dims("shape")); }},
    {"expand_as", expand_as},
    {"tile", tile},
    {"pixel_shuffle", pixel_shuffle},
};

}  // namespace

Family view_ops() { return kOps; }

}  // namespace pirogue::core
