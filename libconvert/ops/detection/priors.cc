// The fixed boxes that a detector lays over each cell of a feature map.
#include "libconvert/ops/detection/detection.h"
#include "libconvert/ops/layers/image.h"
#include "libconvert/ops/registry.h"
#include "libconvert/ops/tensors/places.h"

namespace pirogue::core {
namespace {

std::vector<double> checked_ratios(const Call& op, std::string_view name) {
  std::vector<double> ratios = op.reals(name);
  for (const double ratio : ratios) require(ratio > 0, "{} is not an aspect ratio", ratio);
  return ratios;
}

// 1, and then those asked for, without repeats.
std::vector<double> aspect_ratios(const Call& op) {
  std::vector<double> ratios{1};
  for (const double ratio : checked_ratios(op, "aspect_ratios")) {
    if (std::ranges::any_of(ratios, [&](double other) { return std::abs(ratio - other) < 1e-6; })) continue;
    ratios.push_back(ratio);
    if (op.flag("flip")) ratios.push_back(1 / ratio);
  }
  return ratios;
}

// The boxes that every cell has, about its centre.
std::vector<double> prior_shapes(const Call& op) {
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
  return corners;
}

// The same boxes about each of [height, width, 2] centres, as [height, width, boxes, 4].
Value about_each(Value centres, const std::vector<double>& corners) {
  return unsqueeze(concat({centres, centres}, -1), 2) +
         numbers(*centres->graph, {centres.dtype(), {std::ssize(corners) / 4, 4}}, corners);
}

// From one cell to the next, in pixels of the image.
std::array<double, 2> cell_steps(const Call& op) {
  if (op.real("step_w") != 0 && op.real("step_h") != 0) return {op.real("step_w"), op.real("step_h")};
  const auto image = op.input("image").dims<4>();
  const auto features = op.input("input").dims<4>();
  return {as_real(image[3]) / as_real(max(features[3], 1)), as_real(image[2]) / as_real(max(features[2], 1))};
}

// As shares of the image.
Value priors_of(const Call& op, const std::vector<double>& corners) {
  const Value cells = cells_of(op.input("input"));
  const auto [step_x, step_y] = cell_steps(op);
  const auto image = op.input("image").dims<4>();
  const Value extent = point(op.graph(), cells.dtype(), as_real(image[3]), as_real(image[2]));
  const Value centres = (cells + op.real("offset")) * point(op.graph(), cells.dtype(), step_x, step_y);
  const Value boxes = about_each(centres, corners) / concat({extent, extent}, 0);
  return op.flag("clip") ? clip(boxes, 0, 1) : boxes;
}

Results with_variances(const Call& op, Value boxes) {
  return {boxes, broadcast(variances(op, "variances", boxes.dtype()), boxes.shape())};
}

Results prior_box(const Call& op) { return with_variances(op, priors_of(op, prior_shapes(op))); }

// Each size comes density * density times in a cell, at whole pixels from one another.
Results density_prior_box(const Call& op) {
  constexpr int64_t kMostDensity = 256;
  const std::vector<double> sides = op.reals("fixed_sizes");
  require(!sides.empty(), "'fixed_sizes' is empty");
  const Ints densities = positive_sizes(op, "densities", sides.size());
  const auto [step_x, step_y] = cell_steps(op);
  const double step = std::trunc((step_x + step_y) / 2);
  std::vector<double> corners;
  for (size_t size = 0; size < sides.size(); ++size) {
    const int64_t density = densities[size];
    require(density <= kMostDensity, "a density of {} is too high", density);
    const double gap = std::trunc(step / as_real(density));
    for (const double ratio : checked_ratios(op, "fixed_ratios")) {
      const double half = sides[size] * std::sqrt(ratio) / 2;
      for (int64_t row = 0; row < density; ++row) {
        for (int64_t column = 0; column < density; ++column) {
          const double x = (as_real(column) + 0.5) * gap - step / 2;
          const double y = (as_real(row) + 0.5) * gap - step / 2;
          corners.insert(corners.end(), {x - half, y - half / ratio, x + half, y + half / ratio});
        }
      }
    }
  }
  const Value loose = priors_of(op, corners);
  const Value boxes =
      concat({at_least(first_pair(loose), 0), apply(Fn::kSmaller, {second_pair(loose), like(loose, 1)})}, -1);
  return with_variances(op, op.flag("flatten_to_2d") ? merge_leading(boxes, 3) : boxes);
}

// In pixels. Each ratio, of height to width, reshapes a cell to whole pixels, which each size then scales.
Results anchor_generator(const Call& op) {
  const Value cells = cells_of(op.input("input"));
  const std::vector<double> stride = op.reals("stride");
  require(stride.size() == 2 && stride[0] > 0 && stride[1] > 0, "'stride' must be 2 positive numbers, not [{}]",
          fmt::join(stride, ", "));
  // A ratio such as 0.7 is rounded one way or the other by its last bit.
  const auto whole = [&](double x) { return std::round(cells.dtype() == DType::kFloat64 ? x : static_cast<float>(x)); };
  std::vector<double> corners;
  for (const double ratio : checked_ratios(op, "aspect_ratios")) {
    const double width = whole(std::sqrt(stride[0] * stride[1] / ratio));
    for (const double size : op.reals("anchor_sizes")) {
      const double x = (size / stride[0] * width - 1) / 2;
      const double y = (size / stride[1] * whole(width * ratio) - 1) / 2;
      corners.insert(corners.end(), {-x, -y, x, y});
    }
  }
  const Value step = point(op.graph(), cells.dtype(), stride[0], stride[1]);
  return with_variances(op, about_each(cells * step + (step - 1) * op.real("offset"), corners));
}

constexpr Composite kOps[] = {
    {"prior_box", prior_box},
    {"legacy.density_prior_box", density_prior_box},
    {"anchor_generator", anchor_generator},
};

}  // namespace

Family prior_ops() { return kOps; }

}  // namespace pirogue::core
