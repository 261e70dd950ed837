// The regions that a two-stage detector proposes. The host only picks rows.
#include "libconvert/ops/detection/candidates.h"
#include "libconvert/ops/detection/detection.h"
#include "libconvert/ops/layers/image.h"
#include "libconvert/ops/registry.h"
#include "libconvert/ops/tensors/places.h"

namespace pirogue::core {
namespace {

// From [images, anchors] to [images, most]. It is much quicker than sorting all anchors.
Value best_anchors(const Call& op, Value scores, Dim most) {
  const TensorType type{DType::kInt64, {scores.dim(0), most}};
  return op.on_host({scores}, {type}, [type](const Tensors& inputs) -> Tensors {
    const std::vector<double> all = inputs[0].elements<double>();
    const size_t anchors = inputs[0].shape()[1].value();
    std::vector<int64_t> places;
    for (size_t first = 0; first < all.size(); first += anchors) {
      std::ranges::copy(best_places(std::span(all).subspan(first, anchors), type.shape[1].value()),
                        std::back_inserter(places));
    }
    return {Tensor::of<int64_t>(type, places)};
  })[0];
}

// The rows of [images, boxes, 4] that survive, and their offsets. An image with none gets the row after the last.
Values surviving_rows(const Call& op, Value boxes, Value is_eligible, bool in_pixels) {
  const auto kernel = [threshold = op.real("nms_thresh"), eta = op.real("eta"), most = op.integer("post_nms_top_n"),
                       in_pixels](const Tensors& inputs) {
    return with_floats(inputs[0], [&]<typename Real>(const Real* corners) -> Tensors {
      const Ints sizes = known_sizes(inputs[0].shape());
      const std::vector<int64_t> eligible = inputs[1].elements<int64_t>();
      std::vector<int64_t> rows;
      std::vector<int64_t> offsets{0};
      for (int64_t image = 0; image < sizes[0]; ++image) {
        Suppressor<Real> suppressor(threshold, eta);
        for (int64_t row = image * sizes[1]; row < (image + 1) * sizes[1]; ++row) {
          if (eligible[row] == 0 || (threshold > 0 && !suppressor.keeps({corners + 4 * row, in_pixels}))) continue;
          rows.push_back(row);
          if (threshold > 0 && std::ssize(rows) - offsets.back() == most) break;
        }
        if (std::ssize(rows) == offsets.back()) rows.push_back(sizes[0] * sizes[1]);
        offsets.push_back(std::ssize(rows));
      }
      return {index_tensor(rows), index_tensor(offsets)};
    });
  };
  return op.on_host({boxes, is_eligible}, {some_indices(), {DType::kInt64, {boxes.dim(0) + 1}}}, kernel);
}

// `images` has rows of height, width and, if `is_scaled`, the scale at which `min_size` holds.
Results proposals(const Call& op, Value images, bool is_scaled, bool in_pixels) {
  const auto [n, kinds, height, width] = op.input("scores").dims<4>();
  const DType dtype = checked_precision(op.input("scores").type());
  require(may_equal(images.shape(), {n, Dim()}) && may_reach(images.dim(1), is_scaled ? 3 : 2),
          "{} does not give the sizes of {} images", images.shape(), n);
  const Dim anchors = height * width * kinds;
  const Value scores = reshape(channels_to_back(op.input("scores")), {n, anchors});
  const Value deltas = channels_to_back(shaped_input(op, "bbox_deltas", {n, kinds * 4, height, width}));
  const int64_t most = op.integer("pre_nms_top_n");
  const Value best = best_anchors(op, scores, most > 0 ? min(anchors, most) : anchors);
  const Places places = places_along(scores, best, 1);
  const auto of_best = [&](std::string_view name) {
    require(may_equal(op.input(name).count(), anchors * 4), "'{}' must hold {} boxes, not {}", name, anchors,
            op.input(name).shape());
    return gather(reshape(op.input(name), {anchors, 4}), best, 0);
  };

  const double last_pixel = in_pixels ? 1 : 0;
  images = unsqueeze(cast(images, dtype), 1);
  const Value extent = flip(first_pair(images), -1);
  const Value codes = take(reshape(deltas, {n, anchors, 4}), places) * of_best("variances");
  const Value boxes =
      clip_boxes(decode_boxes(codes, of_best("anchors"), last_pixel, std::log(1000.0 / 16)), extent - last_pixel);
  const Value size = is_scaled ? sizes_of(boxes, 0) / slice(images, -1, 2, 1) + 1 : sizes_of(boxes, last_pixel);
  const Value is_large = apply(Fn::kLessEqual, {like(size, std::max(op.real("min_size"), 1.0)), size});
  const Value is_eligible = reduce(Reduction::kMin, cast(is_large, dtype), {-1});

  const Values survivors = surviving_rows(op, boxes, is_eligible, in_pixels);
  const auto surviving = [&](Value x) {
    return Item(gather(pad(merge_leading(x, 2), 0, 0, 1, like(x, 0)), survivors[0], 0), {survivors[1]});
  };
  return {surviving(boxes), surviving(unsqueeze(take(scores, places), -1)), counts_between(survivors[1])};
}

constexpr Composite kOps[] = {
    {"generate_proposals",
     [](const Call& op) { return proposals(op, op.input("im_shape"), false, op.flag("pixel_offset")); }},
    {"legacy.generate_proposals", [](const Call& op) { return proposals(op, op.input("im_info"), true, true); }},
};

}  // namespace

Family proposal_ops() { return kOps; }

}  // namespace pirogue::core
