#include "libconvert/ir/verify.h"

#include "libconvert/schema/op_table.h"

namespace pirogue::ir {
namespace {

void require_count(std::string_view what, size_t count, size_t wanted) {
  require(count == wanted, "it has {} {} in place of {}", count, what, wanted);
}

void verify_region(const Block& region, size_t arguments, size_t yields) {
  require_count("region arguments", region.arguments.size(), arguments);
  require(!region.ops.empty() && region.ops.back()->name == kYieldOp, "a region of it does not end in {}", kYieldOp);
  require_count("yielded values", yielded(region).size(), yields);
}

void verify_op(const Op& op) {
  const Signature& row = *op.signature;
  const size_t results = op.results.size();
  require_count("regions", op.regions.size(), op.name == kIfOp ? 2 : op.name == kWhileOp ? 1 : 0);
  for (const Block& region : op.regions)
    verify_region(region, op.name == kWhileOp ? results : 0, op.name == kWhileOp ? results + 1 : results);

  const bool is_select = op.name == "pd_op.select_input";
  require(!is_select || op.operands.size() > 1, "it has nothing to select from");
  if (!is_select && op.name != kYieldOp && op.name != "builtin.combine")
    require_count("operands", op.operands.size(), row.operands.size() + (op.name == kWhileOp ? results : 0));
  if (op.regions.empty() && op.name != "builtin.split") require_count("results", results, row.results.size());
  for (size_t i = 0; i < op.operands.size(); ++i) {
    const Field* field = i < row.operands.size() ? &row.operands[i] : nullptr;
    if (op.operands[i] != nullptr || (field != nullptr && field->optional)) continue;
    throw field != nullptr ? Error("the operand '{}' is missing", field->name) : Error("operand {} is missing", i);
  }
}

bool is_structural(const Op& op) {
  return !op.name.starts_with("pd_op.") || !op.regions.empty() || op.name == kIfOp || op.name == kWhileOp ||
         op.name == kInputOp || op.name == kOutputOp || op.name == "pd_op.select_input" || op.name == "pd_op.assert" ||
         op.name.find("array") != std::string::npos;
}

class Verifier {
 public:
  explicit Verifier(const Program& program) : states_(program.value_count()) {}

  void verify(const Block& block, bool is_body) {
    define(block.arguments);
    for (const auto& op : block.ops) {
      check(*op, [&] {
        for (const Value* operand : op->operands) {
          if (operand != nullptr && states_[operand->index] != State::kInSight)
            throw Error("it reads %{}, which is not defined there", operand->id);
        }
        // Composites check their own operands, and only if they are needed.
        if (op->signature == nullptr || !is_structural(*op)) return;
        verify_op(*op);
        require(op->name != kYieldOp || (!is_body && op == block.ops.back()), "it does not end a region");
        require(is_body || (op->name != kInputOp && op->name != kOutputOp && op->name != kParameterOp),
                "it cannot stand inside a region");
      });
      for (const Block& region : op->regions) {
        verify(region, false);
        // What the blocks of an op that could not be translated write, later ops may read.
        if (op->signature != nullptr) hide(region);
      }
      check(*op, [&] { define(op->results); });
    }
  }

 private:
  enum class State : uint8_t { kUndefined, kInSight, kHidden };

  static void check(const Op& op, absl::FunctionRef<void()> work) try { work(); } catch (Error& error) {
    error.locate(name_of(op.source));
    throw;
  }

  void define(const std::vector<Value*>& values) {
    for (const Value* value : values) {
      const State before = std::exchange(states_[value->index], State::kInSight);
      require(before == State::kUndefined, "%{} is defined a second time", value->id);
    }
  }

  void hide(const Block& region) {
    for (const Value* argument : region.arguments) states_[argument->index] = State::kHidden;
    for (const auto& op : region.ops) {
      for (const Value* result : op->results) states_[result->index] = State::kHidden;
    }
  }

  std::vector<State> states_;  // by value
};

}  // namespace

void verify(const Program& program) { Verifier(program).verify(program.body, true); }

}  // namespace pirogue::ir
