// Ops that read an image at places of their own choosing.
#include "libconvert/ops/layers/image.h"
#include "libconvert/ops/registry.h"

namespace pirogue::core {
namespace {

// Positions in pixels along one axis. Those of all axes broadcast together.
struct Coordinate {
  Value positions;
  Dim size;
};

// `pixels` has a row for each pixel of images that have a margin of one. `rows` counts through the axes before these.
Value blend(Value pixels, Value rows, std::span<const Coordinate> coordinates, bool nearest) {
  if (coordinates.empty()) return gather(pixels, rows, 0);
  const double size = as_real(coordinates[0].size);
  Value at = coordinates[0].positions;
  at = apply(Fn::kSmaller, {apply(Fn::kLarger, {at, like(at, -1)}), like(at, size)});  // NaN too lands in the margin
  const Value low = nearest ? at : clip(apply(Fn::kFloor, {at}), -1, size - 1);
  const auto neighbour = [&](double offset) {
    return blend(pixels, rows * (size + 2) + (cast(low, DType::kInt64) + (1 + offset)), coordinates.subspan(1),
                 nearest);
  };
  if (nearest) return neighbour(0);
  const Value weight = unsqueeze(at - low, -1);
  return neighbour(0) * (like(weight, 1) - weight) + neighbour(1) * weight;
}

// Reads channels-first images, which are zero outside. Positions run over the images along their first axis. The result
// has the positions' shape, and then the channels. With `nearest`, positions are whole numbers.
Value sample(Value images, const Values& positions, bool nearest = false) {
  require(is_float(images.dtype()), "only floats can be sampled, not {}", images.type());
  images = channels_to_back(images);
  absl::InlinedVector<Coordinate, 3> coordinates;
  for (int64_t axis = 1; axis + 1 < images.rank(); ++axis) {
    coordinates.push_back({positions[axis - 1], images.dim(axis)});
    images = pad(images, axis, 1, 1, like(images, 0));
  }
  const Dim pixels = element_count(std::span(images.shape()).first(images.rank() - 1));
  const Value which = along(iota(*images->graph, images.dim(0)), 0, positions[0].rank());
  return blend(reshape(images, {pixels, images.dim(-1)}), which, coordinates, nearest);
}

Value entry(Value x, int64_t axis, int64_t index) { return squeeze(slice(x, axis, index, 1), axis); }

// Folds positions back and forth between two mirrors.
Value reflect(Value at, double first, double length) {
  if (length == 0) return at;
  const Value rest = apply(Fn::kRemainder, {apply(Fn::kAbs, {at - first}), like(at, 2 * length)});
  return apply(Fn::kSmaller, {rest, like(at, 2 * length) - rest}) + first;
}

// The older releases round halves away from zero, and in a volume test the bounds before rounding.
Value nearest_pixel(const Call& op, Value at, double size) {
  if (op.semantics() != ir::Semantics::kUpTo30) return apply(Fn::kRoundEven, {at});
  if (op.input("x").rank() == 5) at = where(apply(Fn::kEqual, {at, clip(at, 0, size - 1)}), at, like(at, -1));
  return apply(Fn::kRoundAway, {at});
}

Value grid_sample(const Call& op) {
  const Value x = op.input("x");
  const Value grid = op.input("grid");
  const int64_t axes = x.rank() - 2;
  require((axes == 2 || axes == 3) && grid.rank() == x.rank() && may_equal(grid.dim(-1), axes) &&
              may_equal(grid.dim(0), x.dim(0)),
          "the grid {} does not fit the images {}", grid.shape(), x.shape());
  const std::string_view mode = op.text("mode");
  const std::string_view padding = op.text("padding_mode");
  require(mode == "bilinear" || mode == "nearest", "'{}' is not a sampling mode", mode);
  require(padding == "zeros" || padding == "border" || padding == "reflection", "'{}' is not a padding mode", padding);
  const bool corners = op.flag("align_corners");
  Values positions;
  for (int64_t axis = 0; axis < axes; ++axis) {
    // The grid's -1 and 1 are the centres or the outer edges of the end pixels. Its entries start with the last axis.
    const double size = as_real(x.dim(2 + axis));
    const double first = corners ? 0 : -0.5;
    const double length = corners ? size - 1 : size;
    Value at = (entry(grid, -1, axes - 1 - axis) + 1) * (length / 2) + first;
    if (padding == "reflection") at = reflect(at, first, length);
    if (padding != "zeros") at = clip(at, 0, size - 1);
    positions.push_back(mode == "nearest" ? nearest_pixel(op, at, size) : at);
  }
  return channels_to_front(sample(x, positions, mode == "nearest"));
}

Value affine_grid(const Call& op) {
  const Value theta = op.input("input");
  const Shape shape = op.dims("output_shape");
  const int64_t axes = std::ssize(shape) - 2;
  require((axes == 2 || axes == 3) && may_equal(theta.shape(), {{}, axes, axes + 1}) && is_float(theta.dtype()),
          "the transforms {} do not fit images of {}", theta.type(), shape);
  const auto column = [&](int64_t index) {
    Shape sizes(axes + 2, 1);
    sizes.front() = theta.dim(0);
    sizes.back() = axes;
    return reshape(slice(theta, 2, index, 1), sizes);
  };
  const bool corners = op.flag("align_corners");
  Value grid = column(axes);
  for (int64_t axis = 0; axis < axes; ++axis) {
    const Dim size = shape[2 + axis];
    require(may_reach(size, 1), "a grid cannot have the shape {}", shape);
    const Value steps = cast(iota(op.graph(), size), DType::kFloat64) * 2;
    const Value line = (corners ? steps / as_real(max(size - 1, 1)) : (steps + 1) / as_real(size)) - 1;
    grid = grid + along(cast(line, theta.dtype()), 1 + axis, axes + 2) * column(axes - 1 - axis);
  }
  return grid;
}

Window window_of(const Call& op, int64_t kernel, size_t axis) {
  return {kernel, positive_sizes(op, "strides", 2)[axis], positive_sizes(op, "dilations", 2)[axis], 0};
}

Value unfold(const Call& op) {
  Value x = op.input("x");
  const auto [n, channels, height, width] = x.dims<4>();
  const Ints kernel = positive_sizes(op, "kernel_sizes", 2);
  const Ints paddings = op.ints("paddings");  // top, left, bottom, right
  require(paddings.size() == 4, "'paddings' must be 4 integers, not {}", paddings);
  for (const int64_t axis : {1, 0}) {
    x = pad(x, 2 + axis, paddings[axis], paddings[2 + axis], like(x, 0));
    const Sweep sweep = sweep_of(window_of(op, kernel[axis], axis), x.dim(2 + axis), {0, 0});
    x = gather(x, sources_of(op.graph(), sweep), 2 + axis);
  }
  return reshape(swap_axes(x, 3, 4), {n, channels * kernel[0] * kernel[1], x.dim(3) * x.dim(5)});
}

// Each tap of each window is moved by an offset of its own, which a band of channels shares.
Value deformable_conv(const Call& op) {
  const Value x = op.input("x");
  const Value filter = op.input("filter");
  const auto [n, channels, height, width] = x.dims<4>();
  const auto [filters, group_channels, kernel_height, kernel_width] = filter.dims<4>();
  const int64_t bands = op.integer("deformable_groups");
  const int64_t groups = op.integer("groups");
  require(bands > 0 && groups > 0 && may_equal(group_channels * groups, channels) && filter.count() != 0,
          "filters of shape {} in {} groups and {} deformable groups do not fit {} channels", filter.shape(), groups,
          bands, channels);
  const Ints paddings = op.ints("paddings");
  require(paddings.size() == 2, "'paddings' must be 2 integers, not {}", paddings);
  const auto sources = [&](int64_t axis) {
    const Window window = window_of(op, filter.dim(2 + axis).value(), axis);
    const Sweep sweep = sweep_of(window, x.dim(2 + axis), {paddings[axis], paddings[axis]});
    return cast(sources_of(op.graph(), sweep), x.dtype());
  };
  const Value rows = sources(0);
  const Value columns = sources(1);
  const Dim down = rows.dim(1);
  const Dim across = columns.dim(1);
  const Dim taps = kernel_height * kernel_width;
  const auto per_tap = [&](std::string_view name, int64_t count) {
    const Shape wanted{x.dim(0), taps * bands * count, down, across};
    require(may_equal(op.input(name).shape(), wanted), "'{}' must have the shape {}, not {}", name, wanted,
            op.input(name).shape());
    return reshape(op.input(name), {x.dim(0) * bands, filter.dim(2), filter.dim(3), count, down, across});
  };

  const Value offsets = per_tap("offset", 2);
  Value samples = sample(reshape(x, {n * bands, channels / bands, height, width}),
                         {entry(offsets, 3, 0) + reshape(rows, {kernel_height, 1, down, 1}),
                          entry(offsets, 3, 1) + reshape(columns, {kernel_width, 1, across})});
  if (op.optional_input("mask")) samples = samples * unsqueeze(squeeze(per_tap("mask", 1), 3), -1);
  const Value windows = reshape(channels_to_front(samples), {n, groups, group_channels * taps, down * across});
  return reshape(matmul(reshape(filter, {groups, filters / groups, group_channels * taps}), windows),
                 {n, filters, down, across});
}

constexpr Composite kOps[] = {
    {"grid_sample", grid_sample},
    {"affine_grid", affine_grid},
    {"unfold", unfold},
    {"deformable_conv", deformable_conv},
};

}  // namespace

Family sampling_ops() { return kOps; }

}  // namespace pirogue::core
