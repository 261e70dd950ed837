// Picking among scored boxes, on the host.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "libconvert/base/tensor.h"

namespace pirogue::core {

struct Candidate {
  double score;
  int64_t place;

  // The better comes first, and of equals the earlier.
  bool operator<(const Candidate& other) const {
    return score > other.score || (score == other.score && place < other.place);
  }
};

using Candidates = std::vector<Candidate>;

// Leaves the `most` best, or all if that is negative. If there were that many, the worst that is left comes last.
inline void select_best(Candidates& candidates, int64_t most) {
  if (most < 0 || std::ssize(candidates) < most) return;
  if (most > 0) std::nth_element(candidates.begin(), candidates.begin() + most - 1, candidates.end());
  candidates.resize(most);
}

inline void sort_best(Candidates& candidates, int64_t most) {
  select_best(candidates, most);
  std::sort(candidates.begin(), candidates.end());
}

// The places of the `most` best scores, in order.
inline std::vector<int64_t> best_places(std::span<const double> scores, int64_t most) {
  Candidates candidates(scores.size());
  for (int64_t place = 0; place < std::ssize(scores); ++place) {
    require(!std::isnan(scores[place]), "score {} is NaN", place);
    candidates[place] = {scores[place], place};
  }
  sort_best(candidates, most);
  std::vector<int64_t> places;
  for (const Candidate& candidate : candidates) places.push_back(candidate.place);
  return places;
}

// Overlaps are compared with thresholds, so they are worked out in the boxes' own precision.
inline DType checked_precision(const TensorType& type) {
  if (type.dtype != DType::kFloat32 && type.dtype != DType::kFloat64)
    throw Unsupported("only float32 and float64 are supported, not {}", type);
  return type.dtype;
}

// Calls `work` with the tensor's elements, as const float* or const double*.
template <typename Work>
auto with_floats(const Tensor& tensor, Work&& work) {
  return checked_precision(tensor.type()) == DType::kFloat32 ? work(reinterpret_cast<const float*>(tensor.data()))
                                                             : work(reinterpret_cast<const double*>(tensor.data()));
}

template <typename Real>
struct Box {
  Real left, top, right, bottom;
  Real last_pixel;
  Real area;

  Box(const Real* corners, bool in_pixels)
      : left(corners[0]),
        top(corners[1]),
        right(corners[2]),
        bottom(corners[3]),
        last_pixel(in_pixels ? 1 : 0),
        area(right < left || bottom < top ? 0 : (right - left + last_pixel) * (bottom - top + last_pixel)) {}

  Real overlap(const Box& other) const {
    // One branch, since each comparison alone is hard to predict.
    if ((other.left > right) + (other.right < left) + (other.top > bottom) + (other.bottom < top) > 0) return 0;
    const Real common = (std::min(right, other.right) - std::max(left, other.left) + last_pixel) *
                        (std::min(bottom, other.bottom) - std::max(top, other.top) + last_pixel);
    return common / (area + other.area - common);
  }
};

// Greedy non-maximum suppression, of boxes that are offered best first. Each box that is kept multiplies the threshold
// by `eta`, while that is above a half.
template <typename Real>
class Suppressor {
 public:
  Suppressor(double threshold, double eta) : threshold_(threshold), eta_(eta) {}

  bool keeps(const Box<Real>& box) {
    for (const Box<Real>& better : kept_) {
      if (!(box.overlap(better) <= threshold_)) return false;
    }
    kept_.push_back(box);
    if (eta_ < 1 && threshold_ > 0.5) threshold_ *= eta_;
    return true;
  }

 private:
  Real threshold_;
  Real eta_;
  std::vector<Box<Real>> kept_;
};

}  // namespace pirogue::core
