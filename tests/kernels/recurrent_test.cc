#include "kernels/cpu/recurrent.h"

#include "kernels/cpu/plain/recurrent.h"
#include "tests/support/kernel_test.h"

namespace pirogue::test {
namespace {

PIROGUE_KERNEL_SUITE(Recurrent);

constexpr std::array kCells{Cell::kPlain, Cell::kLstm, Cell::kGru, Cell::kGruResetFirst};

// Random operands for a batch that is padded to 5 steps.
struct Layer {
  RecurrentShape shape;
  std::vector<Walk> walks;
  std::array<Tensor, 4> operands;

  Layer(Recurrence recurrence, int64_t hidden, int64_t batch, bool backwards)
      : shape{recurrence, 5 * batch, hidden, backwards ? -batch : batch} {
    for (int64_t i = 0; i < batch; ++i) {
      const int64_t steps = (5 + 4 * i + i / 3) % 6;
      walks.push_back({backwards ? (steps - 1) * batch + i : i, steps});
    }
    operands = {noise({shape.rows, shape.input_width()}), noise({hidden, shape.input_width()}),
                noise({vector_count(recurrence.cell), hidden}), noise({batch, shape.state_width()})};
    for (float& weight : std::span(floats(operands[1]), operands[1].count()))
      weight /= std::sqrt(static_cast<float>(hidden));
    floats(operands[0])[0] = 20;  // where a sigmoid may be clipped
  }

  Tensor tuned(cpu::ThreadPool& pool) const {
    const cpu::Recurrent kernel(shape);
    const Tensor packed = unwritten({kernel.packed_floats()});
    kernel.pack(floats(operands[1]), floats(packed), pool);
    Tensor states = unwritten({shape.rows, shape.state_width()});
    kernel.run({floats(operands[0]), floats(packed), floats(operands[2]), floats(operands[3]), walks}, floats(states),
               pool);
    return states;
  }

  Tensor plain() const {
    const auto wide = [&](size_t index) { return operands[index].elements<double>(); };
    std::vector<double> states(shape.rows * shape.state_width());
    cpu::plain::recurrent(shape, {wide(0).data(), wide(1).data(), wide(2).data(), wide(3).data(), walks},
                          states.data());
    return f32({shape.rows, shape.state_width()}, states);
  }
};

TEST_P(Recurrent, EveryCellMatchesItsTwin) {
  for (const Cell cell : kCells) {
    for (const int64_t hidden : {1, 7, 16, 37}) {
      for (const Layer& layer : {Layer({cell}, hidden, 1, false), Layer({cell}, hidden, 8, true),
                                 Layer({cell, Fn::kTanh, Fn::kRelu, Fn::kIdentity, true}, hidden, 3, false)}) {
        EXPECT_THAT(layer.tuned(pool), near(layer.plain(), 1e-4)) << name_of(cell) << " " << hidden;
      }
    }
  }
}

// Threads share the sequences in some of these, and each step in the others.
TEST_P(Recurrent, ThreadsChangeNoBit) {
  cpu::ThreadPool alone(1);
  for (const Cell cell : kCells) {
    for (const auto& [hidden, batch] : {std::pair{130, 1}, {70, 14}, {230, 17}, {515, 2}}) {
      const Layer layer({cell}, hidden, batch, false);
      const Tensor states = layer.tuned(pool);
      EXPECT_TRUE(states.bytes() == layer.tuned(alone).bytes()) << name_of(cell) << " " << hidden;
      EXPECT_THAT(states, near(layer.plain(), 1e-4)) << name_of(cell) << " " << hidden;
    }
  }
}

TEST_P(Recurrent, RowsThatDoNotExistAreRefused) {
  Layer layer({Cell::kLstm}, 3, 2, false);
  for (const Walk walk : {Walk{-1, 2}, {10, 1}, {1, 6}, {1, -1}, {1, INT64_MIN}, {1, INT64_MAX}}) {
    layer.walks[1] = walk;
    EXPECT_THROW(layer.tuned(pool), std::out_of_range);
    EXPECT_THROW(layer.plain(), std::out_of_range);
  }
}

}  // namespace
}  // namespace pirogue::test
