// Coding, clipping and matching the boxes of object detectors.
#include "libconvert/ops/detection/candidates.h"
#include "libconvert/ops/detection/detection.h"
#include "libconvert/ops/registry.h"
#include "libconvert/ops/tensors/places.h"

namespace pirogue::core {
namespace {

// Its codes are those of decode_boxes over a variance.
Value box_coder(const Call& op) {
  const std::string_view type = op.text("code_type");
  const bool encodes = type == "encode_center_size";
  require(encodes || type == "decode_center_size", "'{}' is not a code type", type);
  const int64_t axis = encodes ? 0 : op.integer("axis");
  require(axis == 0 || axis == 1, "'axis' must be 0 or 1, not {}", axis);
  const Value target = op.input("target_box");
  const Shape& priors = op.input("prior_box").shape();
  require(may_equal(priors, {{}, 4}) && target.rank() == (encodes ? 2 : 3) && may_equal(target.dim(-1), 4) &&
              (encodes || may_equal(target.dim(1 - axis), priors[0])),
          "the targets {} do not fit the prior boxes {}", target.shape(), priors);
  const Value prior = unsqueeze(op.input("prior_box"), axis);
  const Value variance = op.optional_input("prior_box_var") ? unsqueeze(shaped_input(op, "prior_box_var", priors), axis)
                         : op.reals("variance").empty()     ? like(target, 1)
                                                            : variances(op, "variance", target.dtype());
  const double last_pixel = op.flag("box_normalized") ? 0 : 1;
  if (!encodes) return decode_boxes(target * variance, prior, last_pixel);
  const Value unit = sizes_of(prior, last_pixel);
  const Value boxes = unsqueeze(target, 1);
  const Value shift = (first_pair(boxes) + second_pair(boxes)) / 2 - (first_pair(prior) + unit / 2);
  return concat({shift / unit, apply(Fn::kLog, {apply(Fn::kAbs, {sizes_of(boxes, last_pixel) / unit})})}, -1) /
         variance;
}

// Decodes a box for each class, and picks that of the best class but the first. The prior stands in for a score of -1.
Results box_decoder_and_assign(const Call& op) {
  const auto [rows, classes] = op.input("box_score").dims<2>();
  const Value priors = unsqueeze(shaped_input(op, "prior_box", {rows, 4}), 1);
  const Value codes = reshape(shaped_input(op, "target_box", {rows, classes * 4}), {rows, classes, 4});
  const Value boxes = decode_boxes(codes * shaped_input(op, "prior_box_var", {4}), priors, 1, op.real("box_clip"));
  const Value scores = at_least(slice(op.input("box_score"), 1, 1, classes - 1), -1);
  const Value best = make(ArgReduce{Reduction::kMax, 1}, {pad(scores, 1, 1, 0, like(scores, -1))});
  const Value choices = concat({priors, slice(boxes, 1, 1, classes - 1)}, 1);
  return {reshape(boxes, {rows, classes * 4}),
          squeeze(take_along(choices, broadcast(unsqueeze(best, 2), priors.shape()), 1), 1)};
}

// To the images as they were before scaling. `im_info` has rows of height, width and scale.
Value box_clip(const Call& op) {
  const Value boxes = op.input("input");
  require(boxes.rank() >= 2 && may_equal(boxes.dim(-1), 4), "boxes are rows of 4 numbers, not {}", boxes.shape());
  const Value images = shaped_input(op, "im_info", {Dim(), 3});
  const Value extents = apply(Fn::kRoundAway, {flip(first_pair(images), 1) / slice(images, 1, 2, 1)});
  Value farthest = gather(extents - 1, images_of_rows(op, {}, "input", images.dim(0)), 0);
  while (farthest.rank() < boxes.rank()) farthest = unsqueeze(farthest, 1);
  return clip_boxes(boxes, farthest);
}

Value iou_similarity(const Call& op) {
  const Value x = unsqueeze(shaped_input(op, "x", {Dim(), 4}), 1);
  require(is_float(x.dtype()), "boxes must be floats, not {}", x.dtype());
  return squeeze(overlap_of(x, shaped_input(op, "y", {Dim(), 4}), op.flag("box_normalized") ? 0 : 1, 1e-10), -1);
}

// The channels are pairs of distances from a cell, which is 4 pixels wide, to the corners of a polygon.
Value polygon_box_transform(const Call& op) {
  const Value x = op.input("input");
  const auto [n, channels, height, width] = x.dims<4>();
  require(channels.value_or(0) % 2 == 0, "{} channels are not pairs", channels);
  return reshape(transpose(cells_of(x), {2, 0, 1}) * 4 - reshape(x, {n, channels / 2, 2, height, width}), x.shape());
}

// Gives each column of one image's distances a row: first the pairs with the largest distances, each row once, and then
// any row that reaches `enough`.
void match_columns(std::span<const double> distances, std::optional<double> enough, std::span<int64_t> matches,
                   std::span<double> matched_distances) {
  const int64_t columns = std::ssize(matches);
  const int64_t rows = std::ssize(distances) / columns;
  constexpr float kLeast = 1e-6;
  constexpr int64_t kManyRows = 130;  // from which on Paddle pairs off any positive distance
  Candidates pairs;
  for (int64_t place = 0; place < rows * columns; ++place) {
    const double distance = distances[place % rows * columns + place / rows];
    if (rows < kManyRows ? distance >= kLeast : distance > 0) pairs.push_back({distance, place});
  }
  sort_best(pairs, -1);
  const auto match = [&](const Candidate& pair) {
    if (matches[pair.place / rows] >= 0) return false;
    matches[pair.place / rows] = pair.place % rows;
    matched_distances[pair.place / rows] = pair.score;
    return true;
  };
  std::vector<bool> is_taken(rows);
  for (const Candidate& pair : pairs) {
    if (!is_taken[pair.place % rows]) is_taken[pair.place % rows] = match(pair);
  }
  for (const Candidate& pair : pairs) {
    if (enough && pair.score >= std::max<double>(*enough, kLeast)) match(pair);
  }
}

Results bipartite_match(const Call& op) {
  const Value distances = op.input("dist_mat");
  const std::string_view type = op.text("match_type");
  require(type == "bipartite" || type == "per_prediction", "'{}' is not a match type", type);
  const auto enough =
      type == "bipartite" ? std::nullopt : std::optional<double>(static_cast<float>(op.real("dist_threshold")));
  const bool is_one_image = op.is_running() && op.lod("dist_mat").empty();
  const Value offsets = is_one_image ? dims_tensor(op.graph(), {0, distances.dim(0)}) : op.offsets("dist_mat");
  const Shape shape{offsets.dim(0) - 1, distances.dims<2>()[1]};
  const std::vector<TensorType> types{{DType::kInt32, shape}, {checked_precision(distances.type()), shape}};
  const Values found = op.on_host({distances, offsets}, types, [enough, types](const Tensors& inputs) -> Tensors {
    const std::vector<double> all = inputs[0].elements<double>();
    const Ints sizes = known_sizes(inputs[0].shape());
    const int64_t columns = sizes[1];
    const std::vector<int64_t> starts = checked_offsets(inputs[1], sizes[0]);
    std::vector<int64_t> matches((starts.size() - 1) * columns, -1);
    std::vector<double> matched_distances(matches.size());
    for (size_t i = 0; i * columns < matches.size(); ++i) {
      match_columns(std::span(all).subspan(starts[i] * columns, (starts[i + 1] - starts[i]) * columns), enough,
                    std::span(matches).subspan(i * columns, columns),
                    std::span(matched_distances).subspan(i * columns, columns));
    }
    return {Tensor::of<int64_t>(types[0], matches), Tensor::of<double>(types[1], matched_distances)};
  });
  return {Item(found[0], Lod()), Item(found[1], Lod())};
}

constexpr Composite kOps[] = {
    {"box_coder", box_coder},
    {"legacy.box_decoder_and_assign", box_decoder_and_assign},
    {"box_clip", box_clip},
    {"legacy.iou_similarity", iou_similarity},
    {"legacy.polygon_box_transform", polygon_box_transform},
    {"bipartite_match", bipartite_match},
};

}  // namespace

Family box_ops() { return kOps; }

}  // namespace pirogue::core
