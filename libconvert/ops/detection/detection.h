// What the ops of object detectors share. A point is (x, y) along the last axis, and a box is its low and its high
// corner. A box in pixels includes its high corner, so `last_pixel` is 1 for it and 0 for any other.
#pragma once

#include "libconvert/ops/call.h"

namespace pirogue::core {

Value numbers(Graph& graph, const TensorType& type, const std::vector<double>& elements);
Value point(Graph& graph, DType dtype, double x, double y);
// The column and row of each cell of a feature map, as [height, width, 2].
Value cells_of(Value features);
// An attribute of 4 numbers.
Value variances(const Call& op, std::string_view name, DType dtype);
// An operand that must have that shape.
Value shaped_input(const Call& op, std::string_view name, const Shape& shape);

inline Value first_pair(Value rows) { return slice(rows, -1, 0, 2); }
inline Value second_pair(Value rows) { return slice(rows, -1, 2, 2); }
inline Value at_least(Value x, double least) { return apply(Fn::kLarger, {x, like(x, least)}); }
inline Value sizes_of(Value boxes, double last_pixel) { return second_pair(boxes) - first_pair(boxes) + last_pixel; }
inline Value boxes_about(Value centre, Value size) { return concat({centre - size / 2, centre + size / 2}, -1); }

// A code is a box's centre and the logarithm of its size, both in units of a prior box.
Value decode_boxes(Value codes, Value priors, double last_pixel, std::optional<double> largest_logarithm = {});
// Moves corners to between the origin and that point.
Value clip_boxes(Value boxes, Value farthest);
// The area that two boxes share over that which they cover. They broadcast, and the last axis keeps a size of 1.
Value overlap_of(Value a, Value b, double last_pixel, double added_to_union = 0);

// Boxes come image by image. Where they start is said by a count for each image if there is one, and else by the
// sequence offsets of the operand `name`.
Value image_offsets(const Call& op, Value counts, std::string_view name, size_t entry = 0);
// The int32 counts that offsets stand for.
Item counts_between(Value offsets);
// The image that each row of an operand belongs to. One image needs neither counts nor offsets.
Value images_of_rows(const Call& op, Value counts, std::string_view name, Dim images);

// For host kernels.
std::vector<int64_t> checked_offsets(const Tensor& offsets, int64_t rows);
std::vector<int64_t> images_of_rows(const Tensor& offsets, int64_t rows);
Tensor index_tensor(const std::vector<int64_t>& indices);
// The type of one whose length depends on the data.
inline TensorType some_indices() { return {DType::kInt64, {Dim()}}; }

}  // namespace pirogue::core
