// Losses that sum over all the ways to line up a sequence of labels with a longer one of frames.
#include "libconvert/ops/registry.h"
#include "libconvert/ops/scratch.h"
#include "libconvert/ops/sequences/sequence_batch.h"

namespace pirogue::core {
namespace {

constexpr double kNever = -std::numeric_limits<double>::infinity();

struct Frames {
  const double* scores;
  int64_t count;
  int64_t width;  // the scores of one frame
  int64_t classes;
  int64_t blank;
};

using Cost = std::function<double(const Frames&, std::span<const int64_t> labels)>;

// One loss for each sequence.
Value losses(const Call& op, const SequenceBatch& frames, Dim classes, const SequenceBatch& labels, Cost cost) {
  const int64_t blank = op.integer("blank");
  require(is_float(frames.rows.dtype()), "the scores must be floats, not {}", frames.rows.dtype());
  require(blank >= 0 && may_reach(classes - 1, blank), "the blank {} is out of range for {} classes", blank, classes);
  require(may_equal(frames.count, labels.count), "there are {} sequences of scores, but {} of labels", frames.count,
          labels.count);
  const TensorType type{frames.rows.dtype(), {frames.count}};
  const auto kernel = [=, cost = std::move(cost),
                       is_padded = std::array{frames.is_padded, labels.is_padded}](const Tensors& in) {
    const std::vector<double> scores = in[0].elements<double>();
    const int64_t width = in[0].shape()[1].value();
    const std::vector<RowRange> texts = row_ranges(in[2], in[3], is_padded[1]);
    std::vector<double> costs;
    for (const RowRange range : row_ranges(in[0], in[1], is_padded[0])) {
      costs.push_back(cost({scores.data() + range.first * width, range.length, width, classes.value(), blank},
                           checked_labels(in[2], texts[costs.size()], classes.value())));
    }
    return Tensors{Tensor::of<double>(type, costs)};
  };
  return op.on_host({frames.rows, frames.bounds, labels.rows, labels.bounds}, {type}, kernel)[0];
}

double log_sum(std::span<const double> scores) {
  const double largest = std::ranges::max(scores);
  double sum = 0;
  for (const double score : scores) sum += std::exp(score - largest);
  return largest + std::log(sum);
}

// State 2i + 1 is label i, and the even states are the blanks around the labels.
double ctc_cost(const Frames& frames, std::span<const int64_t> labels) {
  int64_t needed = std::ssize(labels);
  for (size_t i = 1; i < labels.size(); ++i) needed += labels[i] == labels[i - 1] ? 1 : 0;
  if (needed > frames.count) return 0;  // in place of infinity, as in Paddle
  std::vector<double> totals(2 * labels.size() + 1, kNever);
  totals[0] = 0;
  for (int64_t time = 0; time < frames.count; ++time) {
    const std::span scores(frames.scores + time * frames.width, frames.width);
    const double all = log_sum(scores);
    for (size_t state = totals.size(); state-- > 0;) {
      const int64_t label = state % 2 == 1 ? labels[state / 2] : frames.blank;
      if (state > 0) totals[state] = log_add(totals[state], totals[state - 1]);
      if (state > 2 && label != frames.blank && label != labels[state / 2 - 1])
        totals[state] = log_add(totals[state], totals[state - 2]);
      totals[state] += scores[label] - all;
    }
  }
  return -log_add(totals.back(), labels.empty() ? kNever : totals[totals.size() - 2]);
}

// 'norm_by_times' only scales the gradient.
Results warpctc(const Call& op) {
  const SequenceBatch frames = SequenceBatch::of(op, "logits", "logits_length", true);
  const Value costs =
      losses(op, frames, frames.rows.dim(1), SequenceBatch::of_tokens(op, "label", "labels_length"), ctc_cost);
  return {Item(unsqueeze(costs, 1), {}), scratch_space(costs)};
}

// A frame has a row of scores for each number of labels that have been emitted. A blank moves on to the next frame.
double transducer_cost(const Frames& frames, std::span<const int64_t> labels) {
  require(frames.count > 0, "a sequence has no frames");
  require(std::ssize(labels) < frames.width / frames.classes, "{} labels need more than {} rows of scores",
          labels.size(), frames.width / frames.classes);
  std::vector<double> totals(labels.size() + 1, kNever);
  totals[0] = 0;
  for (int64_t time = 0; time < frames.count; ++time) {
    const double* const scores = frames.scores + time * frames.width;
    for (int64_t i = 0; i < std::ssize(labels); ++i)
      totals[i + 1] = log_add(totals[i + 1], totals[i] + scores[i * frames.classes + labels[i]]);
    for (int64_t i = 0; i < std::ssize(totals); ++i) totals[i] += scores[i * frames.classes + frames.blank];
  }
  return -totals.back();
}

// As on Paddle's CPU, the scores are taken to be log-probabilities. 'fastemit_lambda' only changes the gradient.
Results warprnnt(const Call& op) {
  return {losses(op, SequenceBatch::of(op, "input", "input_lengths"), op.input("input").dims<4>()[3],
                 SequenceBatch::of_tokens(op, "label", "label_lengths"), transducer_cost),
          scratch_space(op.input("input"))};
}

constexpr Composite kOps[] = {
    {"warpctc", warpctc},
    {"warprnnt", warprnnt},
};

}  // namespace

Family alignment_losses_ops() { return kOps; }

}  // namespace pirogue::core
