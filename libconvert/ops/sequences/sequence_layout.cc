// Ops that move the rows of sequences, or cut them anew.
#include "libconvert/ops/registry.h"
#include "libconvert/ops/sequences/sequence_offsets.h"
#include "libconvert/ops/tensors/places.h"

namespace pirogue::core {
namespace {

// The offsets come from those of `y`, else from its elements, else from the attribute.
Results lod_reset(const Call& op) {
  const Value x = op.input("x");
  const Value y = op.optional_input("y");
  if (!op.is_running()) return {x};
  const int64_t rows = x.dim(0).value();
  if (!op.lod("y").empty()) {
    require(y.dim(0) == rows, "offsets for {} rows do not fit {}", y.dim(0), x.shape());
    return {Item(x, op.lod("y"))};
  }
  const Value given = y ? y : dims_tensor(op.graph(), op.dims("target_lod"));
  require(is_integer(given.dtype()), "'y' must have sequence offsets or hold them, not be {}", given.type());
  Lod levels = op.flag("append") ? op.lod("x") : Lod();
  // The level that was the last now counts the new sequences.
  require(levels.empty() || given.count() - 1 == rows, "the appended level must have {} sequences, not {}", rows,
          given.count() - 1);
  levels.push_back(on_integers(op, {given}, {given.count()}, [rows](const IntLists& in) {
    const auto& offsets = in[0];
    require(offsets.size() > 1 && offsets[0] == 0 && offsets.back() == rows && std::ranges::is_sorted(offsets),
            "the offsets {} must rise from 0 to {}, the number of rows", offsets, rows);
    return in;
  })[0]);
  return {Item(x, levels)};
}

// Each sequence of `x`, or each row if it has none, comes as often as its partner in `y` is long.
Results sequence_expand(const Call& op) {
  const Value x = op.input("x");
  Value partners = op.offsets("y");
  if (const int64_t level = op.integer("ref_level"); level != -1 && op.is_running()) {
    const Lod levels = op.lod("y");
    require(level >= 0 && level < std::ssize(levels), "'y' has {} levels of offsets, so no level {}", levels.size(),
            level);
    partners = levels[level];
  }
  const bool has_offsets = !op.lod("x").empty();
  const Sequences sequences = has_offsets ? flat_sequences(op, "x") : equal_sequences(op.graph(), x.dim(0), 1);
  require_same_count(sequences.count(), partners.dim(0) - 1);
  const Item result = select_rows(op, x, {sequences.offsets, partners}, [](const IntLists& in, Selection& out) {
    for (size_t i = 0; i + 1 < in[0].size(); ++i) {
      for (int64_t copy = in[1][i]; copy < in[1][i + 1]; ++copy) {
        out.add_rows(in[0][i], in[0][i + 1] - in[0][i]);
        out.end_sequence();
      }
    }
  });
  return {has_offsets ? result : Item(result.values[0], {})};
}

Results sequence_expand_as(const Call& op) {
  const Sequences model = flat_sequences(op, "y");
  require_same_count(op.input("x").dim(0), model.count());
  return {Item(gather(op.input("x"), model.owners(), 0), op.lod("y"))};
}

// Sorting all the rows by their sequence keeps them in order within it.
Results sequence_concat(const Call& op) {
  const Values parts = op.list("x");
  Value offsets;
  Values owners;
  for (size_t i = 0; i < parts.size(); ++i) {
    const Sequences sequences = flat_sequences(op, "x", i);
    if (offsets) require_same_count(offsets.dim(0) - 1, sequences.count());
    offsets = offsets ? offsets + sequences.offsets : sequences.offsets;
    owners.push_back(sequences.owners());
  }
  return {Item(gather(concat(parts, 0), make(ArgSort{0, false}, {concat(owners, 0)}), 0), {offsets})};
}

Results sequence_pad(const Call& op) {
  const Value x = op.input("x");
  const Sequences sequences = flat_sequences(op, "x");
  Value lengths = sequences.lengths();
  Dim steps = op.integer("padded_length");
  if (steps == -1) {
    steps = op.sizes_in(reduce(Reduction::kMax, pad(lengths, 0, 1, 0, like(lengths, 0)), {0}))[0];
  } else {
    lengths = on_integers(op, {lengths}, {sequences.count()}, [most = steps.value()](const IntLists& in) {
      for (const int64_t length : in[0])
        require(length <= most, "a sequence of {} rows cannot be padded to {}", length, most);
      return in;
    })[0];
  }
  Shape row = x.shape();
  row[0] = 1;
  const Value filler = op.input("pad_value");
  const bool is_single = filler.count() == 1;
  require(is_single || may_equal(filler.count(), element_count(row)),
          "'pad_value' must be one number or one row of {}, not {}", x.shape(), filler.shape());
  const Value table = concat({x, is_single ? broadcast(reshape(filler, {}), row) : reshape(filler, row)}, 0);
  const Value step = iota(op.graph(), steps);
  const Value rows = where(less(step, unsqueeze(lengths, 1)), unsqueeze(sequences.starts(), 1) + step,
                           dims_tensor(op.graph(), {sequences.rows}));
  return {Item(gather(table, rows, 0), {}), Item(lengths, {})};
}

Results sequence_unpad(const Call& op) {
  Value x = op.input("x");
  if (x.rank() == 2) x = unsqueeze(x, 2);
  const Value lengths = integer_column(op, "length");
  require_same_count(x.dim(0), lengths.dim(0));
  const auto choose = [steps = x.dim(1).value_or(0)](const IntLists& in, Selection& out) {
    for (int64_t i = 0; i < std::ssize(in[0]); ++i) {
      require(in[0][i] >= 0 && in[0][i] <= steps, "the length {} is outside [0, {}]", in[0][i], steps);
      out.add_rows(i * steps, in[0][i]);
      out.end_sequence();
    }
  };
  return {select_rows(op, merge_leading(x, 2), {lengths}, choose)};
}

Results sequence_reshape(const Call& op) {
  const Value x = op.input("x");
  const int64_t width = x.dims<2>()[1].value_or(0);
  const int64_t new_width = op.integer("new_dim");
  require(new_width > 0, "'new_dim' must be positive, not {}", new_width);
  const Value offsets = flat_sequences(op, "x").offsets;
  const Value new_offsets = on_integers(op, {offsets}, offsets.shape(), [=](const IntLists& in) {
    std::vector<int64_t> scaled{0};
    for (size_t i = 1; i < in[0].size(); ++i) {
      const int64_t elements = (in[0][i] - in[0][i - 1]) * width;
      require(elements % new_width == 0, "a sequence of {} elements does not make rows of {}", elements, new_width);
      scaled.push_back(scaled.back() + elements / new_width);
    }
    return IntLists{scaled};
  })[0];
  return {Item(reshape(x, {x.count() / new_width, new_width}), {new_offsets})};
}

Value sequence_reverse(const Call& op) {
  const Sequences sequences = flat_sequences(op, "x");
  return gather(op.input("x"), gather(sequences.ends() - 1, sequences.owners(), 0) - sequences.positions(), 0);
}

Results sequence_slice(const Call& op) {
  const Sequences sequences = flat_sequences(op, "x");
  const Values inputs{sequences.offsets, integer_column(op, "offset"), integer_column(op, "length")};
  require_same_count(sequences.count(), inputs[1].dim(0));
  require_same_count(sequences.count(), inputs[2].dim(0));
  return {select_rows(op, op.input("x"), inputs, [](const IntLists& in, Selection& out) {
    for (size_t i = 0; i < in[1].size(); ++i) {
      const int64_t length = in[0][i + 1] - in[0][i];
      const int64_t first = in[1][i];
      const int64_t count = in[2][i];
      require(first >= 0 && count >= 0 && count <= length - first,
              "cannot take {} rows from row {} on of a sequence of {}", count, first, length);
      out.add_rows(in[0][i] + first, count);
      out.end_sequence();
    }
  })};
}

Results sequence_erase(const Call& op) {
  const auto choose = [tokens = op.ints("tokens")](const IntLists& in, Selection& out) {
    for (size_t i = 1; i < in[0].size(); ++i) {
      for (int64_t row = in[0][i - 1]; row < in[0][i]; ++row) {
        if (std::ranges::count(tokens, in[1][row]) == 0) out.rows.push_back(row);
      }
      out.end_sequence();
    }
  };
  return {select_rows(op, op.input("x"), {op.offsets("x"), integer_column(op, "x")}, choose, outer_levels(op, "x"))};
}

constexpr Composite kOps[] = {
    {"lod_reset", lod_reset},
    {"sequence_expand", sequence_expand},
    {"legacy.sequence_expand_as", sequence_expand_as},
    {"legacy.sequence_concat", sequence_concat},
    {"legacy.sequence_pad", sequence_pad},
    {"legacy.sequence_unpad", sequence_unpad},
    {"legacy.sequence_reshape", sequence_reshape},
    {"legacy.sequence_reverse", sequence_reverse},
    {"legacy.sequence_slice", sequence_slice},
    {"legacy.sequence_erase", sequence_erase},
};

}  // namespace

Family sequence_layout_ops() { return kOps; }

}  // namespace pirogue::core
