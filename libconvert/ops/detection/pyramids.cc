// Boxes on their way to and from the levels of a feature pyramid.
#include "libconvert/ops/detection/candidates.h"
#include "libconvert/ops/detection/detection.h"
#include "libconvert/ops/layers/image.h"
#include "libconvert/ops/registry.h"

namespace pirogue::core {
namespace {

// A box goes one level up for each doubling of its side.
Results distribute_fpn_proposals(const Call& op) {
  constexpr int64_t kMostLevels = 64;
  const int64_t lowest = op.integer("min_level");
  const int64_t levels = op.integer("max_level") - lowest + 1;
  require(levels > 0 && levels <= kMostLevels, "the levels cannot run from {} to {}", lowest, op.integer("max_level"));
  const Value boxes = shaped_input(op, "fpn_rois", {Dim(), 4});
  checked_precision(boxes.type());
  const Value offsets = image_offsets(op, op.optional_input("rois_num"), "fpn_rois");
  const auto kernel = [lowest, levels, usual_level = op.integer("refer_level"), in_pixels = op.flag("pixel_offset"),
                       usual_side = positive_sizes(op, "refer_scale", 1)[0]](const Tensors& inputs) {
    const std::vector<int64_t> starts = checked_offsets(inputs[1], inputs[0].count() / 4);
    const auto level_of = [&](int64_t row) {
      const double level = with_floats(inputs[0], [&]<typename Real>(const Real* corners) -> double {
        const Real side = std::sqrt(Box<Real>(corners + 4 * row, in_pixels).area);
        return std::floor(std::log2(side / usual_side + static_cast<Real>(1e-6)) + usual_level);
      });
      return static_cast<size_t>(std::fmin(std::fmax(level - lowest, 0), levels - 1));
    };
    std::vector<std::vector<int64_t>> rows(levels);
    std::vector<std::vector<int64_t>> ends(levels, {0});
    for (size_t image = 0; image + 1 < starts.size(); ++image) {
      for (int64_t row = starts[image]; row < starts[image + 1]; ++row) rows[level_of(row)].push_back(row);
      for (int64_t level = 0; level < levels; ++level) ends[level].push_back(std::ssize(rows[level]));
    }
    Tensors results;
    std::vector<int64_t> new_places(starts.back());
    for (int64_t level = 0, place = 0; level < levels; ++level) {
      for (const int64_t row : rows[level]) new_places[row] = place++;
      results.insert(results.end(), {index_tensor(rows[level]), index_tensor(ends[level])});
    }
    results.push_back(Tensor::of<int64_t>({DType::kInt32, {starts.back(), 1}}, new_places));
    return results;
  };
  std::vector<TensorType> types;
  for (int64_t level = 0; level < levels; ++level) types.insert(types.end(), {some_indices(), offsets.type()});
  types.push_back({DType::kInt32, {boxes.dim(0), 1}});
  const Values picked = op.on_host({boxes, offsets}, types, kernel);

  Item shares = Item::list({});
  Item counts = Item::list({});
  for (int64_t level = 0; level < levels; ++level) {
    shares.values.push_back(gather(boxes, picked[2 * level], 0));
    shares.lods.push_back({picked[2 * level + 1]});
    counts.values.push_back(counts_between(picked[2 * level + 1]).values[0]);
  }
  counts.lods.resize(levels);
  return {shares, counts, Item(picked.back(), Lod())};
}

// From each level's scores and offsets to the best rows of the whole batch, image by image, and their offsets.
Tensors best_of_levels(const Tensors& inputs, int64_t most) {
  std::vector<double> scores;
  std::vector<int64_t> images;
  for (size_t i = 0; i < inputs.size(); i += 2) {
    std::ranges::copy(inputs[i].elements<double>(), std::back_inserter(scores));
    std::ranges::copy(images_of_rows(inputs[i + 1], inputs[i].count()), std::back_inserter(images));
  }
  std::vector<std::vector<int64_t>> by_image(inputs[1].count() - 1);
  for (const int64_t row : best_places(scores, most)) by_image[images[row]].push_back(row);
  std::vector<int64_t> rows;
  std::vector<int64_t> offsets{0};
  for (const std::vector<int64_t>& of_image : by_image) {
    rows.insert(rows.end(), of_image.begin(), of_image.end());
    offsets.push_back(std::ssize(rows));
  }
  return {index_tensor(rows), index_tensor(offsets)};
}

Results collect_fpn_proposals(const Call& op) {
  const Values boxes = op.list("multi_level_rois");
  const Values scores = op.list("multi_level_scores");
  const Values counts = op.list("multi_level_rois_num");
  require(!boxes.empty() && scores.size() == boxes.size() && (counts.empty() || counts.size() == boxes.size()),
          "there are {} levels of boxes, {} of scores and {} of counts", boxes.size(), scores.size(), counts.size());
  const int64_t most = op.integer("post_nms_topn");
  require(most >= 0, "cannot keep {} boxes", most);
  Values inputs;
  for (size_t level = 0; level < boxes.size(); ++level) {
    require(may_equal(boxes[level].shape(), {scores[level].count(), 4}), "the boxes {} do not fit the scores {}",
            boxes[level].shape(), scores[level].shape());
    const Value offsets = image_offsets(op, counts.empty() ? Value() : counts[level], "multi_level_scores", level);
    inputs.insert(inputs.end(), {scores[level], offsets});
    require(may_equal(offsets.shape(), inputs[1].shape()), "one level has {} images and another {}",
            inputs[1].dim(0) - 1, offsets.dim(0) - 1);
  }
  const Values best = op.on_host(inputs, {some_indices(), inputs[1].type()},
                                 [most](const Tensors& levels) { return best_of_levels(levels, most); });
  return {Item(gather(concat(boxes, 0), best[0], 0), {best[1]}), counts_between(best[1])};
}

constexpr Composite kOps[] = {
    {"distribute_fpn_proposals", distribute_fpn_proposals},
    {"collect_fpn_proposals", collect_fpn_proposals},
};

}  // namespace

Family pyramid_ops() { return kOps; }

}  // namespace pirogue::core
