// The `rnn` op: layers of cells, in one direction or both, over a padded batch of [steps, batch, features].
#include "libconvert/ops/registry.h"
#include "libconvert/ops/scratch.h"

namespace pirogue::core {
namespace {

Recurrence recurrence_of(std::string_view mode) {
  if (mode == "LSTM") return {Cell::kLstm};
  if (mode == "GRU") return {Cell::kGru};
  require(mode == "RNN_TANH" || mode == "RNN_RELU", "'{}' is not a mode", mode);
  return {.cell = Cell::kPlain, .candidate = mode == "RNN_RELU" ? Fn::kRelu : Fn::kTanh};
}

// Paddle's parts along axis 0 are (i, f, z, o) for an LSTM, and (r, u, n) for a GRU.
Value in_core_order(Value x, Cell cell, Dim hidden) {
  require(may_equal(x.dim(0), hidden * gate_count(cell)), "the weights {} do not fit {} gates with a hidden size of {}",
          x.shape(), gate_count(cell), hidden);
  Values parts;
  for (const int64_t part : cell == Cell::kLstm ? Ints{2, 0, 1, 3} : cell == Cell::kGru ? Ints{1, 0, 2} : Ints{0})
    parts.push_back(slice(x, 0, hidden * part, hidden));
  return concat(parts, 0);
}

class Stack {
 public:
  explicit Stack(const Call& op)
      : recurrence_(recurrence_of(op.text("mode"))),
        hidden_(op.integer("hidden_size")),
        weights_(op.list("weight_list")),
        first_states_(op.list("pre_state")),
        lengths_(op.optional_input("sequence_length")) {
    const auto [steps, batch, features] = op.input("x").dims<3>();
    steps_ = steps;
    batch_ = batch;
    const int64_t cells = op.integer("num_layers") * (op.flag("is_bidirec") ? 2 : 1);
    require(cells > 0 && weights_.size() % 4 == 0 && std::ssize(weights_) / 4 == cells,
            "{} layers and directions need 4 weights each, not {} in all", cells, weights_.size());
    require(std::ssize(first_states_) == state_count(recurrence_.cell), "the mode {} needs {} first states, not {}",
            op.text("mode"), state_count(recurrence_.cell), first_states_.size());
    const Shape state{cells, batch, hidden_};
    for (const Value first : first_states_)
      require(may_equal(first.shape(), state), "the first state must be {}, not {}", state, first.shape());
    if (!lengths_) lengths_ = broadcast(dims_tensor(op.graph(), {steps}), {batch});
    require(is_integer(lengths_.dtype()) && may_equal(lengths_.count(), batch),
            "a batch of {} needs as many integer lengths, not {}", batch, lengths_.type());
    lengths_ = cast(reshape(lengths_, {batch, 1}), DType::kInt64);
  }

  // Runs the next cell over [steps * batch, features], and gives its h in the same way.
  Value run(Value x, bool backwards) {
    const Value first = first_state();
    const Value start = reshape(iota(*x->graph, batch_), {batch_, 1});
    const Value end = start + apply(Fn::kMaximum, {lengths_ - 1, like(lengths_, 0)}) * dims_tensor(*x->graph, {batch_});
    const Value states = recur(x, first, concat({backwards ? end : start, lengths_}, 1), backwards);
    // A sequence without steps keeps its first state.
    last_states_.push_back(unsqueeze(steps_ == 0 ? first
                                                 : where(less(like(lengths_, 0), lengths_),
                                                         gather(states, squeeze(backwards ? start : end, 1), 0), first),
                                     0));
    return slice(states, 1, 0, hidden_);
  }

  // h, and for an LSTM c, of every cell.
  Values last_states() const {
    Values states;
    for (int64_t i = 0; i < std::ssize(first_states_); ++i)
      states.push_back(slice(concat(last_states_, 0), 2, hidden_ * i, hidden_));
    return states;
  }

 private:
  int64_t next_cell() const { return std::ssize(last_states_); }

  Value first_state() const {
    Values parts;
    for (const Value state : first_states_) parts.push_back(squeeze(slice(state, 0, next_cell(), 1), 0));
    return concat(parts, 1);
  }

  // The list has the matrices for x and h of each cell, and then their biases.
  Value recur(Value x, Value first, Value walks, bool backwards) const {
    const Cell cell = recurrence_.cell;
    const auto weight = [&](size_t index) { return in_core_order(weights_[2 * next_cell() + index], cell, hidden_); };
    const auto bias = [&](size_t index) {
      return reshape(weight(weights_.size() / 2 + index), {hidden_ * gate_count(cell)});
    };
    const Value zero = scalar(*x->graph, x.dtype(), 0.0);
    Value state_bias = bias(1);
    Value vectors = broadcast(zero, {vector_count(cell), hidden_});
    if (cell == Cell::kGru) {  // the reset gate applies to the candidate's bias too
      vectors = unsqueeze(slice(state_bias, 0, hidden_ * 2, hidden_), 0);
      state_bias = pad(slice(state_bias, 0, 0, hidden_ * 2), 0, 0, hidden_, zero);
    }
    const Value projected = matmul(x, transpose(weight(0), {1, 0})) + (bias(0) + state_bias);
    return make(Recurrent{recurrence_, batch_.value_or(1) * (backwards ? -1 : 1)},
                {projected, transpose(weight(1), {1, 0}), vectors, first, walks});
  }

  Recurrence recurrence_;
  Dim hidden_;
  Values weights_;
  Values first_states_;
  Value lengths_;  // [batch, 1]
  Dim steps_;
  Dim batch_;
  Values last_states_;  // by cell, as [1, batch, states * hidden]
};

// A seed other than 0 gives the same mask on every run.
Value dropped_out(const Call& op, Value x, int64_t layer) {
  const double rate = op.real("dropout_prob");
  if (op.flag("is_test") || rate == 0) return x;
  require(rate > 0 && rate <= 1, "'dropout_prob' must be between 0 and 1, not {}", rate);
  const int64_t seed = op.integer("seed");
  const Value key = seed != 0 ? scalar(op.graph(), DType::kInt64, seed) : op.random_key();
  const Value draws = reshape(iota(op.graph(), x.count()) + dims_tensor(op.graph(), {x.count() * layer}), x.shape());
  const Value bits = apply(Fn::kRandomBits, {key, draws});
  return where(less(bits, like(bits, rate * 0x1p53)), like(x, 0), rate == 1 ? x : x / (1 - rate));
}

// As in Paddle, the input's size is that of the weights, whatever 'input_size' says.
Results rnn(const Call& op) {
  Stack stack(op);
  const auto [steps, batch, features] = op.input("x").dims<3>();
  Value x = reshape(op.input("x"), {steps * batch, features});
  for (int64_t layer = 0; layer < op.integer("num_layers"); ++layer) {
    if (layer > 0) x = dropped_out(op, x, layer);
    const Value forwards = stack.run(x, false);
    x = op.flag("is_bidirec") ? concat({forwards, stack.run(x, true)}, 1) : forwards;
  }
  // The dropout state that comes in has no contents, so it must not be handed on.
  const Value unused = scratch_space(op.graph(), DType::kUint8);
  return {reshape(x, {steps, batch, x.dim(1)}), unused, Item::list(stack.last_states()), unused};
}

constexpr Composite kOps[] = {
    {"rnn", rnn, true},
};

}  // namespace

Family stacked_rnn_ops() { return kOps; }

}  // namespace pirogue::core
