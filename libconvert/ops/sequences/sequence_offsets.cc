#include "libconvert/ops/sequences/sequence_offsets.h"

#include <numeric>

#include "libconvert/ops/layers/image.h"

namespace pirogue::core {

// A row's sequence is the number of those that end at or before it.
Value Sequences::owners() const {
  const Value endings =
      scatter(broadcast(like(offsets, 0), {rows + 1}), ends(), broadcast(like(offsets, 1), {count()}), Reduction::kSum);
  return make(Scan{Reduction::kSum, 0}, {slice(endings, 0, 0, rows)});
}

Sequences inner_sequences(const Call& op, std::string_view name, size_t entry) {
  const Values tensors = op.list(name);
  require(entry < tensors.size(), "the operand '{}' is missing", name);
  return {op.offsets(name, entry), tensors[entry].dim(0)};
}

Sequences flat_sequences(const Call& op, std::string_view name, size_t entry) {
  const size_t levels = op.lod(name, entry).size();
  require(levels <= 1, "the operand '{}' must have one level of sequence offsets, not {}", name, levels);
  return inner_sequences(op, name, entry);
}

Sequences equal_sequences(Graph& graph, Dim count, Dim length) {
  return {iota(graph, count + 1) * as_real(length), count * length};
}

Lod outer_levels(const Call& op, std::string_view name) {
  Lod levels = op.lod(name);
  if (!levels.empty()) levels.pop_back();
  return levels;
}

void require_same_count(Dim sequences, Dim others) {
  require(may_equal(sequences, others), "the operands must be for as many sequences, not for {} and {}", sequences,
          others);
}

Value integer_column(const Call& op, std::string_view name) {
  const Value x = op.input(name);
  require(is_integer(x.dtype()) && x.rank() > 0 && may_equal(x.count(), x.dim(0)),
          "'{}' must have one integer in each row, not be {}", name, x.type());
  return reshape(x, {x.dim(0)});
}

Values on_integers(const Call& op, const Values& inputs, const Shape& sizes,
                   std::function<IntLists(const IntLists&)> kernel) {
  std::vector<TensorType> types;
  for (const Dim size : sizes) types.push_back({DType::kInt64, {size}});
  return op.on_host(inputs, types, [kernel = std::move(kernel)](const Tensors& tensors) {
    IntLists lists;
    for (const Tensor& tensor : tensors) lists.push_back(tensor.elements<int64_t>());
    Tensors results;
    for (const std::vector<int64_t>& list : kernel(lists))
      results.push_back(Tensor::of<int64_t>({DType::kInt64, {std::ssize(list)}}, list));
    return results;
  });
}

void Selection::add_rows(int64_t first, int64_t count) {
  rows.resize(rows.size() + count);
  std::iota(rows.end() - count, rows.end(), first);
}

Item select_rows(const Call& op, Value x, const Values& inputs, std::function<void(const IntLists&, Selection&)> choose,
                 Lod outer) {
  const Values chosen = on_integers(op, inputs, Shape(2), [choose = std::move(choose)](const IntLists& lists) {
    Selection selection;
    choose(lists, selection);
    return IntLists{std::move(selection.rows), std::move(selection.offsets)};
  });
  outer.push_back(chosen[1]);
  return {gather(x, chosen[0], 0), std::move(outer)};
}

}  // namespace pirogue::core
