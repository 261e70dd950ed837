// Linear-chain conditional random fields. Their transitions are [2 + tags, tags]: the scores of starting with a tag, of
// ending with it, and of going to it from each tag.
#include <numeric>

#include "libconvert/ops/registry.h"
#include "libconvert/ops/scratch.h"
#include "libconvert/ops/sequences/sequence_batch.h"

namespace pirogue::core {
namespace {

void require_fit(Value emissions, Value transitions) {
  const Dim tags = emissions.dim(-1);
  require(is_float(emissions.dtype()) && transitions.dtype() == emissions.dtype() && tags != 0 &&
              may_equal(transitions.shape(), {tags + 2, tags}),
          "the transitions {} do not fit the emissions {}", transitions.type(), emissions.type());
}

// Writes the best tags, and gives their score. Ties go to the lowest tag, so the sums are rounded as Paddle's are.
template <typename Real>
Real best_path(const Real* emissions, const Real* transitions, int64_t tags, std::span<int64_t> path) {
  const int64_t length = std::ssize(path);
  if (length == 0) return 0;
  std::vector<Real> best(length * tags, -std::numeric_limits<Real>::infinity());
  std::copy_n(transitions, tags, best.begin());
  for (int64_t step = 0; step < length; ++step) {
    Real* const now = &best[step * tags];
    for (int64_t from = 0; step > 0 && from < tags; ++from) {
      const Real before = now[from - tags];
      for (int64_t to = 0; to < tags; ++to) now[to] = std::max(now[to], before + transitions[(2 + from) * tags + to]);
    }
    for (int64_t to = 0; to < tags; ++to) now[to] += emissions[step * tags + to];
  }
  // Only the choices on the best path are worked out again, which leaves the loop above free to be vectorised.
  const auto choose = [&](int64_t step, const Real* onward, int64_t stride) {
    const auto score = [&](int64_t tag) { return best[step * tags + tag] + onward[tag * stride]; };
    path[step] = 0;
    for (int64_t tag = 1; tag < tags; ++tag) path[step] = score(tag) > score(path[step]) ? tag : path[step];
    return score(path[step]);
  };
  const Real score = choose(length - 1, transitions + tags, 1);
  for (int64_t step = length - 1; step > 0; --step) choose(step - 1, transitions + 2 * tags + path[step], tags);
  return score;
}

struct Decoded {
  std::vector<RowRange> ranges;
  std::vector<double> scores;
  std::vector<int64_t> tags;  // by row, and 0 for padding
};

// What decode() takes.
Values decoding_inputs(const SequenceBatch& emissions, Value transitions) {
  require_fit(emissions.rows, transitions);
  const DType dtype = transitions.dtype() == DType::kFloat64 ? DType::kFloat64 : DType::kFloat32;
  return {cast(emissions.rows, dtype), emissions.bounds, cast(transitions, dtype)};
}

Decoded decode(const Tensors& in, bool is_padded) {
  const int64_t tags = in[0].shape()[1].value();
  Decoded decoded{row_ranges(in[0], in[1], is_padded), {}, std::vector<int64_t>(in[0].shape()[0].value())};
  for (const RowRange range : decoded.ranges) {
    const auto search = [&]<typename Real>(Real) -> double {
      return best_path(elements_at<Real>(in[0], range.first * tags), elements_at<Real>(in[2]), tags,
                       std::span(decoded.tags).subspan(range.first, range.length));
    };
    decoded.scores.push_back(in[0].dtype() == DType::kFloat64 ? search(double{}) : search(float{}));
  }
  return decoded;
}

// With labels, it says of each step whether the best tag is the label.
Value crf_decoding(const Call& op) {
  const SequenceBatch emissions = SequenceBatch::of(op, "emission", "length");
  Values inputs = decoding_inputs(emissions, op.input("transition"));
  if (const Value labels = op.optional_input("label")) {
    require(is_integer(labels.dtype()) && may_equal(labels.count(), emissions.rows.dim(0)),
            "the labels {} do not fit the emissions {}", labels.type(), op.input("emission").shape());
    inputs.push_back(cast(labels, DType::kInt64));
  }
  const Shape& given = op.input("emission").shape();
  const TensorType type{DType::kInt64, {given[0], emissions.is_padded ? given[1] : 1}};
  return op.on_host(inputs, {type}, [type, is_padded = emissions.is_padded](const Tensors& in) {
    Decoded decoded = decode(in, is_padded);
    for (const RowRange range : decoded.ranges) {
      for (int64_t row = range.first; in.size() > 3 && row < range.first + range.length; ++row)
        decoded.tags[row] = decoded.tags[row] == *elements_at<int64_t>(in[3], row) ? 1 : 0;
    }
    return Tensors{Tensor::of<int64_t>(type, decoded.tags)};
  })[0];
}

// The paths are as long as the longest sequence.
Results viterbi_decode(const Call& op) {
  const SequenceBatch emissions = SequenceBatch::of(op, "potentials", "lengths");
  const Value between = op.input("transition_params");
  const Dim tags = op.input("potentials").dims<3>()[2];
  const bool has_ends = op.flag("include_bos_eos_tag");  // they are then the last two rows, the start last
  require(may_equal(between.shape(), {tags, tags}) && may_reach(tags, has_ends ? 2 : 1),
          "the transitions {} do not fit {} tags", between.shape(), tags);
  const Value transitions =
      has_ends ? concat({slice(between, 0, tags - 1, 2, -1), between}, 0) : pad(between, 0, 2, 0, like(between, 0));
  const TensorType scores{between.dtype(), {emissions.count}};
  const Values results =
      op.on_host(decoding_inputs(emissions, transitions), {scores, {DType::kInt64, {emissions.count, Dim()}}},
                 [scores](const Tensors& in) {
                   const Decoded decoded = decode(in, true);
                   int64_t longest = 0;
                   for (const RowRange range : decoded.ranges) longest = std::max(longest, range.length);
                   std::vector<int64_t> paths;
                   for (const RowRange range : decoded.ranges)
                     std::copy_n(decoded.tags.begin() + range.first, longest, std::back_inserter(paths));
                   return Tensors{Tensor::of<double>(scores, decoded.scores),
                                  Tensor::of<int64_t>({DType::kInt64, {scores.shape[0], longest}}, paths)};
                 });
  return {results[0], results[1]};
}

// The log of the summed weights of all paths, less the score of this one.
double path_cost(const double* emissions, const double* transitions, int64_t tags, std::span<const int64_t> path) {
  if (path.empty()) return 0;
  constexpr double kNever = -std::numeric_limits<double>::infinity();
  std::vector<double> totals(transitions, transitions + tags);
  double score = transitions[path.front()] + transitions[tags + path.back()];
  for (int64_t step = 0; step < std::ssize(path); ++step, emissions += tags) {
    if (step > 0) {
      const std::vector<double> before = std::exchange(totals, std::vector(tags, kNever));
      for (int64_t from = 0; from < tags; ++from) {
        for (int64_t to = 0; to < tags; ++to)
          totals[to] = log_add(totals[to], before[from] + transitions[(2 + from) * tags + to]);
      }
      score += transitions[(2 + path[step - 1]) * tags + path[step]];
    }
    for (int64_t tag = 0; tag < tags; ++tag) totals[tag] += emissions[tag];
    score += emissions[path[step]];
  }
  for (int64_t tag = 0; tag < tags; ++tag) totals[tag] += transitions[tags + tag];
  return std::accumulate(totals.begin(), totals.end(), kNever, log_add) - score;
}

// Despite its name, the result is the negative log-likelihood.
Results linear_chain_crf(const Call& op) {
  const SequenceBatch labels = SequenceBatch::of_tokens(op, "label", "length");
  const Value emissions = op.input("emission");
  require_fit(emissions, op.input("transition"));
  require(may_equal(emissions.count(), labels.rows.dim(0) * emissions.dim(-1)),
          "the labels {} do not fit the emissions {}", op.input("label").shape(), emissions.shape());
  const TensorType type{emissions.dtype(), {labels.count, 1}};
  const auto kernel = [type, is_padded = labels.is_padded](const Tensors& in) {
    const std::vector<double> scores = in[2].elements<double>();
    const std::vector<double> transitions = in[3].elements<double>();
    const int64_t tags = in[3].shape()[1].value();
    std::vector<double> costs;
    for (const RowRange range : row_ranges(in[0], in[1], is_padded))
      costs.push_back(
          path_cost(scores.data() + range.first * tags, transitions.data(), tags, checked_labels(in[0], range, tags)));
    return Tensors{Tensor::of<double>(type, costs)};
  };
  const Value costs = op.on_host({labels.rows, labels.bounds, emissions, op.input("transition")}, {type}, kernel)[0];
  const Value unused = scratch_space(costs);
  return {unused, unused, unused, Item(costs, {})};
}

constexpr Composite kOps[] = {
    {"crf_decoding", crf_decoding},
    {"viterbi_decode", viterbi_decode},
    {"legacy.linear_chain_crf", linear_chain_crf},
};

}  // namespace

Family tagging_ops() { return kOps; }

}  // namespace pirogue::core
