// Non-maximum suppression.
#include <queue>

#include "libconvert/ops/detection/candidates.h"
#include "libconvert/ops/detection/detection.h"
#include "libconvert/ops/layers/image.h"
#include "libconvert/ops/registry.h"

namespace pirogue::core {
namespace {

enum class Method : uint8_t { kGreedy, kLinearDecay, kGaussianDecay };

struct Rules {
  Method method;
  int64_t background;
  double least_score;
  int64_t most_in_class;
  int64_t most_in_image;
  bool in_pixels;
  double threshold;  // of overlaps if greedy, and else of decayed scores
  double rate;       // eta if greedy, and else sigma
};

// Scores are [classes, count], or [count, classes] if each class has boxes of its own. Either way, a candidate's place
// is label * count + its number.
template <typename Real>
struct Image {
  const Real* scores;
  const Real* all_boxes;
  int64_t first;
  int64_t count;
  int64_t classes;
  bool has_class_boxes;

  int64_t label(const Candidate& candidate) const { return candidate.place / count; }
  int64_t row(const Candidate& candidate) const {
    const int64_t box = first + candidate.place % count;
    return has_class_boxes ? box * classes + label(candidate) : box;
  }
  const Real* corners(const Candidate& candidate) const { return all_boxes + 4 * row(candidate); }

  void find_above(Real bar, int64_t label, Candidates& found) const {
    const int64_t step = has_class_boxes ? classes : 1;
    const Real* score = scores + (has_class_boxes ? label : label * count);
    found.clear();
    for (int64_t i = 0, end = count; i < end; ++i) {
      if (score[i * step] > bar) [[unlikely]]
        found.push_back({score[i * step], label * end + i});
    }
  }
};

template <typename Real>
void add_unsuppressed(const Image<Real>& image, const Rules& rules, const Candidates& sorted, Candidates& found) {
  Suppressor<Real> suppressor(rules.threshold, rules.rate);
  int64_t kept = 0;
  for (const Candidate& candidate : sorted) {
    if (!suppressor.keeps({image.corners(candidate), rules.in_pixels})) continue;
    found.push_back(candidate);
    if (++kept == rules.most_in_image) break;
  }
}

// A better box lowers a score by its overlap, and the less so the more it is overlapped itself.
template <typename Real>
void add_decayed(const Image<Real>& image, const Rules& rules, const Candidates& sorted, Candidates& found) {
  const bool is_gaussian = rules.method == Method::kGaussianDecay;
  const Real sigma = rules.rate;
  std::vector<std::pair<Box<Real>, Real>> better;
  std::priority_queue<double, std::vector<double>, std::greater<>> best;  // as many scores as the image may keep
  for (const Candidate& candidate : found) best.push(candidate.score);
  for (const Candidate& candidate : sorted) {
    if (std::ssize(best) == rules.most_in_image && (best.empty() || (best.top() >= 0 && candidate.score < best.top())))
      break;
    const Box<Real> box(image.corners(candidate), rules.in_pixels);
    Real largest = 0;
    Real decay = is_gaussian ? 0 : 1;  // a Gaussian's is its exponent
    for (const auto& [other, its_largest] : better) {
      const Real overlap = box.overlap(other);
      largest = std::max(largest, overlap);
      decay = std::min<Real>(decay, is_gaussian ? (its_largest * its_largest - overlap * overlap) * sigma
                                                : (1.0 - overlap) / (1.0 - its_largest));
    }
    better.emplace_back(box, largest);
    const Real score = static_cast<Real>(candidate.score) * (is_gaussian ? std::exp(decay) : decay);
    if (!(score > static_cast<Real>(rules.threshold))) continue;
    found.push_back({score, candidate.place});
    best.push(score);
    if (rules.most_in_image >= 0 && std::ssize(best) > rules.most_in_image) best.pop();
  }
}

// A box only ever acts on worse ones. So once the image has its fill, those no better than the worst found are skipped,
// which after a few classes is nearly all.
template <typename Real>
Candidates detect_in(const Image<Real>& image, const Rules& rules) {
  const bool is_greedy = rules.method == Method::kGreedy;
  Candidates found;
  Candidates of_class;
  Real bar = rules.least_score;
  for (int64_t label = 0; label < image.classes && image.count > 0; ++label) {
    if (label == rules.background) continue;
    image.find_above(bar, label, of_class);
    sort_best(of_class, rules.most_in_class);
    (is_greedy ? add_unsuppressed<Real> : add_decayed<Real>)(image, rules, of_class, found);
    select_best(found, rules.most_in_image);
    // Decay raises a negative score.
    if (!found.empty() && std::ssize(found) == rules.most_in_image && found.back().score >= 0)
      bar = std::max<Real>(bar, found.back().score);
  }
  std::sort(found.begin(), found.end(), [&](const Candidate& a, const Candidate& b) {
    return is_greedy && (image.has_class_boxes || image.label(a) != image.label(b)) ? a.place < b.place : a < b;
  });
  return found;
}

// From scores, boxes and offsets to rows of (label, score, box), the boxes' rows, and offsets.
template <typename Real>
Tensors detect(const Real* scores, const Tensors& inputs, const Rules& rules) {
  const Ints sizes = known_sizes(inputs[0].shape());
  const bool has_class_boxes = sizes.size() == 2;
  const std::vector<int64_t> starts = checked_offsets(inputs[2], has_class_boxes ? sizes[0] : sizes[0] * sizes[2]);
  std::vector<double> detections;
  std::vector<int64_t> rows;
  std::vector<int64_t> offsets{0};
  for (size_t i = 0; i + 1 < starts.size(); ++i) {
    const Image<Real> image{.scores = scores + starts[i] * sizes[1],
                            .all_boxes = reinterpret_cast<const Real*>(inputs[1].data()),
                            .first = starts[i],
                            .count = starts[i + 1] - starts[i],
                            .classes = sizes[1],
                            .has_class_boxes = has_class_boxes};
    for (const Candidate& candidate : detect_in(image, rules)) {
      const Real* box = image.corners(candidate);
      detections.insert(detections.end(),
                        {static_cast<double>(image.label(candidate)), candidate.score, box[0], box[1], box[2], box[3]});
      rows.push_back(image.row(candidate));
    }
    offsets.push_back(std::ssize(rows));
  }
  return {Tensor::of<double>({inputs[0].dtype(), {std::ssize(rows), 6}}, detections),
          Tensor::of<int64_t>({DType::kInt32, {std::ssize(rows), 1}}, rows), index_tensor(offsets)};
}

Results detections(const Call& op, Method method, double threshold, double rate) {
  const Value scores = op.input("scores");
  const DType dtype = checked_precision(scores.type());
  const Dim corners = op.input("bboxes").dims<3>()[2];
  if (corners.value_or(4) > 4) throw Unsupported("polygons of {} numbers are not supported", corners);
  const bool has_class_boxes = method == Method::kGreedy && scores.rank() == 2;
  const Dim second = has_class_boxes ? scores.dim(1) : scores.dims<3>()[2];
  const Value boxes = cast(shaped_input(op, "bboxes", {scores.dim(0), second, 4}), dtype);
  const Value offsets = has_class_boxes ? image_offsets(op, op.optional_input("rois_num"), "bboxes")
                                        : iota(op.graph(), scores.dim(0) + 1) * as_real(second);
  const Rules rules{.method = method,
                    .background = op.integer("background_label"),
                    .least_score = op.real("score_threshold"),
                    .most_in_class = op.integer("nms_top_k"),
                    .most_in_image = op.integer("keep_top_k"),
                    .in_pixels = !op.flag("normalized"),
                    .threshold = threshold,
                    .rate = rate};
  const auto kernel = [rules](const Tensors& inputs) {
    return with_floats(inputs[0], [&](const auto* elements) { return detect(elements, inputs, rules); });
  };
  const Values found =
      op.on_host({scores, boxes, offsets}, {{dtype, {Dim(), 6}}, {DType::kInt32, {Dim(), 1}}, offsets.type()}, kernel);
  return {Item(found[0], {found[2]}), Item(found[1], {found[2]}), counts_between(found[2])};
}

Results multiclass_nms(const Call& op) {
  return detections(op, Method::kGreedy, op.real("nms_threshold"), op.real("nms_eta"));
}

Results matrix_nms(const Call& op) {
  return detections(op, op.flag("use_gaussian") ? Method::kGaussianDecay : Method::kLinearDecay,
                    op.real("post_threshold"), op.real("gaussian_sigma"));
}

// The boxes come best first. Here alone, one without an area overlaps nothing.
Results nms(const Call& op) {
  const double threshold = op.real("threshold");
  require(threshold >= 0, "the threshold {} is negative", threshold);
  const Value boxes = shaped_input(op, "x", {Dim(), 4});
  checked_precision(boxes.type());
  const auto kernel = [threshold](const Tensors& inputs) {
    return with_floats(inputs[0], [&]<typename Real>(const Real* corners) -> Tensors {
      Suppressor<Real> suppressor(threshold, 1);
      std::vector<int64_t> rows;
      for (int64_t row = 0, count = inputs[0].count() / 4; row < count; ++row) {
        const Box<Real> box(corners + 4 * row, false);
        if (!(box.area > 0) || suppressor.keeps(box)) rows.push_back(row);
      }
      return {index_tensor(rows)};
    });
  };
  return {Item(op.on_host({boxes}, {some_indices()}, kernel)[0], Lod())};
}

constexpr Composite kOps[] = {
    {"multiclass_nms3", multiclass_nms},
    {"matrix_nms", matrix_nms},
    {"nms", nms},
};

}  // namespace

Family suppression_ops() { return kOps; }

}  // namespace pirogue::core
