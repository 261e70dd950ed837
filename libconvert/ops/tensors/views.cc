#include "libconvert/ops/layers/image.h"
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

Value pixel_unshuffle(const Call& op) {
  const Value x = to_channels_last(op, op.input("x"));
  const auto [n, h, w, c] = x.dims<4>();
  const int64_t r = op.integer("downscale_factor");
  require(r > 0 && may_equal(h / r * r, h) && may_equal(w / r * r, w), "{} x {} pixels do not make cells of {} x {}", h,
          w, r, r);
  const Value cells = reshape(x, {n, h / r, r, w / r, r, c});
  return from_channels_last(op, reshape(transpose(cells, {0, 1, 3, 5, 2, 4}), {n, h / r, w / r, c * r * r}));
}

// Takes one entry from each group in turn.
Value interleave_groups(Value x, int64_t axis, int64_t groups) {
  const Dim size = x.dims<4>()[axis];
  require(groups > 0 && may_equal(size / groups * groups, size), "{} channels do not make {} groups", size, groups);
  Shape grouped = x.shape();
  grouped[axis] = size / groups;
  grouped.insert(grouped.begin() + axis, groups);
  return reshape(swap_axes(reshape(x, grouped), axis, axis + 1), x.shape());
}

Value channel_shuffle(const Call& op) {
  return from_channels_last(op, interleave_groups(to_channels_last(op, op.input("x")), 3, op.integer("groups")));
}

Value repeat_interleave(const Call& op) {
  const Value x = op.input("x");
  const int64_t axis = checked_axis(op.integer("axis"), x.rank());
  const int64_t repeats = op.integer("repeats");
  require(repeats >= 0, "cannot repeat {} times", repeats);
  Shape repeated = x.shape();
  repeated.insert(repeated.begin() + axis + 1, repeats);
  Shape shape = x.shape();
  shape[axis] = shape[axis] * repeats;
  return reshape(broadcast(unsqueeze(x, axis + 1), repeated), shape);
}

Results broadcast_together(Values tensors) {
  require(!tensors.empty(), "there is nothing to broadcast");
  // Only the shape of this is used.
  const Value no = scalar(*tensors[0]->graph, DType::kBool, 0.0);
  Value all = no;
  for (const Value x : tensors) all = apply(Fn::kOr, {all, broadcast(no, x.shape())});
  for (Value& x : tensors) x = broadcast(x, all.shape());
  return {Item::list(tensors)};
}

Results meshgrid(const Call& op) {
  Values vectors = op.list("inputs");
  for (int64_t axis = 0; axis < std::ssize(vectors); ++axis) {
    require(vectors[axis].rank() <= 1, "a grid is made of vectors, not {}", vectors[axis].type());
    vectors[axis] = along(vectors[axis], axis, std::ssize(vectors));
  }
  return broadcast_together(vectors);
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
    {"legacy_reshape", reshape_op},
    {"pixel_unshuffle", pixel_unshuffle},
    {"channel_shuffle", channel_shuffle},
    {"shuffle_channel", [](const Call& op) { return interleave_groups(op.input("x"), 1, op.integer("group")); }},
    {"repeat_interleave", repeat_interleave},
    {"broadcast_tensors", [](const Call& op) { return broadcast_together(op.list("input")); }},
    {"meshgrid", meshgrid},
};

}  // namespace

Family view_ops() { return kOps; }

}  // namespace pirogue::core
