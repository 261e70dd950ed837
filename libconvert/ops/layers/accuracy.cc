// How well a classifier does.
#include "libconvert/ops/registry.h"
#include "libconvert/ops/tensors/selection.h"

namespace pirogue::core {
namespace {

// A sample is correct if its label is among its row of `indices`.
Results accuracy(const Call& op) {
  const Value guesses = op.input("indices");
  const Value labels = op.input("label");
  require(guesses.rank() == 2 && may_equal(labels.count(), guesses.dim(0)),
          "the guesses {} need a label for each row, not {}", guesses.shape(), labels.shape());
  require_within(op, labels, 0, INFINITY, "a label");
  const Value hits =
      cast(apply(Fn::kEqual, {cast(guesses, DType::kInt64), along(cast(labels, DType::kInt64), 0, 2)}), DType::kInt32);
  const Value correct = reshape(reduce(Reduction::kSum, clip(reduce(Reduction::kSum, hits, {1}), 0, 1), {0}), {});
  const Value total = reshape(dims_tensor(op.graph(), {guesses.dim(0)}), {});
  return {cast(correct, DType::kFloat32) / cast(clip(total, 1, INT32_MAX), DType::kFloat32), correct,
          cast(total, DType::kInt32)};
}

// For each class, auc keeps a histogram of scores. With a sliding window it keeps one for each of the last `steps`
// batches, then their sum, then the number of batches so far. Old files keep only the former, as a queue.
struct Histograms {
  int64_t bins;
  int64_t steps;

  int64_t length() const { return (steps + 1) * bins + (steps > 0 ? 1 : 0); }
  bool is_queue(Dim entries) const { return steps > 0 && entries == steps * bins; }

  // Gives the histogram of the whole window. A batch that does not count still takes its turn there.
  std::vector<int64_t> add(std::vector<int64_t>& state, const std::vector<int64_t>& batch, bool counts) const {
    if (is_queue(std::ssize(state))) {
      std::ranges::copy(batch, std::shift_left(state.begin(), state.end(), bins));
      std::vector<int64_t> sum(bins);
      for (int64_t place = 0; place < std::ssize(state); ++place) sum[place % bins] += state[place];
      return sum;
    }
    const std::span sum = std::span(state).subspan(steps * bins, bins);
    if (steps > 0) {
      int64_t& batches = state.back();
      require(batches >= 0 && batches < INT64_MAX, "the statistics cannot be those of {} batches", batches);
      const int64_t oldest = batches++ % steps * bins;
      for (int64_t bin = 0; bin < bins; ++bin) sum[bin] -= std::exchange(state[oldest + bin], batch[bin]);
    }
    for (int64_t bin = 0; counts && bin < bins; ++bin) sum[bin] += batch[bin];
    return {sum.begin(), sum.end()};
  }
};

double area_under_roc(const std::vector<int64_t>& positive, const std::vector<int64_t>& negative) {
  double area = 0;
  double positives = 0;
  double negatives = 0;
  for (int64_t bin = std::ssize(positive) - 1; bin >= 0; --bin) {
    area += static_cast<double>(negative[bin]) * (positives + static_cast<double>(positive[bin]) / 2);
    positives += static_cast<double>(positive[bin]);
    negatives += static_cast<double>(negative[bin]);
  }
  return positives > 0 && negatives > 0 ? area / positives / negatives : area;
}

// Takes scores, labels, the statistics of both classes, and a weight that is 0 for a batch of filler.
Tensors update_auc(const Histograms& layout, const Tensors& inputs) {
  const std::vector<double> scores = inputs[0].elements<double>();
  const std::vector<int64_t> labels = inputs[1].elements<int64_t>();
  std::array<std::vector<int64_t>, 2> batch;
  batch.fill(std::vector<int64_t>(layout.bins));
  for (size_t i = 0; i < scores.size(); ++i) {
    require(scores[i] >= 0 && scores[i] <= 1, "a probability cannot be {}", scores[i]);
    // In float32, as Paddle does, since the product may round up to the next bin.
    const auto bin = static_cast<int64_t>(static_cast<float>(scores[i]) * static_cast<float>(layout.bins - 1));
    if (labels[i] >= 0) ++batch[labels[i] > 0 ? 0 : 1][std::min(bin, layout.bins - 1)];
  }
  std::array states{inputs[2].elements<int64_t>(), inputs[3].elements<int64_t>()};
  const bool counts = inputs[4].elements<double>()[0] != 0;
  const double area = area_under_roc(layout.add(states[0], batch[0], counts), layout.add(states[1], batch[1], counts));
  return {Tensor::of<double>({DType::kFloat64, {}}, {&area, 1}), Tensor::of<int64_t>(inputs[2].type(), states[0]),
          Tensor::of<int64_t>(inputs[3].type(), states[1])};
}

// The last column is the probability of the positive class.
Results auc(const Call& op) {
  if (op.text("curve") != "ROC") throw Unsupported("the curve '{}' is not supported", op.text("curve"));
  const Value x = op.input("x");
  const Value labels = op.input("label");
  require(x.rank() == 2 && may_equal(labels.count(), x.dim(0)), "the scores {} need a label for each row, not {}",
          x.shape(), labels.shape());
  const int64_t thresholds = op.integer("num_thresholds");
  const int64_t steps = op.integer("slide_steps");
  require(std::min(thresholds, steps) >= 0 && std::max(thresholds, steps) <= INT32_MAX,
          "there cannot be {} thresholds over {} steps", thresholds, steps);
  const Histograms layout{thresholds + 1, steps};
  const Value positive = op.input("stat_pos");
  const Value negative = op.input("stat_neg");
  for (const Value state : {positive, negative}) {
    require(
        state.dtype() == DType::kInt64 && (may_equal(state.count(), layout.length()) || layout.is_queue(state.count())),
        "the statistics must be {} of int64, not {}", layout.length(), state.type());
  }
  const Value weights = op.optional_input("ins_tag_weight");
  const Value weight = weights ? slice(flattened(weights), 0, 0, 1) : like(x, 1);
  const Values results = op.on_host({slice(x, 1, x.dim(1) - 1, 1), labels, positive, negative, weight},
                                    {{DType::kFloat64, {}}, positive.type(), negative.type()},
                                    [layout](const Tensors& inputs) { return update_auc(layout, inputs); });
  return {results[0], results[1], results[2]};
}

constexpr Composite kOps[] = {{"accuracy", accuracy}, {"auc", auc}};

}  // namespace

Family accuracy_ops() { return kOps; }

}  // namespace pirogue::core
