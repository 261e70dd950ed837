#include "libconvert/ops/detection/detection.h"

namespace pirogue::core {

Value numbers(Graph& graph, const TensorType& type, const std::vector<double>& elements) {
  return literal(graph, Tensor::of<double>(type, elements));
}

Value point(Graph& graph, DType dtype, double x, double y) { return numbers(graph, {dtype, {2}}, {x, y}); }

Value cells_of(Value features) {
  require(is_float(features.dtype()), "the features must be floats, not {}", features.type());
  const auto sizes = features.dims<4>();
  const auto count = [&](int64_t axis) {
    const Value steps = cast(iota(*features->graph, sizes[2 + axis]), features.dtype());
    return broadcast(along(steps, axis, 3), {sizes[2], sizes[3], 1});
  };
  return concat({count(1), count(0)}, 2);
}

Value variances(const Call& op, std::string_view name, DType dtype) {
  const std::vector<double> values = op.reals(name);
  require(values.size() == 4, "'{}' must be 4 numbers, not {}", name, values.size());
  return numbers(op.graph(), {dtype, {4}}, values);
}

Value shaped_input(const Call& op, std::string_view name, const Shape& shape) {
  const Value value = op.input(name);
  require(may_equal(value.shape(), shape), "'{}' must have the shape {}, not {}", name, shape, value.shape());
  return value;
}

Value decode_boxes(Value codes, Value priors, double last_pixel, std::optional<double> largest_logarithm) {
  const Value unit = sizes_of(priors, last_pixel);
  const Value centre = first_pair(codes) * unit + (first_pair(priors) + unit / 2);
  Value logarithm = second_pair(codes);
  if (largest_logarithm) logarithm = apply(Fn::kMinimum, {logarithm, like(logarithm, *largest_logarithm)});
  const Value half = apply(Fn::kExp, {logarithm}) * unit / 2;
  return concat({centre - half, centre + half - last_pixel}, -1);
}

Value clip_boxes(Value boxes, Value farthest) {
  return apply(Fn::kMaximum, {apply(Fn::kMinimum, {boxes, concat({farthest, farthest}, -1)}), like(boxes, 0)});
}

Value overlap_of(Value a, Value b, double last_pixel, double added_to_union) {
  // One axis at a time, so that nothing with an entry for each pair of boxes is cut up.
  const auto corner = [](Value boxes, int64_t place) { return slice(boxes, -1, place, 1); };
  const auto shared = [&](int64_t axis) {
    const Value high = apply(Fn::kSmaller, {corner(a, axis + 2), corner(b, axis + 2)});
    return at_least(high - apply(Fn::kLarger, {corner(a, axis), corner(b, axis)}) + last_pixel, 0);
  };
  const auto area = [&](Value boxes) { return reduce(Reduction::kProduct, sizes_of(boxes, last_pixel), {-1}); };
  const Value common = shared(0) * shared(1);
  return common / (area(a) + area(b) - common + added_to_union);
}

Value image_offsets(const Call& op, Value counts, std::string_view name, size_t entry) {
  if (!counts) return op.offsets(name, entry);
  require(is_integer(counts.dtype()), "the numbers of boxes must be integers, not {}", counts.type());
  const Value ends = make(Scan{Reduction::kSum, 0}, {cast(reshape(counts, {counts.count()}), DType::kInt64)});
  return pad(ends, 0, 1, 0, like(ends, 0));
}

Item counts_between(Value offsets) {
  const Dim images = offsets.dim(0) - 1;
  return {cast(slice(offsets, 0, 1, images) - slice(offsets, 0, 0, images), DType::kInt32), Lod()};
}

Value images_of_rows(const Call& op, Value counts, std::string_view name, Dim images) {
  const Dim rows = op.input(name).dim(0);
  if (!counts && op.lod(name).empty() && images == 1)
    return broadcast(scalar(op.graph(), DType::kInt64, int64_t{0}), {rows});
  const Value offsets = image_offsets(op, counts, name);
  require(may_equal(offsets.dim(0) - 1, images), "there are boxes for {} images in place of {}", offsets.dim(0) - 1,
          images);
  return op.on_host({offsets}, {{DType::kInt64, {rows}}}, [rows](const Tensors& inputs) -> Tensors {
    return {index_tensor(images_of_rows(inputs[0], rows.value()))};
  })[0];
}

std::vector<int64_t> checked_offsets(const Tensor& offsets, int64_t rows) {
  std::vector<int64_t> starts = offsets.elements<int64_t>();
  require(!starts.empty() && starts[0] == 0 && starts.back() == rows && std::ranges::is_sorted(starts),
          "the offsets [{}] do not share {} boxes out among images", fmt::join(starts, ", "), rows);
  return starts;
}

std::vector<int64_t> images_of_rows(const Tensor& offsets, int64_t rows) {
  const std::vector<int64_t> starts = checked_offsets(offsets, rows);
  std::vector<int64_t> images;
  for (int64_t image = 0; image + 1 < std::ssize(starts); ++image) images.resize(starts[image + 1], image);
  return images;
}

Tensor index_tensor(const std::vector<int64_t>& indices) {
  return Tensor::of<int64_t>({DType::kInt64, {std::ssize(indices)}}, indices);
}

}  // namespace pirogue::core
