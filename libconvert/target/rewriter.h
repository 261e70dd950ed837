#pragma once

#include "libconvert/ir/definitions.h"
#include "libconvert/lower/type_inference.h"
#include "libconvert/schema/releases.h"

namespace pirogue {

// The rewriting of one op into others that a target runs as the op was meant.
class Rewriter {
 public:
  using Values = std::vector<ir::Value*>;

  struct Context {
    ir::Program& program;
    Target target;
    ir::Definitions definitions;
    TypeInference inference;
  };

  Rewriter(Context& context, ir::Block& block, const ir::Op& op)
      : context_(context), block_(block), op_(op), first_value_(context.program.value_count()) {}

  const ir::Op& op() const { return op_; }
  const ir::Definitions& definitions() const { return context_.definitions; }
  bool has_old_meaning() const { return context_.program.semantics == ir::Semantics::kUpTo30; }
  bool serves(Release release) const { return context_.target.oldest <= release && release <= context_.target.newest; }
  // Whether some release of the target is on the other side of 3.1 from the one that saved the program.
  bool changes_meaning() const;
  bool target_lacks_op() const;

  // Null if it is absent.
  ir::Value* operand(std::string_view name) const;
  const ir::Attribute& attribute(std::string_view name) const { return op_.attribute(name); }

  // Appends an op, with its optional operands left off the end, and gives its results, or the first.
  Values emit_all(std::string_view name, Values operands, ir::Attributes attributes = {});
  ir::Value* emit(std::string_view name, Values operands, ir::Attributes attributes = {});
  ir::Value* ints(const Ints& values) { return emit("full_int_array", {}, {{"value", values}}); }
  // A 0-d constant.
  ir::Value* number(double value, DType dtype);
  ir::Value* like(const ir::Value* x, double value) { return number(value, dtype_of(x)); }
  ir::Value* cast(ir::Value* x, DType dtype);

  static DType dtype_of(const ir::Value* x) { return x->type.tensor().dtype; }

 private:
  Context& context_;
  ir::Block& block_;
  const ir::Op& op_;
  size_t first_value_;  // of those that it makes
};

// Gives what takes the place of the op's first results, or nothing if the op can stay. Throws Unsupported if neither.
struct RewriteRule {
  std::string_view op;
  Rewriter::Values (*rewrite)(Rewriter&);
};

template <Rewriter::Values (*kRewrite)(Rewriter&)>
Rewriter::Values for_legacy(Rewriter& op) {
  return op.serves(Release::k26) ? kRewrite(op) : Rewriter::Values{};
}

std::span<const RewriteRule> rules_for_meanings();
std::span<const RewriteRule> rules_for_legacy_indexing();
std::span<const RewriteRule> rules_for_legacy_forms();
std::span<const RewriteRule> rules_for_missing_ops();

}  // namespace pirogue
