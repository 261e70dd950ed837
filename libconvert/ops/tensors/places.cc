#include "libconvert/ops/tensors/places.h"

namespace pirogue::core {
namespace {

// As Python's x[start:end:step] along one axis.
Value slice_range(Value x, int64_t axis, Dim start, Dim end, Dim step) {
  require(step != 0, "the step along axis {} is 0", axis);
  const Dim size = x.dim(axis);
  if (!size.known() || !start.known() || !end.known() || !step.known()) return slice(x, axis, {}, {});
  const int64_t stride = std::clamp(step.value(), -size.value() - 1, size.value() + 1);
  const auto bound = [&](Dim index) {
    const int64_t place = index.value() < 0 ? index.value() + size.value() : index.value();
    return stride > 0 ? std::clamp<int64_t>(place, 0, size.value()) : std::clamp<int64_t>(place, -1, size.value() - 1);
  };
  const int64_t distance = stride > 0 ? bound(end) - bound(start) : bound(start) - bound(end);
  return slice(x, axis, bound(start), std::max<int64_t>(ceil_div(distance, std::abs(stride)), 0), stride);
}

// Entry `place` of the integers that some tensors hold between them. Looking through a stack keeps its constants so.
Value entry_of(const Values& parts, int64_t place) {
  for (Value part : parts) {
    if (place >= part.count().value()) {
      place -= part.count().value();
      continue;
    }
    while (part.as<Reshape>() != nullptr) part = part.input();
    if (part.as<Concat>() != nullptr && part.rank() == 1) return entry_of(part->inputs, place);
    return cast(slice(reshape(part, {part.count()}), 0, place, 1), DType::kInt64);
  }
  throw Error("there are fewer starts or ends than axes");
}

// As slice_range, for bounds that only the running program knows, such as a loop's counter. Only the sizes of the
// result are asked for, and not even those of the axes that are dropped, so one compilation serves every place.
Value slice_at_run_time(const Call& op, Value x, const Ints& axes, const Ints& steps, const Ints& dropped) {
  Values firsts;
  Values counts;
  for (size_t i = 0; i < axes.size(); ++i) {
    const auto size = static_cast<double>(x.dim(axes[i]).value());
    const auto step = static_cast<double>(steps[i]);
    require(step != 0, "the step along axis {} is 0", axes[i]);
    const auto bound = [&](Value index) {
      return clip(where(less(index, like(index, 0)), index + size, index), step > 0 ? 0 : -1,
                  step > 0 ? size : size - 1);
    };
    const Value start = entry_of(op.list("starts"), static_cast<int64_t>(i));
    if (std::ranges::count(dropped, axes[i]) > 0) {
      firsts.push_back(from_end(start, x.dim(axes[i])));
      counts.push_back(like(start, 1));
      continue;
    }
    const Value first = firsts.emplace_back(bound(start));
    const Value distance = first - bound(entry_of(op.list("ends"), static_cast<int64_t>(i)));
    counts.push_back(apply(Fn::kRelu, {apply(Fn::kFloorDivide, {distance, like(distance, step)}) * -1}));
  }
  const Shape sizes = op.sizes_in(concat(counts, 0));
  for (size_t i = 0; i < axes.size(); ++i) {
    x = firsts[i]->is_constant
            ? slice(x, axes[i], op.sizes_in(firsts[i])[0], sizes[i], steps[i])
            : gather(x, iota(op.graph(), sizes[i]) * static_cast<double>(steps[i]) + firsts[i], axes[i]);
  }
  return x;
}

// Once axes are merged, an index outside its own would pass for another, so each must have been checked.
Places merge_indices(Value x, const Values& checked) {
  Value rows = checked.empty() ? scalar(*x->graph, DType::kInt64, 0.0) : checked[0];
  for (int64_t axis = 1; axis < std::ssize(checked); ++axis)
    rows = rows * static_cast<double>(x.dim(axis).value_or(1)) + checked[axis];
  return {std::ssize(checked), rows};
}

}  // namespace

Value slice_axes(const Call& op, Value x, const Shape& steps, const Ints& dropped) {
  const Ints axes = op.ints("axes");
  const auto varies = [&](std::string_view name) {
    return !std::ranges::all_of(op.list(name), [](Value bound) { return bound->is_constant; });
  };
  if (op.is_running() && !axes.empty() && steps.size() == axes.size() && (varies("starts") || varies("ends")))
    return slice_at_run_time(op, x, axes, known_sizes(steps), dropped);
  const Shape starts = op.dims("starts");
  Shape ends = op.dims("ends");
  require(starts.size() == axes.size() && ends.size() == axes.size() && steps.size() == axes.size(),
          "the axes {} need as many starts, ends and steps, not {}, {} and {}", axes, starts, ends, steps);
  for (size_t i = 0; i < axes.size(); ++i) {
    // x[-1] with a tensor as the index is saved as x[-1:0].
    if (starts[i] == -1 && ends[i] == 0 && std::ranges::count(dropped, axes[i]) > 0) ends[i] = INT64_MAX;
    const Dim size = x.dim(axes[i]);
    x = slice_range(x, axes[i], starts[i], ends[i], steps[i]);
    require(x.dim(axes[i]) != 0 || std::ranges::count(dropped, axes[i]) == 0,
            "index {} is out of range for a size of {}", starts[i], size);
  }
  return x;
}

Value checked_index(Value index, Dim size) { return gather(iota(*index->graph, size), index, 0); }

Value from_end(Value index, Dim size) {
  require(is_integer(index.dtype()), "indices must be integers, not {}", index.type());
  index = cast(index, DType::kInt64);
  const Value wrapped = index + static_cast<double>(size.value_or(0));
  const Value wraps = apply(Fn::kNotEqual, {less(index, like(index, 0)), less(wrapped, like(index, 0))});
  return where(wraps, wrapped, index);
}

Places places_at(Value x, const Values& indices) {
  require(std::ssize(indices) <= x.rank(), "{} indices are too many for {}", indices.size(), x.shape());
  Values checked;
  for (int64_t axis = 0; axis < std::ssize(indices); ++axis)
    checked.push_back(checked_index(from_end(indices[axis], x.dim(axis)), x.dim(axis)));
  return merge_indices(x, checked);
}

Places places_of_tuples(Value x, Value tuples) {
  const int64_t length = tuples.dim(-1).value();
  require(length <= x.rank(), "the tuples of {} are too long for {}", tuples.shape(), x.shape());
  Values indices;
  for (int64_t axis = 0; axis < length; ++axis) indices.push_back(squeeze(slice(tuples, -1, axis, 1), -1));
  return {length, broadcast(places_at(x, indices).rows, Shape(tuples.shape().begin(), tuples.shape().end() - 1))};
}

Places places_along(Value x, Value index, int64_t axis) {
  require(index.rank() == x.rank(), "the indices {} and the tensor {} differ in rank", index.shape(), x.shape());
  axis = checked_axis(axis, x.rank());
  Values checked;
  for (int64_t d = 0; d < x.rank(); ++d) {
    require(d == axis || may_reach(x.dim(d), index.dim(d)), "the indices {} reach beyond axis {} of {}", index.shape(),
            d, x.shape());
    checked.push_back(d == axis ? checked_index(from_end(index, x.dim(d)), x.dim(d))
                                : along(iota(*x->graph, index.dim(d)), d, x.rank()));
  }
  return merge_indices(x, checked);
}

Value merge_leading(Value x, int64_t axes) {
  Shape shape(x.shape().begin() + axes, x.shape().end());
  shape.insert(shape.begin(), element_count(std::span(x.shape()).first(axes)));
  return reshape(x, shape);
}

}  // namespace pirogue::core
