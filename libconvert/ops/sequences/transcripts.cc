// Ops on the sequences of tokens that a decoder gives.
#include <numeric>

#include "libconvert/ops/registry.h"
#include "libconvert/ops/sequences/sequence_batch.h"

namespace pirogue::core {
namespace {

std::span<const int64_t> tokens_in(const Tensor& rows, RowRange range) {
  return {elements_at<int64_t>(rows, range.first), static_cast<size_t>(range.length)};
}

// Turns a token for each frame into text.
struct Collapse {
  int64_t blank;
  bool merges;

  void append(std::span<const int64_t> tokens, std::vector<int64_t>& text) const {
    for (size_t i = 0; i < tokens.size(); ++i) {
      const bool is_repeat = merges && i > 0 && tokens[i] == tokens[i - 1];
      if (tokens[i] != blank && !is_repeat) text.push_back(tokens[i]);
    }
  }
};

Results align_padded(const Call& op, const SequenceBatch& batch, Collapse collapse) {
  const TensorType type = op.input("input").type();
  const TensorType lengths_type{type.dtype, {batch.count, 1}};
  const auto kernel = [=, padding = op.integer("padding_value")](const Tensors& in) {
    std::vector<int64_t> text;
    std::vector<int64_t> lengths;
    for (const RowRange range : row_ranges(in[0], in[1], true)) {
      collapse.append(tokens_in(in[0], range), text);
      lengths.push_back(std::ssize(text) - range.first);
      text.resize(range.first + type.shape[1].value(), padding);
    }
    return Tensors{Tensor::of<int64_t>(type, text), Tensor::of<int64_t>(lengths_type, lengths)};
  };
  const Values results = op.on_host({batch.rows, batch.bounds}, {type, lengths_type}, kernel);
  return {results[0], results[1]};
}

Results ctc_align(const Call& op) {
  const SequenceBatch batch = SequenceBatch::of_tokens(op, "input", "input_length");
  const Collapse collapse{op.integer("blank"), op.flag("merge_repeated")};
  if (batch.is_padded) return align_padded(op, batch, collapse);
  const DType dtype = op.input("input").dtype();
  const auto kernel = [=](const Tensors& in) {
    std::vector<int64_t> text;
    std::vector<int64_t> offsets{0};
    for (const RowRange range : row_ranges(in[0], in[1], false)) {
      collapse.append(tokens_in(in[0], range), text);
      offsets.push_back(std::ssize(text));
    }
    if (text.empty()) text = {-1};  // a row of no sequence, from when Paddle had no empty tensors
    return Tensors{Tensor::of<int64_t>({dtype, {std::ssize(text), 1}}, text),
                   Tensor::of<int64_t>(in[1].type(), offsets)};
  };
  const Values results = op.on_host({batch.rows, batch.bounds}, {{dtype, {Dim(), 1}}, batch.bounds.type()}, kernel);
  return {Item(results[0], {results[1]}), {}};
}

int64_t levenshtein(std::span<const int64_t> a, std::span<const int64_t> b) {
  std::vector<int64_t> distances(b.size() + 1);  // from what has been read of `a` to each prefix of `b`
  std::iota(distances.begin(), distances.end(), int64_t{0});
  for (const int64_t token : a) {
    int64_t diagonal = distances[0]++;
    for (size_t i = 0; i < b.size(); ++i) {
      const int64_t least = std::min({diagonal + (token == b[i] ? 0 : 1), distances[i] + 1, distances[i + 1] + 1});
      diagonal = std::exchange(distances[i + 1], least);
    }
  }
  return distances.back();
}

Results edit_distance(const Call& op) {
  const SequenceBatch guesses = SequenceBatch::of_tokens(op, "hyps", "hypslength");
  const SequenceBatch references = SequenceBatch::of_tokens(op, "refs", "refslength");
  require(may_equal(guesses.count, references.count), "there are {} hypotheses, but {} references", guesses.count,
          references.count);
  const TensorType type{DType::kFloat32, {guesses.count, 1}};
  const auto kernel = [type, is_padded = std::array{guesses.is_padded, references.is_padded},
                       normalizes = op.flag("normalized")](const Tensors& in) {
    const std::vector<RowRange> ranges = row_ranges(in[0], in[1], is_padded[0]);
    std::vector<double> distances;
    for (const RowRange reference : row_ranges(in[2], in[3], is_padded[1])) {
      require(!normalizes || reference.length > 0, "reference {} is empty, so its distance cannot be normalised",
              distances.size());
      const int64_t edits = levenshtein(tokens_in(in[0], ranges[distances.size()]), tokens_in(in[2], reference));
      distances.push_back(static_cast<double>(edits) / static_cast<double>(normalizes ? reference.length : 1));
    }
    return Tensors{Tensor::of<double>(type, distances)};
  };
  const Value distances =
      op.on_host({guesses.rows, guesses.bounds, references.rows, references.bounds}, {type}, kernel)[0];
  return {Item(dims_tensor(op.graph(), {guesses.count}), {}), Item(distances, {})};
}

// Follows each beam of [steps, batch, beams] back from the last step.
Value gather_tree(const Call& op) {
  const Value ids = op.input("ids");
  const Value parents = op.input("parents");
  require(ids.rank() == 3 && may_equal(ids.shape(), parents.shape()) && is_integer(ids.dtype()) &&
              is_integer(parents.dtype()),
          "the ids {} and their parents {} must be integers of one shape, [steps, batch, beams]", ids.type(),
          parents.type());
  return op.on_host({ids, parents}, {ids.type()}, [](const Tensors& in) {
    const std::vector<int64_t> tokens = in[0].elements<int64_t>();
    const std::vector<int64_t> links = in[1].elements<int64_t>();
    const Ints sizes = known_sizes(in[0].shape());
    const int64_t beams = sizes[2];
    const int64_t width = sizes[1] * beams;
    std::vector<int64_t> paths(tokens.size());
    for (int64_t column = 0; column < width && !paths.empty(); ++column) {
      const int64_t first_beam = column - column % beams;
      for (int64_t step = sizes[0] - 1, beam = column % beams; step >= 0; --step) {
        require(beam >= 0 && beam < beams, "the parent {} is out of range for {} beams", beam, beams);
        paths[step * width + column] = tokens[step * width + first_beam + beam];
        beam = links[step * width + first_beam + beam];
      }
    }
    return Tensors{Tensor::of<int64_t>(in[0].type(), paths)};
  })[0];
}

constexpr Composite kOps[] = {
    {"ctc_align", ctc_align},
    {"edit_distance", edit_distance},
    {"gather_tree", gather_tree},
};

}  // namespace

Family transcripts_ops() { return kOps; }

}  // namespace pirogue::core
