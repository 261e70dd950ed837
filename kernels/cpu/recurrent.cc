#include "kernels/cpu/recurrent.h"

#include <numeric>

#include "kernels/cpu/cells.h"
#include "kernels/cpu/gemm.h"

namespace pirogue::cpu {
namespace {

// A product of fewer rows than this takes no less time, since it is bound by reading the matrix.
constexpr int64_t kLeastRows = 3;
// Weights of more floats than this crowd a core's second-level cache.
constexpr int64_t kCachedFloats = int64_t{128} * 1024;

}  // namespace

Recurrent::Recurrent(const RecurrentShape& shape)
    : shape_(shape),
      late_(shape.hidden, shape.recurrence.cell == Cell::kGruResetFirst ? shape.hidden : 0),
      early_(shape.hidden, shape.input_width() - late_.columns()) {
  add_run(runs_, 0, shape.hidden);
}

void Recurrent::pack(const float* weights, float* packed, ThreadPool& pool) const {
  pack_matrix(early_, {weights, shape_.input_width(), 1}, 1, nullptr, packed, pool);
  pack_matrix(late_, {weights + early_.columns(), shape_.input_width(), 1}, 1, nullptr, packed + early_.floats(), pool);
}

// A thread gets the same panels at every step, so they stay in its cache.
void Recurrent::multiply(std::span<const float* const> rows, const PanelLayout& layout, const float* packed,
                         float* sums, ThreadPool& pool) const {
  const int64_t cycles = layout.floats() * std::max(std::ssize(rows), kLeastRows) / kMultipliesPerCycle;
  const int64_t pieces = std::min({pool.pieces_for(cycles), pool.threads(), layout.panels()});
  const Output output{sums, shape_.input_width()};
  if (pieces == 1) return multiply_block({rows, runs_, layout, packed, 0, layout.panels(), output});
  pool.for_each(pieces, [&](int64_t piece) {
    multiply_block({rows, runs_, layout, packed, layout.panels() * piece / pieces,
                    layout.panels() * (piece + 1) / pieces, output});
  });
}

void Recurrent::run_group(std::span<const int64_t> group, const RecurrentOperands<float>& operands, float* states,
                          ThreadPool& pool) const {
  const int64_t width = shape_.input_width();
  int64_t running = std::ssize(group);
  thread_local GrowingBuffer sum_buffer;
  thread_local GrowingBuffer pointer_buffer;
  auto* const sums = sum_buffer.reserve<float>(running * width);
  auto** before = pointer_buffer.reserve<const float*>(2 * running);
  auto** after = before + running;
  for (int64_t i = 0; i < running; ++i) before[i] = operands.first_states + group[i] * shape_.state_width();

  for (int64_t time = 0;; ++time, std::swap(before, after)) {
    while (running > 0 && operands.walks[group[running - 1]].steps <= time) --running;
    if (running == 0) return;
    const auto for_running = [&](void (*cell)(const RecurrentShape&, const CellRow&)) {
      const auto range = [&](int64_t begin, int64_t end) {
        for (int64_t i = begin; i < end; ++i) {
          const int64_t row = operands.walks[group[i]].first_row + time * shape_.stride;
          float* const state = states + row * shape_.state_width();
          cell(shape_, {operands.input + row * width, sums + i * width, operands.vectors, before[i], state});
          after[i] = state;
        }
      };
      if (running == 1) return range(0, 1);
      pool.for_ranges(running, 2 * width, range);
    };
    multiply({before, before + running}, early_, operands.weights, sums, pool);
    if (late_.columns() > 0) {
      for_running(reset_state);
      multiply({after, after + running}, late_, operands.weights + early_.floats(), sums + early_.columns(), pool);
    }
    for_running(update_state);
  }
}

void Recurrent::run(const RecurrentOperands<float>& operands, float* states, ThreadPool& pool) const {
  const int64_t steps = checked_steps(shape_, operands.walks);
  if (steps != shape_.rows) std::fill_n(states, shape_.rows * shape_.state_width(), 0.0F);

  // Threads that take whole sequences never wait for each other, but each reads all the weights. Where that would be
  // most of their work, they share each step instead.
  const int64_t count = std::ssize(operands.walks);
  const int64_t least_each = packed_floats() > kCachedFloats ? kRowMultiple : 1;
  const int64_t cycles = steps * (packed_floats() / kMultipliesPerCycle + 2 * shape_.input_width());
  int64_t groups = std::min({pool.pieces_for(cycles), pool.threads(), count});
  if (groups * least_each > count) groups = 1;

  thread_local GrowingBuffer order_buffer;
  auto* const longest_first = order_buffer.reserve<int64_t>(2 * count);
  std::iota(longest_first, longest_first + count, int64_t{0});
  std::sort(longest_first, longest_first + count,
            [&](int64_t a, int64_t b) { return operands.walks[a].steps > operands.walks[b].steps; });
  pool.for_each(groups, [&](int64_t group) {
    // Dealing them out like cards gives each group about as many steps.
    int64_t* const members = longest_first + count + group * (count / groups) + std::min(group, count % groups);
    size_t size = 0;
    for (int64_t i = group; i < count; i += groups) members[size++] = longest_first[i];
    run_group({members, size}, operands, states, pool);
  });
}

}  // namespace pirogue::cpu
