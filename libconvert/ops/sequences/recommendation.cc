// Ops of models that rank and recommend.
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "libconvert/ops/layers/image.h"
#include "libconvert/ops/registry.h"
#include "libconvert/ops/sequences/sequence_offsets.h"

namespace pirogue::core {
namespace {

// Only the gradient, which updates the sums, reads `epsilon`, `summary_decay_rate` and `sync_stats`. The layouts are
// all the same for a matrix.
Results data_norm(const Call& op) {
  const Value x = op.input("x");
  const Dim width = x.dims<2>()[1];
  const auto per_column = [&](std::string_view name) {
    const Value vector = op.input(name);
    require(may_equal(vector.count(), width), "'{}' of {} does not fit {}", name, vector.shape(), x.shape());
    return reshape(vector, {vector.count()});
  };
  const Value means = per_column("batch_sum") / per_column("batch_size");
  const Value scales = apply(Fn::kSqrt, {per_column("batch_size") / per_column("batch_square_sum")});
  Value y = (x - means) * scales;
  if (op.flag("enable_scale_and_shift")) y = y * per_column("scale_w") + per_column("bias");
  // The first column of a slot counts its shows. One that was never shown stays 0.
  if (const int64_t slot = op.integer("slot_dim"); slot > 0) {
    require(may_equal(width / slot * slot, width), "{} columns do not make slots of {}", width, slot);
    const Value shows = gather(x, iota(op.graph(), width) / as_real(slot) * as_real(slot), 1);
    y = where(less(apply(Fn::kAbs, {shows}), like(x, 1e-7F)), like(x, 0), y);
  }
  return {Item(y, op.lod("x")), Item(means, {}), Item(scales, {})};
}

// From the offsets of the instances, those of their tags, the tags and the wanted tags. It gives the rows to keep,
// their offsets, a weight for each instance, and for each its new first row, its old one and its length.
IntLists tagged_instances(const IntLists& in) {
  const auto& offsets = in[0];
  Selection kept;
  std::vector<int64_t> moves;
  for (size_t i = 0; i + 1 < offsets.size(); ++i) {
    const auto tags = std::span(in[2]).subspan(in[1][i], in[1][i + 1] - in[1][i]);
    if (std::ranges::find_first_of(tags, in[3]) == tags.end()) continue;
    const int64_t length = offsets[i + 1] - offsets[i];
    moves.insert(moves.end(), {kept.offsets.back(), offsets[i], length});
    kept.add_rows(offsets[i], length);
    kept.end_sequence();
  }
  // If none is left, the filler after the last row stands in, with no weight.
  if (moves.empty()) return {{offsets.back()}, {0, 1}, {0}, {0, 1, 1}};
  return {kept.rows, kept.offsets, std::vector<int64_t>(moves.size() / 3, 1), moves};
}

// An operand without offsets has a row for each instance.
Results filter_by_instag(const Call& op) {
  const Value x = op.input("ins");
  const Sequences instances = op.flag("is_lod") && !op.lod("ins").empty() ? flat_sequences(op, "ins")
                                                                          : equal_sequences(op.graph(), x.dim(0), 1);
  const bool has_tag_offsets = !op.lod("ins_tag").empty();
  const Value tags = has_tag_offsets ? integer_column(op, "ins_tag") : op.input("ins_tag");
  require(is_integer(tags.dtype()), "tags must be integers, not {}", tags.type());
  const Sequences tag_lists = has_tag_offsets
                                  ? flat_sequences(op, "ins_tag")
                                  : equal_sequences(op.graph(), tags.dim(0), tags.count() / max(tags.dim(0), 1));
  if (op.is_running()) require_same_count(instances.count(), tag_lists.count());
  const Values kept = on_integers(op, {instances.offsets, tag_lists.offsets, tags, integer_column(op, "filter_tag")},
                                  Shape(4), tagged_instances);
  const Dim count = kept[2].dim(0);
  const Lod one_each{iota(op.graph(), count + 1)};
  return {Item(gather(pad(x, 0, 0, 1, op.scalar("out_val_if_empty", x.dtype())), kept[0], 0), {kept[1]}),
          Item(cast(unsqueeze(kept[2], 1), DType::kFloat32), one_each), Item(reshape(kept[3], {count, 3}), one_each)};
}

// The same columns of each matrix. A length of -1 takes all from the start on.
Values partial_columns(const Call& op) {
  Values parts = op.list("x");
  require(!parts.empty(), "the operand 'x' is missing");
  const Shape shape = parts[0].shape();
  const int64_t index = op.integer("start_index");
  for (Value& part : parts) {
    require(may_equal(part.shape(), shape), "the shapes {} and {} differ", shape, part.shape());
    const Dim width = part.dims<2>()[1];
    const Dim start = index < 0 ? width + index : index;
    const Dim length = op.integer("length") == -1 ? width - start : op.integer("length");
    require(may_reach(start, 0) && may_reach(length, 0) && may_reach(width, start + length),
            "cannot take {} columns from column {} on of {}", length, index, shape);
    part = slice(part, 1, start, length);
  }
  return parts;
}

Value partial_sum(const Call& op) {
  Value sum;
  for (const Value part : partial_columns(op)) sum = sum ? sum + part : part;
  return sum;
}

// XXH64 of the bytes along the last axis, with the seeds 0, 1, ...
Value hash(const Call& op) {
  const Value x = op.input("x");
  const int64_t seeds = op.integer("num_hash");
  const int64_t modulus = op.integer("mod_by");
  require(is_integer(x.dtype()) && x.rank() >= 2, "'x' must be rows of integers, not {}", x.type());
  require(seeds > 0 && modulus > 0, "'num_hash' and 'mod_by' must be positive, not {} and {}", seeds, modulus);
  TensorType type{DType::kInt64, x.shape()};
  type.shape.back() = seeds;
  type.shape.push_back(1);
  const Values hashes = op.on_host({x}, {type}, [=](const Tensors& in) {
    const int64_t bytes = in[0].shape().back().value() * size_of(in[0].dtype());
    const Tensor result(type);
    auto* const out = reinterpret_cast<uint64_t*>(result.data());
    for (int64_t i = 0, count = result.count(); i < count; ++i)
      out[i] = XXH64(in[0].data() + i / seeds * bytes, bytes, i % seeds) % modulus;
    return Tensors{result};
  });
  return cast(hashes[0], x.dtype());
}

// A node's row holds its item (0 unless it is a leaf), its layer, its parent and its children. Node 0 is padding.
Results tdm_child(const Call& op) {
  const Value nodes = op.input("x");
  const Value tree = op.input("tree_info");
  const int64_t count = op.integer("child_nums");
  require(count > 0 && may_reach(tree.dims<2>()[1] - 3, count), "the tree {} has no room for {} children", tree.shape(),
          count);
  const auto is_set = [](Value x) { return apply(Fn::kNotEqual, {x, like(x, 0)}); };
  const Value listed = slice(gather(tree, nodes, 0), -1, 3, count);
  const Value is_parent = apply(Fn::kAnd, {unsqueeze(is_set(nodes), -1), is_set(slice(listed, -1, 0, 1))});
  const Value children = where(is_parent, listed, like(listed, 0));
  const Value items = squeeze(slice(gather(tree, children, 0), -1, 0, 1), -1);
  return {cast(children, op.dtype("dtype")), cast(apply(Fn::kAnd, {is_parent, is_set(items)}), op.dtype("dtype"))};
}

// A row of the table holds its least and its largest value, and then a byte for each element, four to a float.
Value lookup_table_dequant(const Call& op) {
  const Value table = op.input("w");
  const Dim width = table.dims<2>()[1];
  require(table.dtype() == DType::kFloat32 && may_reach(width, 2), "{} is not a quantised table", table.type());
  const Value ids = op.input("ids");
  const int64_t padding = op.integer("padding_idx");
  const Value is_padding = padding == -1 ? scalar(op.graph(), DType::kBool, 0.0)
                                         : apply(Fn::kEqual, {ids, scalar(op.graph(), ids.dtype(), padding)});
  const Value rows = gather(table, squeeze(where(is_padding, like(ids, 0), ids), -1), 0);
  Shape shape = rows.shape();
  shape.back() = (width - 2) * 4;
  const Value codes = cast(make(Bitcast{DType::kUint8, shape}, {slice(rows, -1, 2, width - 2)}), DType::kFloat32);
  const Value least = slice(rows, -1, 0, 1);
  return where(is_padding, like(rows, 0), (slice(rows, -1, 1, 1) - least) / 256 * codes + least);
}

constexpr Composite kOps[] = {
    {"legacy.data_norm", data_norm},
    {"legacy.filter_by_instag", filter_by_instag},
    {"partial_concat", [](const Call& op) { return concat(partial_columns(op), 1); }},
    {"partial_sum", partial_sum},
    {"hash", hash},
    {"tdm_child", tdm_child},
    {"lookup_table_dequant", lookup_table_dequant},
};

}  // namespace

Family recommendation_ops() { return kOps; }

}  // namespace pirogue::core
