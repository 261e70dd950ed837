// The boxes of object detectors. A point is (x, y) along the last axis, and a box is its low and its high corner.
#include "libconvert/ops/image.h"
#include "libconvert/ops/registry.h"

namespace pirogue::core {
namespace {

Value numbers(Graph& graph, const TensorType& type, const std::vector<double>& elements) {
  return literal(graph, Tensor::of<double>(type, elements));
}

Value point(Graph& graph, DType dtype, double x, double y) { return numbers(graph, {dtype, {2}}, {x, y}); }

// The column and row of each cell of a feature map, as [height, width, 2].
Value cells_of(Value features) {
  const auto [n, channels, height, width] = features.dims<4>();
  const Shape plane{height, width, 1};
  const auto count = [&](Dim size, int64_t axis) {
    return broadcast(along(cast(iota(*features->graph, size), features.dtype()), axis, 3), plane);
  };
  return concat({count(width, 1), count(height, 0)}, 2);
}

Value sigmoid(Value x) { return apply(Fn::kSigmoid, {x}); }
Value power(Value x, double exponent) { return apply(Fn::kPower, {x, like(x, exponent)}); }

// The channels are an IoU for each anchor if `iou_aware`, then for each a centre, a size, a confidence and the classes.
Results yolo_box(const Call& op) {
  Graph& graph = op.graph();
  const Value x = op.input("x");
  const auto [n, channels, height, width] = x.dims<4>();
  const std::vector<double> anchor_sizes = op.reals("anchors");
  require(!anchor_sizes.empty() && anchor_sizes.size() % 2 == 0, "'anchors' must be pairs of sizes, not {} numbers",
          anchor_sizes.size());
  const int64_t anchors = std::ssize(anchor_sizes) / 2;
  const int64_t classes = positive_sizes(op, "class_num", 1)[0];
  const int64_t ious = op.flag("iou_aware") ? anchors : 0;
  require(may_equal(channels, ious + anchors * (5 + classes)), "{} channels do not fit {} anchors and {} classes",
          channels, anchors, classes);
  require(may_equal(op.input("img_size").shape(), {n, 2}), "'img_size' must have the shape [{}, 2], not {}", n,
          op.input("img_size").shape());

  const Value entries = transpose(
      reshape(slice(x, 1, ious, anchors * (5 + classes)), {n, anchors, 5 + classes, height, width}), {0, 1, 3, 4, 2});
  Value confidence = sigmoid(slice(entries, -1, 4, 1));
  if (ious > 0) {
    const double share = op.real("iou_aware_factor");
    confidence = power(confidence, 1 - share) * power(sigmoid(unsqueeze(slice(x, 1, 0, ious), -1)), share);
  }

  const Value image = reshape(flip(cast(op.input("img_size"), x.dtype()), 1), {n, 1, 1, 1, 2});
  const Value cell = image / point(graph, x.dtype(), as_real(width), as_real(height));
  const double reach = op.real("scale_x_y");
  const Value centre = (cells_of(x) + sigmoid(slice(entries, -1, 0, 2)) * reach - (reach - 1) / 2) * cell;
  const Value anchor = numbers(graph, {x.dtype(), {anchors, 1, 1, 2}}, anchor_sizes) /
                       as_real(positive_sizes(op, "downsample_ratio", 1)[0]);
  const Value half = apply(Fn::kExp, {slice(entries, -1, 2, 2)}) * (anchor * cell / 2);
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

// 1, and then those asked for, without repeats.
std::vector<double> aspect_ratios(const Call& op) {
  std::vector<double> ratios{1};
  for (const double ratio : op.reals("aspect_ratios")) {
    require(ratio > 0, "{} is not an aspect ratio", ratio);
    if (std::ranges::any_of(ratios, [&](double other) { return std::abs(ratio - other) < 1e-6; })) continue;
    ratios.push_back(ratio);
    if (op.flag("flip")) ratios.push_back(1 / ratio);
  }
  return ratios;
}

// The boxes that every cell has, about its centre, as [boxes, 2 corners, 2].
Value prior_shapes(const Call& op, DType dtype) {
  const std::vector<double> least = op.reals("min_sizes");
  const std::vector<double> most = op.reals("max_sizes");
  require(!least.empty() && (most.empty() || most.size() == least.size()),
          "{} 'min_sizes' do not go with {} 'max_sizes'", least.size(), most.size());
  const std::vector<double> ratios = aspect_ratios(op);
  const size_t large_square_follows = op.flag("min_max_aspect_ratios_order") ? 0 : ratios.size() - 1;
  std::vector<double> corners;
  const auto add = [&](double side, double ratio) {
    const double x = side * std::sqrt(ratio) / 2;
    corners.insert(corners.end(), {-x, -x / ratio, x, x / ratio});
  };
  for (size_t size = 0; size < least.size(); ++size) {
    for (size_t ratio = 0; ratio < ratios.size(); ++ratio) {
      add(least[size], ratios[ratio]);
      if (!most.empty() && ratio == large_square_follows) add(std::sqrt(least[size] * most[size]), 1);
    }
  }
  return numbers(op.graph(), {dtype, {std::ssize(corners) / 4, 2, 2}}, corners);
}

Value variances(const Call& op, std::string_view name, DType dtype) {
  const std::vector<double> values = op.reals(name);
  require(values.size() == 4, "'{}' must be 4 numbers, not {}", name, values.size());
  return numbers(op.graph(), {dtype, {4}}, values);
}

Results prior_box(const Call& op) {
  Graph& graph = op.graph();
  const Value features = op.input("input");
  const DType dtype = features.dtype();
  require(is_float(dtype), "the features must be floats, not {}", features.type());
  const auto [n, channels, height, width] = features.dims<4>();
  const auto image_sizes = op.input("image").dims<4>();
  const Value image = point(graph, dtype, as_real(image_sizes[3]), as_real(image_sizes[2]));
  const Value step = op.real("step_w") == 0 || op.real("step_h") == 0
                         ? image / point(graph, dtype, as_real(width), as_real(height))
                         : point(graph, dtype, op.real("step_w"), op.real("step_h"));
  const Value centres = reshape((cells_of(features) + op.real("offset")) * step, {height, width, 1, 1, 2});
  const Value shapes = prior_shapes(op, dtype);
  const Value boxes = reshape((centres + shapes) / image, {height, width, shapes.dim(0), 4});
  return {op.flag("clip") ? clip(boxes, 0, 1) : boxes, broadcast(variances(op, "variances", dtype), boxes.shape())};
}

// A code is a box's centre and the logarithm of its size, both in units of a prior box, over a variance.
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
  const auto per_prior = [&](std::string_view name) {
    require(may_equal(op.input(name).shape(), priors), "'{}' must have the shape {}, not {}", name, priors,
            op.input(name).shape());
    return unsqueeze(op.input(name), axis);
  };
  const Value prior = per_prior("prior_box");
  const Value variance = op.optional_input("prior_box_var") ? per_prior("prior_box_var")
                         : op.reals("variance").empty()     ? like(target, 1)
                                                            : variances(op, "variance", target.dtype());

  const auto first = [](Value boxes) { return slice(boxes, -1, 0, 2); };
  const auto second = [](Value boxes) { return slice(boxes, -1, 2, 2); };
  const double last_pixel = op.flag("box_normalized") ? 0 : 1;  // a box in pixels includes its high corner
  const Value unit = second(prior) - first(prior) + last_pixel;
  const Value origin = first(prior) + unit / 2;
  if (encodes) {
    const Value boxes = unsqueeze(target, 1);
    const Value centre = (first(boxes) + second(boxes)) / 2;
    const Value size = second(boxes) - first(boxes) + last_pixel;
    return concat({(centre - origin) / unit, apply(Fn::kLog, {apply(Fn::kAbs, {size / unit})})}, -1) / variance;
  }
  const Value code = target * variance;
  const Value centre = first(code) * unit + origin;
  const Value half = apply(Fn::kExp, {second(code)}) * unit / 2;
  return concat({centre - half, centre + half - last_pixel}, -1);
}

constexpr Composite kOps[] = {
    {"yolo_box", yolo_box},
    {"prior_box", prior_box},
    {"box_coder", box_coder},
};

}  // namespace

Family box_ops() { return kOps; }

}  // namespace pirogue::core
