#include "libexec/runtime/tensor_arrays.h"

#include "libexec/runtime/operands.h"

namespace pirogue {
namespace {

int64_t from_end(int64_t index, const Datum& array) { return index < 0 ? index + std::ssize(array.entries) : index; }

Datum read_entry(const Datum& array, int64_t index) {
  require(index >= 0 && index < std::ssize(array.entries), "a tensor array of {} has no entry {}", array.entries.size(),
          index);
  require(array.entries[index].held.is_set(), "entry {} of the tensor array was never written", index);
  return {{array.entries[index]}};
}

// Writing past the end leaves a gap.
Datum with_entry(Datum array, int64_t index, Datum entry) {
  constexpr int64_t kWidestGap = 1 << 20;
  require(index >= 0 && index <= std::ssize(array.entries) + kWidestGap,
          "cannot write entry {} of a tensor array of {}", index, array.entries.size());
  require_set(entry);
  require(!entry.is_list && entry.entries.size() == 1, "only a tensor can be written to a tensor array");
  if (index >= std::ssize(array.entries)) array.entries.resize(index + 1);
  array.entries[index] = std::move(entry.entries[0]);
  return array;
}

}  // namespace

void run_array_op(const Step& step, Frame& frame, Context& context) {
  const ir::Op& op = *step.op;
  const std::string_view name = std::string_view(op.name).substr(op.name.find('.') + 1);
  Datum& result = frame[op.results[0]];
  if (name == "create_array") {
    result = {.is_list = true};
    return;
  }
  const Datum& array = frame[op.operands[0]];
  require_set(array);
  require(array.is_list, "its first operand is not a tensor array");
  const int64_t length = std::ssize(array.entries);
  const auto integer = [&](size_t operand) { return single_integer(frame[op.operands[operand]], context); };
  if (name == "array_read") {
    result = read_entry(array, integer(1));
  } else if (name == "array_write_") {
    const int64_t index = integer(2);
    Datum entry = frame[op.operands[1]];
    context.make_variable(entry);
    result = with_entry(take_operand(step, 0, frame), index, std::move(entry));
  } else if (name == "array_length") {
    result = {{{{Tensor::of<int64_t>({DType::kInt64, {1}}, {&length, 1})}}}};
  } else if (name == "array_pop") {
    const int64_t index = from_end(op.attribute("index").integer(), array);
    frame[op.results[1]] = read_entry(array, index);
    result = take_operand(step, 0, frame);
    result.entries.erase(result.entries.begin() + index);
  } else if (name == "slice_array_dense") {
    result = read_entry(array, from_end(integer(1), array));
  } else if (name == "slice_array") {
    const int64_t begin = std::clamp<int64_t>(from_end(integer(1), array), 0, length);
    const int64_t end = std::clamp(from_end(integer(2), array), begin, length);
    result = {{array.entries.begin() + begin, array.entries.begin() + end}, true};
  } else if (name == "assign_array") {
    result = take_operand(step, 0, frame);
  } else {
    throw std::logic_error(op.name + " has no composite");
  }
}

}  // namespace pirogue
