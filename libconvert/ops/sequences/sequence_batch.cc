#include "libconvert/ops/sequences/sequence_batch.h"

namespace pirogue::core {

SequenceBatch SequenceBatch::of(const Call& op, std::string_view operand, std::string_view lengths, bool time_first) {
  Value x = op.input(operand);
  const Value given = op.optional_input(lengths);
  const int64_t leading = given ? 2 : 1;
  require(x.rank() >= leading, "'{}' has too few dimensions: {}", operand, x.shape());
  if (given && time_first) x = swap_axes(x, 0, 1);
  const std::span<const Dim> shape = x.shape();
  const Value rows = reshape(x, {element_count(shape.first(leading)), element_count(shape.subspan(leading))});
  if (!given) {
    const Value offsets = op.offsets(operand);
    return {rows, offsets, offsets.dim(0) - 1, false};
  }
  require(is_integer(given.dtype()) && may_equal(given.count(), x.dim(0)),
          "'{}' must have an integer for each of {} sequences, not {}", lengths, x.dim(0), given.type());
  return {rows, given, x.dim(0), true};
}

SequenceBatch SequenceBatch::of_tokens(const Call& op, std::string_view operand, std::string_view lengths) {
  SequenceBatch batch = of(op, operand, lengths);
  require(is_integer(batch.rows.dtype()) && may_equal(batch.rows.dim(1), 1),
          "'{}' must have one integer for each step, not {}", operand, op.input(operand).type());
  batch.rows = cast(batch.rows, DType::kInt64);
  return batch;
}

std::vector<RowRange> row_ranges(const Tensor& rows, const Tensor& bounds, bool is_padded) {
  const std::vector<int64_t> numbers = bounds.elements<int64_t>();
  const int64_t total = rows.shape()[0].value();
  std::vector<RowRange> ranges;
  for (int64_t i = 0; i < std::ssize(numbers); ++i) {
    const int64_t room = is_padded ? total / std::ssize(numbers) : total;
    require(numbers[i] >= 0 && numbers[i] <= room, "the sequence {} {} is not between 0 and {}",
            is_padded ? "length" : "offset", numbers[i], room);
    if (is_padded) {
      ranges.push_back({i * room, numbers[i]});
    } else if (i > 0) {
      require(numbers[i - 1] <= numbers[i], "the sequence offsets fall from {} to {}", numbers[i - 1], numbers[i]);
      ranges.push_back({numbers[i - 1], numbers[i] - numbers[i - 1]});
    }
  }
  return ranges;
}

std::span<const int64_t> checked_labels(const Tensor& tokens, RowRange range, int64_t limit) {
  const std::span labels(elements_at<const int64_t>(tokens, range.first), range.length);
  for (const int64_t label : labels)
    require(label >= 0 && label < limit, "the label {} is out of range for {} classes", label, limit);
  return labels;
}

double log_add(double a, double b) {
  if (a < b) std::swap(a, b);
  return std::isinf(b) ? a : a + std::log1p(std::exp(b - a));
}

}  // namespace pirogue::core
