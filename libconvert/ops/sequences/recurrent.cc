// Single LSTM and GRU layers over rows with sequence offsets.
#include "libconvert/ops/registry.h"
#include "libconvert/ops/scratch.h"

namespace pirogue::core {
namespace {

// In the order of gru_unit's codes.
constexpr std::array kActivations{Fn::kIdentity, Fn::kSigmoid, Fn::kTanh, Fn::kRelu};

Fn activation(const Call& op, std::string_view attribute) {
  const std::string_view name = op.text(attribute);
  for (const Fn fn : kActivations) {
    if (name == name_of(fn)) return fn;
  }
  require(name.empty(), "'{}' = '{}' is not an activation", attribute, name);
  return Fn::kIdentity;
}

Value zeros(Value model, const Shape& shape) { return broadcast(scalar(*model->graph, model.dtype(), 0.0), shape); }

Value with_bias(Value x, Value bias) {
  if (!bias) return x;
  require(may_equal(bias.count(), x.dim(1)), "the bias {} does not fit the input {}", bias.shape(), x.shape());
  return x + reshape(bias, {1, x.dim(1)});
}

// The states after each row. `sequences` is the operand that has the offsets.
Value recur(const Call& op, std::string_view sequences, Recurrence recurrence, Value x, Value weights, Value vectors) {
  const Value offsets = unsqueeze(op.offsets(sequences), 1);
  const Dim count = offsets.dim(0) - 1;
  const Shape state{count, weights.dim(0)};
  Values first;
  for (int64_t i = 0; i < state_count(recurrence.cell); ++i) {
    const Value given = op.optional_input(i == 0 ? "h0" : "c0");
    first.push_back(given ? given : zeros(x, state));
    require(may_equal(first.back().shape(), state), "the first state must be {}, not {}", state, first.back().shape());
  }
  const Value begins = slice(offsets, 0, 0, count);
  const Value ends = slice(offsets, 0, 1, count);
  const bool backwards = op.flag("is_reverse");
  return make(Recurrent{recurrence, backwards ? -1 : 1},
              {x, weights, vectors, concat(first, 1), concat({backwards ? ends - 1 : begins, ends - begins}, 1)});
}

// h and c. The bias holds the peepholes after the gates' own.
Results lstm_over(const Call& op, std::string_view sequences, Value x, Value weights, bool adds_bias = true) {
  const Dim hidden = weights.dims<2>()[0];
  const bool has_peepholes = op.flag("use_peepholes");
  const Value bias = reshape(op.input("bias"), {op.input("bias").count()});
  require(may_equal(bias.count(), hidden * (has_peepholes ? 7 : 4)),
          "the bias {} does not fit a hidden size of {} {} peepholes", op.input("bias").shape(), hidden,
          has_peepholes ? "with" : "without");
  const Recurrence recurrence{Cell::kLstm, activation(op, "gate_activation"), activation(op, "candidate_activation"),
                              activation(op, "cell_activation")};
  const Value states =
      recur(op, sequences, recurrence, adds_bias ? with_bias(x, slice(bias, 0, 0, hidden * 4)) : x, weights,
            has_peepholes ? reshape(slice(bias, 0, hidden * 4, hidden * 3), {3, hidden}) : zeros(x, {3, hidden}));
  Results results{slice(states, 1, 0, hidden), slice(states, 1, hidden, hidden)};
  results.resize(op.op().results.size(), scratch_space(x));
  return results;
}

// A GRU's weights are declared as [hidden, 3 * hidden], but hold the matrix of the two gates and then the candidate's.
Values gru_matrices(Value weights) {
  const auto [hidden, width] = weights.dims<2>();
  require(may_equal(width, hidden * 3), "the weights must be [hidden, 3 * hidden], not {}", weights.shape());
  const Value rows = reshape(weights, {hidden * 3, hidden});
  return {reshape(slice(rows, 0, 0, hidden * 2), {hidden, hidden * 2}), slice(rows, 0, hidden * 2, hidden)};
}

Results gru_over(const Call& op, std::string_view sequences, Value x, Value weights) {
  const Recurrence recurrence{.cell = Cell::kGruResetFirst,
                              .gate = activation(op, "gate_activation"),
                              .candidate = activation(op, "activation"),
                              .swaps_update = !op.flag("origin_mode")};
  Results results(op.op().results.size(), scratch_space(x));
  results.back() = recur(op, sequences, recurrence, with_bias(x, op.optional_input("bias")),
                         concat(gru_matrices(weights), 1), zeros(x, {0, weights.dim(0)}));
  return results;
}

Results gru_unit(const Call& op) {
  const auto activate = [&](std::string_view attribute, Value x) {
    const int64_t code = op.integer(attribute);
    require(code >= 0 && code < std::ssize(kActivations), "'{}' = {} is not an activation", attribute, code);
    return apply(kActivations[code], {x});
  };
  const Value before = op.input("hidden_prev");
  const auto [batch, hidden] = before.dims<2>();
  require(may_equal(op.input("input").shape(), {batch, hidden * 3}), "the input {} does not fit the state {}",
          op.input("input").shape(), before.shape());
  const Value x = with_bias(op.input("input"), op.optional_input("bias"));
  const Values weights = gru_matrices(op.input("weight"));
  const Value gates = activate("gate_activation", slice(x, 1, 0, hidden * 2) + matmul(before, weights[0]));
  const Value update = slice(gates, 1, 0, hidden);
  const Value reset = slice(gates, 1, hidden, hidden) * before;
  const Value fresh = activate("activation", slice(x, 1, hidden * 2, hidden) + matmul(reset, weights[1]));
  return {concat({gates, fresh}, 1), reset,
          op.flag("origin_mode") ? fresh + update * (before - fresh) : before + update * (fresh - before)};
}

// The scales and the shift of the fused ops are for quantised input alone, and 'use_seq' only picks a method.
Value projected(const Call& op) {
  const Value x = op.input("x");
  if (!is_float(x.dtype())) throw Unsupported("quantised input, {}, is not supported", x.type());
  return matmul(x, op.input("weight_x"));
}

void widen_if_asked(const Call& op, Item& h) {
  if (op.flag("force_fp32_output")) h = cast(h.values[0], DType::kFloat32);
}

Results fusion_lstm(const Call& op) {
  Results results = lstm_over(op, "x", projected(op), op.input("weight_h"));
  widen_if_asked(op, results.front());
  return results;
}

Results fusion_gru(const Call& op) {
  Results results = gru_over(op, "x", projected(op), op.input("weight_h"));
  widen_if_asked(op, results.back());
  return results;
}

// The table has the projection and the bias folded into it.
Results fused_embedding_fc_lstm(const Call& op) {
  const Value x = gather(op.input("embeddings"), reshape(op.input("ids"), {op.input("ids").dim(0)}), 0);
  return lstm_over(op, "ids", x, op.input("weight_h"), false);
}

constexpr Composite kOps[] = {
    {"lstm", [](const Call& op) { return lstm_over(op, "input", op.input("input"), op.input("weight")); }},
    {"gru", [](const Call& op) { return gru_over(op, "input", op.input("input"), op.input("weight")); }},
    {"gru_unit", gru_unit},
    {"fusion_lstm", fusion_lstm},
    {"fusion_gru", fusion_gru},
    {"fused_embedding_fc_lstm", fused_embedding_fc_lstm},
};

}  // namespace

Family recurrent_ops() { return kOps; }

}  // namespace pirogue::core
