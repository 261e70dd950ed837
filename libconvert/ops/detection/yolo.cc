// The boxes that a YOLO head stands for, and its loss.
#include "libconvert/ops/detection/detection.h"
#include "libconvert/ops/layers/image.h"
#include "libconvert/ops/registry.h"
#include "libconvert/ops/tensors/places.h"

namespace pirogue::core {
namespace {

Value sigmoid(Value x) { return apply(Fn::kSigmoid, {x}); }
Value power(Value x, double exponent) { return apply(Fn::kPower, {x, like(x, exponent)}); }

Value anchor_sizes(const Call& op, DType dtype) {
  const std::vector<double> sizes = op.reals("anchors");
  require(!sizes.empty() && sizes.size() % 2 == 0, "'anchors' must be pairs of sizes, not {} numbers", sizes.size());
  return numbers(op.graph(), {dtype, {std::ssize(sizes) / 2, 2}}, sizes);
}

// The channels are some IoUs, then for each anchor a centre, a size, a confidence and the classes. Those become the
// last axis of [images, anchors, height, width, 5 + classes].
Value entries_of(Value x, int64_t ious, int64_t anchors, int64_t classes) {
  const auto [n, channels, height, width] = x.dims<4>();
  require(may_equal(channels, ious + anchors * (5 + classes)), "{} channels do not fit {} anchors and {} classes",
          channels, anchors, classes);
  return transpose(reshape(slice(x, 1, ious, anchors * (5 + classes)), {n, anchors, 5 + classes, height, width}),
                   {0, 1, 3, 4, 2});
}

Value centres_in_cells(const Call& op, Value entries) {
  const double reach = op.real("scale_x_y");
  return cells_of(op.input("x")) + sigmoid(first_pair(entries)) * reach - (reach - 1) / 2;
}

Results yolo_box(const Call& op) {
  Graph& graph = op.graph();
  const Value x = op.input("x");
  const auto [n, channels, height, width] = x.dims<4>();
  const Value sizes = anchor_sizes(op, x.dtype());
  const int64_t anchors = sizes.dim(0).value();
  const int64_t classes = positive_sizes(op, "class_num", 1)[0];
  const int64_t ious = op.flag("iou_aware") ? anchors : 0;
  const Value entries = entries_of(x, ious, anchors, classes);
  Value confidence = sigmoid(slice(entries, -1, 4, 1));
  if (ious > 0) {
    const double share = op.real("iou_aware_factor");
    confidence = power(confidence, 1 - share) * power(sigmoid(unsqueeze(slice(x, 1, 0, ious), -1)), share);
  }

  const Value image = reshape(flip(cast(shaped_input(op, "img_size", {n, 2}), x.dtype()), 1), {n, 1, 1, 1, 2});
  const Value cell = image / point(graph, x.dtype(), as_real(width), as_real(height));
  const Value centre = centres_in_cells(op, entries) * cell;
  const Value anchor = reshape(sizes, {anchors, 1, 1, 2}) / as_real(positive_sizes(op, "downsample_ratio", 1)[0]);
  const Value half = apply(Fn::kExp, {second_pair(entries)}) * (anchor * cell / 2);
  Value low = centre - half;
  Value high = centre + half;
  if (op.flag("clip_bbox")) {
    low = apply(Fn::kRelu, {low});
    high = apply(Fn::kSmaller, {high, image - 1});
  }

  const Dim boxes = height * width * anchors;
  const auto if_confident = [&](Value rows) {
    const Value doubtful = less(confidence, like(confidence, op.real("conf_thresh")));
    return reshape(where(doubtful, like(rows, 0), rows), {entries.dim(0), boxes, rows.dim(-1)});
  };
  return {if_confident(concat({low, high}, -1)), if_confident(confidence * sigmoid(slice(entries, -1, 5, classes)))};
}

// With the ramp written like this, the slope is right at 0 too.
Value cross_entropy(Value logit, Value target) {
  const Value magnitude = apply(Fn::kAbs, {logit});
  return (logit + magnitude) / 2 - logit * target + apply(Fn::kLog1p, {apply(Fn::kExp, {magnitude * -1})});
}

// For each anchor, its first place in `mask`, or -1.
Value places_in_mask(Graph& graph, const Ints& mask, int64_t anchors) {
  require(!mask.empty(), "'anchor_mask' is empty");
  std::vector<int64_t> places(anchors, -1);
  for (int64_t place = std::ssize(mask) - 1; place >= 0; --place) {
    require(mask[place] >= 0 && mask[place] < anchors, "there is no anchor {} among {}", mask[place], anchors);
    places[mask[place]] = place;
  }
  return literal(graph, index_tensor(places));
}

Value class_loss(const Call& op, Value logits, Value labels) {
  const double doubt = op.flag("use_label_smooth") ? 1 / std::max(as_real(logits.dim(-1)), 40.0) : 0;
  const Value is_label = apply(Fn::kEqual, {cast(labels, DType::kInt64), iota(op.graph(), logits.dim(-1))});
  return reduce(Reduction::kSum, cross_entropy(logits, where(is_label, like(logits, 1 - doubt), like(logits, doubt))),
                {-1});
}

// -1 for each prediction that is too near a true box to count as background, and else 0.
Value ignored_predictions(const Call& op, Value predicted, Value truth, Value is_real) {
  const Value boxes =
      reshape(predicted, {predicted.dim(0), predicted.dim(1) * predicted.dim(2) * predicted.dim(3), 1, 4});
  const Value overlaps = overlap_of(boxes, unsqueeze(boxes_about(first_pair(truth), second_pair(truth)), 1), 0);
  const Value zero = like(overlaps, 0);
  const Value best =
      reduce(Reduction::kMax, pad(where(unsqueeze(is_real, 1), at_least(overlaps, 0), zero), 2, 1, 0, zero), {2});
  return reshape(where(less(like(best, op.real("ignore_thresh")), best), like(best, -1), zero), {best.count()});
}

// True boxes are a centre and a size, as shares of the image. Each is the job of the anchor nearest to it in shape, in
// the cell of its centre.
Results yolo_loss(const Call& op) {
  Graph& graph = op.graph();
  const Value x = op.input("x");
  const auto [n, channels, height, width] = x.dims<4>();
  require(may_equal(height, width), "the grid must be square, not {} x {}", height, width);
  const Ints mask = op.ints("anchor_mask");
  const int64_t classes = positive_sizes(op, "class_num", 1)[0];
  const Value anchors = anchor_sizes(op, x.dtype()) / as_real(height * positive_sizes(op, "downsample_ratio", 1)[0]);
  const Value mask_places = places_in_mask(graph, mask, anchors.dim(0).value());
  const Value entries = entries_of(x, 0, std::ssize(mask), classes);
  const Value truth = shaped_input(op, "gt_box", {n, Dim(), 4});
  const Shape per_box{n, truth.dim(1)};
  const Value labels = unsqueeze(shaped_input(op, "gt_label", per_box), -1);
  const Value weights = op.optional_input("gt_score") ? unsqueeze(shaped_input(op, "gt_score", per_box), -1)
                                                      : broadcast(like(truth, 1), labels.shape());

  const Value size = second_pair(truth);
  const Value is_real = apply(Fn::kLessEqual, {like(size, 1e-6), reduce(Reduction::kMin, size, {-1})});
  const auto centred = [](Value sizes) { return boxes_about(like(sizes, 0), sizes); };
  const Value nearest =
      squeeze(make(ArgReduce{Reduction::kMax, 2}, {overlap_of(unsqueeze(centred(size), 2), centred(anchors), 0)}), -1);
  const Value match = where(is_real, gather(mask_places, nearest, 0), like(nearest, -1));
  const Value is_matched = less(like(match, -1), match);
  const auto if_matched = [&](Value value, double otherwise) {
    return where(is_matched, value, like(value, otherwise));
  };
  const Value centre = if_matched(first_pair(truth), 0) * as_real(height);
  const Value cell = apply(Fn::kTrunc, {centre});
  const auto index = [&](int64_t axis) {
    return checked_index(cast(slice(cell, -1, axis, 1), DType::kInt64), x.dim(2));
  };
  const Places places = places_at(entries, {along(iota(graph, n), 0, 3), if_matched(match, 0), index(1), index(0)});

  const Value own = squeeze(take(entries, places), 2);
  const Value growth = apply(Fn::kLog, {if_matched(size / gather(anchors, squeeze(nearest, -1), 0), 1)});
  const Value misplacement =
      cross_entropy(first_pair(own), centre - cell) + apply(Fn::kAbs, {second_pair(own) - growth});
  const Value smallness = like(size, 2) - reduce(Reduction::kProduct, size, {-1});
  const Value box_loss =
      reduce(Reduction::kSum, misplacement, {-1}) * smallness + class_loss(op, slice(own, -1, 5, classes), labels);

  const Value own_anchors =
      reshape(gather(anchors, dims_tensor(graph, shape_of(mask)), 0), {std::ssize(mask), 1, 1, 2});
  const Value predicted = boxes_about(centres_in_cells(op, entries) / as_real(height),
                                      apply(Fn::kExp, {second_pair(entries)}) * own_anchors);
  const Value ignored = ignored_predictions(op, predicted, truth, is_real);
  // Boxes without a match go to a spare place at the end.
  const Value marked =
      scatter(pad(ignored, 0, 0, 1, like(x, 0)), merge_leading(if_matched(places.rows, as_real(ignored.dim(0))), 3),
              merge_leading(weights, 3));
  const Value logits = squeeze(slice(entries, -1, 4, 1), -1);
  const Value objectness = reshape(slice(marked, 0, 0, ignored.dim(0)), logits.shape());
  const Value is_object = less(like(x, 1e-5), objectness);
  const Value object_loss = cross_entropy(logits, cast(is_object, x.dtype())) *
                            where(is_object, objectness, cast(less(like(x, -0.5), objectness), x.dtype()));

  const Value loss = reshape(reduce(Reduction::kSum, if_matched(box_loss * weights, 0), {1}), {n}) +
                     reshape(reduce(Reduction::kSum, object_loss, {1, 2, 3}), {n});
  return {loss, objectness, cast(squeeze(match, -1), DType::kInt32)};
}

constexpr Composite kOps[] = {
    {"yolo_box", yolo_box},
    {"yolo_loss", yolo_loss},
};

}  // namespace

Family yolo_ops() { return kOps; }

}  // namespace pirogue::core
