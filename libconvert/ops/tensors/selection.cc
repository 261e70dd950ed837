// The host only works out which entries are chosen. They are then gathered, so gradients and sharding follow.
#include "libconvert/ops/tensors/selection.h"

#include "libconvert/ops/registry.h"
#include "libconvert/ops/tensors/places.h"

namespace pirogue::core {
namespace {

const TensorType kPlaces{DType::kInt64, {Dim()}};

Value nonzero_places(const Call& op, Value x) {
  return op.on_host({cast(x, DType::kBool)}, {kPlaces}, [](const Tensors& inputs) {
    const std::string_view flags = inputs[0].bytes();
    std::vector<int64_t> places;
    for (int64_t place = 0; place < std::ssize(flags); ++place) {
      if (flags[place] != 0) places.push_back(place);
    }
    return Tensors{vector_of(places)};
  })[0];
}

Value mask_of(const Call& op) {
  const Value mask = op.input("mask");
  require(mask.dtype() == DType::kBool, "the mask must be bool, not {}", mask.type());
  return mask;
}

Value masked_select(const Call& op) {
  const Value x = op.input("x");
  const Shape shape = where(mask_of(op), x, x).shape();
  return gather(flattened(broadcast(x, shape)), nonzero_places(op, broadcast(mask_of(op), shape)), 0);
}

Value masked_fill(const Call& op) {
  const Value x = op.input("x");
  return where(mask_of(op), cast(op.input("value"), x.dtype()), x);
}

Tensors repeated_places(const Tensors& inputs) {
  const std::vector<int64_t> repeats = inputs[0].elements<int64_t>();
  int64_t total = 0;
  for (const int64_t times : repeats) {
    require(times >= 0 && times <= INT32_MAX, "cannot repeat {} times", times);
    total += times;
  }
  const Tensor places({DType::kInt64, {total}});
  auto* next = reinterpret_cast<int64_t*>(places.data());
  for (int64_t place = 0; place < std::ssize(repeats); ++place) next = std::fill_n(next, repeats[place], place);
  return {places};
}

Value repeat_each(const Call& op) {
  const Value x = op.input("x");
  const Value repeats = op.input("repeats");
  const int64_t axis = op.integer("axis");
  require(is_integer(repeats.dtype()) && may_equal(repeats.count(), x.dim(axis)),
          "axis {} of {} needs a whole number of repeats for each entry, not {}", axis, x.shape(), repeats.type());
  return gather(x, op.on_host({repeats}, {kPlaces}, repeated_places)[0], axis);
}

// Row i comes from the input that index[i] names.
Value multiplex(const Call& op) {
  Values inputs = op.list("inputs");
  for (Value& input : inputs) input = unsqueeze(input, 0);
  const Value stacked = concat(inputs, 0);
  const Value index = flattened(op.input("index"));
  const Value choices = checked_index(index, stacked.dim(0));
  return take(stacked, places_at(stacked, {choices, iota(op.graph(), index.count())}));
}

template <bool kLower>
Value triangle_indices(const Call& op) {
  const int64_t rows = op.integer(kLower ? "rows" : "row");
  const int64_t columns = op.integer(kLower ? "cols" : "col");
  require(rows >= 0 && columns >= 0, "a matrix cannot be {} x {}", rows, columns);
  const Value diagonal = unsqueeze(iota(op.graph(), rows), 1) + op.real("offset");
  const Value column = iota(op.graph(), columns);
  const Value is_inside = apply(Fn::kLessEqual, kLower ? Values{column, diagonal} : Values{diagonal, column});
  return cast(swap_axes(nonzero_coordinates(op, is_inside), 0, 1), op.dtype("dtype"));
}

// The numbers of NaNs, infinities and zeros; then the largest, the smallest and the mean. As in Paddle, the extremes
// pass over any NaN but a first entry.
Tensors numeric_summary(const std::vector<double>& entries) {
  std::vector<int64_t> counts(3);
  std::vector<double> values(3);
  if (!entries.empty()) values = {entries[0], entries[0], 0};
  for (const double entry : entries) {
    counts[0] += std::isnan(entry) ? 1 : 0;
    counts[1] += std::isinf(entry) ? 1 : 0;
    counts[2] += entry == 0 ? 1 : 0;
    values[0] = std::max(values[0], entry);
    values[1] = std::min(values[1], entry);
    values[2] += entry / static_cast<double>(entries.size());
  }
  return {vector_of(counts), Tensor::of<double>({DType::kFloat32, {3}}, values)};
}

// Level 0 fails on NaN and infinity. The others only choose what Paddle logs, and nothing is logged here.
Results check_numerics(const Call& op) {
  if (!op.text("output_dir").empty()) throw Unsupported("logging to '{}' is not supported", op.text("output_dir"));
  const Value x = op.input("tensor");
  require_real(x.dtype());
  const bool aborts = op.integer("check_nan_inf_level") == 0;
  const std::string name = fmt::format("'{}' of '{}'", op.text("var_name"), op.text("op_type"));
  const Values summary =
      op.on_host({x}, {{DType::kInt64, {3}}, {DType::kFloat32, {3}}}, [aborts, name](const Tensors& inputs) {
        Tensors results = numeric_summary(inputs[0].elements<double>());
        const std::vector<int64_t> counts = results[0].elements<int64_t>();
        require(!aborts || counts[0] + counts[1] == 0, "{} holds {} NaN and {} infinite entries", name, counts[0],
                counts[1]);
        return results;
      });
  return {Item(summary[0], {}), Item(summary[1], {})};
}

constexpr Composite kOps[] = {
    {"nonzero", [](const Call& op) { return nonzero_coordinates(op, op.input("condition")); }},
    {"masked_select", masked_select},
    {"masked_fill", masked_fill},
    {"repeat_interleave_with_tensor_index", repeat_each},
    {"multiplex", multiplex},
    {"tril_indices", triangle_indices<true>},
    {"triu_indices", triangle_indices<false>},
    {"check_numerics", check_numerics},
};

}  // namespace

Value nonzero_coordinates(const Call& op, Value x) {
  const Value places = unsqueeze(nonzero_places(op, x), 1);
  if (x.rank() == 1) return places;
  Shape strides(x.rank());
  for (int64_t axis = 0; axis < x.rank(); ++axis) strides[axis] = element_count(std::span(x.shape()).subspan(axis + 1));
  return apply(Fn::kRemainder, {apply(Fn::kFloorDivide, {places, dims_tensor(op.graph(), strides)}),
                                dims_tensor(op.graph(), x.shape())});
}

void require_within(const Call& op, Value x, double low, double high, std::string what) {
  if (x.count() == 0) return;
  const Value entries = flattened(x);
  const Values extremes{reduce(Reduction::kMin, entries, {0}), reduce(Reduction::kMax, entries, {0})};
  op.on_host(extremes, {}, [low, high, what = std::move(what)](const Tensors& inputs) {
    for (const Tensor& extreme : inputs) {
      const double value = extreme.elements<double>()[0];
      require(value >= low && value <= high, "{} cannot be {}", what, value);
    }
    return Tensors();
  });
}

Family selection_ops() { return kOps; }

}  // namespace pirogue::core
