// Ops that combine the rows of each sequence.
#include "libconvert/ops/layers/image.h"
#include "libconvert/ops/registry.h"
#include "libconvert/ops/sequences/sequence_offsets.h"
#include "libconvert/ops/tensors/places.h"

namespace pirogue::core {
namespace {

// A row for each sequence. An empty one gets a row of `filler`.
Value pool(Value x, const Sequences& sequences, std::string_view kind, double filler = 0) {
  if (is_float(x.dtype()) && size_of(x.dtype()) == 2)  // sums of halves lose too much
    return cast(pool(cast(x, DType::kFloat32), sequences, kind, filler), x.dtype());
  Shape shape = x.shape();
  shape[0] = sequences.count();
  const Value zeros = broadcast(like(x, 0), shape);
  const auto rows_at = [&](Value rows) {
    return sequences.rows == 0 ? zeros : gather(x, clip(rows, 0, as_real(sequences.rows) - 1), 0);
  };
  const auto lengths = [&] { return along(sequences.lengths(), 0, x.rank()); };

  Value pooled;
  if (kind == "FIRST" || kind == "LAST") {
    pooled = rows_at(kind == "FIRST" ? sequences.starts() : sequences.ends() - 1);
  } else if (kind == "MAX" || kind == "MIN") {
    pooled =
        scatter(rows_at(sequences.starts()), sequences.owners(), x, kind == "MAX" ? Reduction::kMax : Reduction::kMin);
  } else {
    require(kind == "SUM" || kind == "AVERAGE" || kind == "MEAN" || kind == "SQRT", "'{}' is not a kind of pooling",
            kind);
    pooled = scatter(zeros, sequences.owners(), x, Reduction::kSum);
    if (kind != "SUM") {
      const Value count = apply(Fn::kMaximum, {cast(lengths(), x.dtype()), like(x, 1)});
      pooled = pooled / (kind == "SQRT" ? apply(Fn::kSqrt, {count}) : count);
    }
    if (filler == 0) return pooled;
  }
  return where(less(like(sequences.offsets, 0), lengths()), pooled, like(x, filler));
}

// The first row that holds each of the `largest`, or -1 for an empty sequence.
Value rows_of_largest(Value x, const Sequences& sequences, Value largest) {
  const Value row = along(iota(*x->graph, sequences.rows), 0, x.rank());
  const Value falls_short = less(x, gather(largest, sequences.owners(), 0));
  return cast(pool(where(falls_short, like(row, as_real(sequences.rows)), row), sequences, "MIN", -1), DType::kInt32);
}

Results sequence_pool(const Call& op) {
  const Value x = op.input("x");
  const Sequences sequences = inner_sequences(op, "x");
  const Value pooled = pool(x, sequences, op.text("pooltype"), op.real("pad_value"));
  const Item places = op.text("pooltype") == "MAX" ? Item(rows_of_largest(x, sequences, pooled), {}) : Item();
  return {Item(pooled, outer_levels(op, "x")), places};
}

IntLists offsets_of_segments(const IntLists& in) {
  constexpr int64_t kMostEmpty = 1 << 26;
  const auto& ids = in[0];
  std::vector<int64_t> offsets{0};
  for (int64_t row = 0; row < std::ssize(ids); ++row) {
    const int64_t previous = row > 0 ? ids[row - 1] : 0;
    require(ids[row] >= previous, "segment ids must rise from 0 or more, but {} comes after {}", ids[row], previous);
    if (ids[row] - row > kMostEmpty) throw Unsupported("the segment id {} leaves too many segments empty", ids[row]);
    offsets.resize(ids[row] + 2, row);
    offsets.back() = row + 1;
  }
  return {offsets};
}

Results segment_pool(const Call& op) {
  const Value x = op.input("x");
  const Value ids = integer_column(op, "segment_ids");
  require(may_equal(ids.dim(0), x.dim(0)), "{} segment ids do not fit {}", ids.dim(0), x.shape());
  const Sequences segments{on_integers(op, {ids}, Shape(1), offsets_of_segments)[0], x.dim(0)};
  const std::string_view kind = op.text("pooltype");
  const Item sizes = kind == "MEAN" ? Item(cast(unsqueeze(segments.lengths(), 1), x.dtype()), {}) : Item();
  return {Item(pool(x, segments, kind), {}), sizes};
}

Value sequence_softmax(const Call& op) {
  const Value x = op.input("x");
  const Sequences sequences = inner_sequences(op, "x");
  require(may_equal(x.count(), x.dim(0)), "'x' must have one number in each row, not be {}", x.type());
  const Value powers = apply(Fn::kExp, {x - gather(pool(x, sequences, "MAX"), sequences.owners(), 0)});
  return powers / gather(pool(powers, sequences, "SUM"), sequences.owners(), 0);
}

// Sequence i of the updates is added to row i, at the places that `ids` gives.
Results sequence_scatter(const Call& op) {
  const Value x = op.input("x");
  const Sequences sequences = flat_sequences(op, "ids");
  require_same_count(x.dim(0), sequences.count());
  const Dim width = element_count(std::span(x.shape()).subspan(1));
  const Value places = sequences.owners() * as_real(width) + checked_index(integer_column(op, "ids"), width);
  const Value sums =
      scatter(reshape(x, {x.count()}), places, reshape(op.input("updates"), {sequences.rows}), Reduction::kSum);
  return {Item(reshape(sums, x.shape()), op.lod("x"))};
}

// The first two columns of a pooled slot count shows and clicks. They become logarithms, or are dropped. The operand
// `cvm` matters only to the gradient.
Value rate_clicks(const Call& op, Value x) {
  const Dim width = x.dims<2>()[1];
  require(may_reach(width, 2), "{} has no columns for shows and clicks", x.shape());
  const Value features = slice(x, 1, 2, width - 2);
  if (!op.flag("use_cvm")) return features;
  const Value shows = apply(Fn::kLog, {slice(x, 1, 0, 1) + 1});
  return concat({shows, apply(Fn::kLog, {slice(x, 1, 1, 1) + 1}) - shows, features}, 1);
}

template <bool kRatesClicks>
Results pool_slots(const Call& op) {
  if (op.integer("axis") != 1) throw Unsupported("joining along axis {} is not supported", op.integer("axis"));
  Values slots = op.list("x");
  for (size_t i = 0; i < slots.size(); ++i) {
    slots[i] = pool(slots[i], flat_sequences(op, "x", i), op.text("pooltype"));
    if (kRatesClicks) slots[i] = rate_clicks(op, slots[i]);
  }
  const Value joined = concat(slots, 1);
  return {Item(joined, {iota(op.graph(), joined.dim(0) + 1)})};
}

constexpr Composite kOps[] = {
    {"sequence_pool", sequence_pool},
    {"segment_pool", segment_pool},
    {"sequence_softmax", sequence_softmax},
    {"legacy.sequence_scatter", sequence_scatter},
    {"cvm", [](const Call& op) { return Results{Item(rate_clicks(op, op.input("x")), op.lod("x"))}; }},
    {"fusion_seqpool_concat", pool_slots<false>},
    {"fusion_seqpool_cvm_concat", pool_slots<true>},
};

}  // namespace

Family sequence_pooling_ops() { return kOps; }

}  // namespace pirogue::core
