#include <cmath>
#include <random>

#include "tests/support/programs.h"

namespace pirogue::test {
namespace {

// Grows a program of image-shaped values, with the branches, views and broadcasts that rewrites could get wrong.
class RandomProgram {
 public:
  explicit RandomProgram(unsigned seed) : random_(seed) {
    const Ints sizes{pick({1, 2, 5}), pick({1, 3, 8, 17}), pick({1, 4, 9}), pick({2, 7, 12})};
    nodes_.push_back({program.input(noise(shape_of(sizes))), sizes});
    for (int step = 0; step < 14; ++step) nodes_.push_back(grow(pick({0, 1, 1, 1}) == 1 ? nodes_.back() : any()));
    program.output(nodes_.back().value);
    program.output(any().value);
  }

  TestProgram program;

 private:
  struct Node {
    ir::Value* value;
    Ints sizes;
  };

  int64_t pick(const Ints& choices) { return choices[random_() % choices.size()]; }
  int64_t any_axis() { return pick({0, 1, 2, 3}); }
  Node any() { return nodes_[random_() % nodes_.size()]; }

  ir::Value* weights(const Ints& sizes, int64_t fan_in = 1) {
    std::vector<double> values = noise(shape_of(sizes)).elements<double>();
    for (double& value : values) value /= std::sqrt(fan_in);
    return program.parameter(f32(shape_of(sizes), values));
  }

  // Another value that broadcasts to x: an earlier one if there is one, else a constant.
  ir::Value* partner(const Node& x) {
    for (int attempt = 0; attempt < 3; ++attempt) {
      const Node other = any();
      if (std::ranges::equal(other.sizes, x.sizes, [](int64_t a, int64_t b) { return a == b || a == 1; }))
        return other.value;
    }
    Ints sizes(4, 1);
    const int64_t axis = pick({1, 1, 3, 2});
    sizes[axis] = pick({1, x.sizes[axis], x.sizes[axis]});
    return weights(sizes);
  }

  Node convolve(Node x) {
    const int64_t groups = pick({1, x.sizes[1]});
    const int64_t kernel = pick({1, 1, 3});
    const int64_t filters = groups > 1 ? groups : pick({1, 8, 19});
    const int64_t channels = x.sizes[1] / groups;
    x.value = program.op("conv2d", {x.value, weights({filters, channels, kernel, kernel}, channels * kernel * kernel)},
                         {{"groups", groups}, {"padding_algorithm", "SAME"}});
    x.sizes[1] = filters;
    return x;
  }

  Node rearrange(Node x) {
    const int64_t axis = any_axis();
    switch (pick({0, 1, 2, 3})) {
      case 0: {
        Ints order{0, 1, 2, 3};
        for (int64_t i = 1; i < 4; ++i) std::swap(order[i], order[random_() % (i + 1)]);
        return {program.op("transpose", {x.value}, {{"perm", order}}),
                {x.sizes[order[0]], x.sizes[order[1]], x.sizes[order[2]], x.sizes[order[3]]}};
      }
      case 1:
        std::swap(x.sizes[axis], x.sizes[any_axis()]);
        return {program.op("reshape", {x.value, program.ints(x.sizes)}), x.sizes};
      case 2: return {program.op("flip", {x.value}, {{"axis", Ints{axis}}}), x.sizes};
      default:
        const int64_t start = x.sizes[axis] / 2;
        x.sizes[axis] -= start;
        return {
            program.op("slice", {x.value, program.ints({start}), program.ints({INT32_MAX})}, {{"axes", Ints{axis}}}),
            x.sizes};
    }
  }

  Node join(Node x) {
    const int64_t axis = pick({1, 1, 3, 0});
    ir::Value* parts = program.op("builtin.combine", {x.value, program.op("tanh", {x.value})});
    Node other = any();
    const int64_t added = std::exchange(other.sizes[axis], x.sizes[axis]);
    const bool fits = other.sizes == x.sizes;
    if (fits) parts = program.op("builtin.combine", {other.value, x.value});
    x.sizes[axis] += fits ? added : x.sizes[axis];
    return {program.op("concat", {parts, program.ints({axis})}), x.sizes};
  }

  Node grow(Node x) {
    const int64_t axis = any_axis();
    switch (pick({0, 0, 0, 1, 1, 2, 2, 2, 3, 3, 4, 5, 6, 7, 8})) {
      case 0: return convolve(x);
      case 1: return {program.op(std::array{"relu", "hardswish", "sigmoid", "relu6"}[axis], {x.value}), x.sizes};
      case 2: {
        std::vector<ir::Value*> operands{x.value, partner(x)};
        if (pick({0, 1}) == 1) std::swap(operands[0], operands[1]);
        return {program.op(std::array{"add", "add", "multiply", "subtract"}[axis], operands), x.sizes};
      }
      case 3: return rearrange(x);
      case 4: return join(x);
      case 5:
        x.sizes[axis] = 1;
        return {program.op(pick({0, 1}) == 0 ? "mean" : "max", {x.value, program.ints({axis})}, {{"keepdim", true}}),
                x.sizes};
      case 6: return {program.op("softmax", {x.value}, {{"axis", axis}}), x.sizes};
      case 7: {
        const int64_t depth = std::exchange(x.sizes[3], pick({3, 10}));
        return {program.op("matmul", {x.value, weights({pick({1, x.sizes[1]}), depth, x.sizes[3]}, depth)}), x.sizes};
      }
      default:
        x.sizes[2] = pick({2, 5});
        return {program.op("bilinear_interp", {x.value}, {{"out_h", x.sizes[2]}, {"out_w", x.sizes[3]}}), x.sizes};
    }
  }

  std::mt19937 random_;
  std::vector<Node> nodes_;
};

TEST(RandomPrograms, GiveOneAnswerHoweverTheyAreOptimisedAndSharded) {
  for (unsigned seed = 0; seed < 600; ++seed) {
    SCOPED_TRACE(seed);
    const RandomProgram random(seed);
    const std::vector<Tensor> expected = random.program.run_every_way(1e-4);
    const std::vector<Tensor> sharded =
        random.program.run({.threads = 1,
                            .ranks = 2 + seed % 3,
                            .shards = {fmt::format("*=S{}", seed % 5), fmt::format("x0=S{}", seed % 4)}});
    ASSERT_THAT(sharded, testing::ElementsAre(near(expected[0], 1e-4), near(expected[1], 1e-4)));
  }
}

}  // namespace
}  // namespace pirogue::test
