#include <bit>

#include "libconvert/ops/registry.h"
#include "libconvert/ops/tensors/places.h"

namespace pirogue::core {
namespace {

// For each sample, the inner nodes on the way to its class, and the turn taken at each. A negative node ends the way.
struct Paths {
  Value nodes;
  Value turns;
};

// By default the tree is a heap whose leaves are the classes, so a leaf's number spells its path.
Paths paths_of(const Call& op, Dim batch) {
  const Value path = op.optional_input("path");
  const Value code = op.optional_input("code");
  if (path || code) {
    require(path && code, "'path' and 'code' must be given together");
    require(path.rank() == 2 && may_equal(path.dim(0), batch) && may_equal(path.shape(), code.shape()),
            "the paths {} and the codes {} do not fit a batch of {}", path.shape(), code.shape(), batch);
    return {cast(path, DType::kInt64), cast(code, DType::kBool)};
  }
  const int64_t classes = op.integer("num_classes");
  const Value label = op.input("label");
  require(classes >= 2 && may_reach(op.input("w").dim(0), classes - 1), "the weights {} are not those of {} classes",
          op.input("w").shape(), classes);
  require(may_equal(label.count(), batch), "the labels {} do not fit a batch of {}", label.shape(), batch);
  const Value leaves = checked_index(reshape(label, {batch, 1}), classes) + static_cast<double>(classes);
  const auto depth = static_cast<int64_t>(std::bit_width(static_cast<uint64_t>(classes - 1)));
  const Value below = apply(Fn::kShiftRight, {leaves, iota(op.graph(), depth)});
  return {below / 2 - 1, cast(apply(Fn::kBitAnd, {below, like(below, 1)}), DType::kBool)};
}

// As in Paddle, each step after the end of a path adds log 2. `is_sparse` matters only to the gradient.
Results hsigmoid_loss(const Call& op) {
  const Value x = op.input("x");
  const Value w = op.input("w");
  require(x.rank() == 2 && w.rank() == 2 && may_equal(x.dim(1), w.dim(1)), "the weights {} do not fit {}", w.shape(),
          x.shape());
  const Paths paths = paths_of(op, x.dim(0));
  const Value ends = make(Scan{Reduction::kSum, 1}, {cast(less(paths.nodes, like(paths.nodes, 0)), DType::kInt64)});
  const Value has_ended = cast(ends, DType::kBool);
  const Value nodes = where(has_ended, like(ends, 0), paths.nodes);
  Value scores = squeeze(matmul(gather(w, nodes, 0), unsqueeze(x, 2)), 2);
  if (const Value bias = op.optional_input("bias")) scores = scores + gather(reshape(bias, {bias.count()}), nodes, 0);
  scores = where(has_ended, like(scores, 0), clip(scores, -40, 40));
  const Value softened = apply(Fn::kLog1p, {apply(Fn::kExp, {scores})});
  return {reduce(Reduction::kSum, softened - where(paths.turns, scores, like(scores, 0)), {1}), softened, w};
}

constexpr Composite kOps[] = {
    {"hsigmoid_loss", hsigmoid_loss},
};

}  // namespace

Family tree_loss_ops() { return kOps; }

}  // namespace pirogue::core
