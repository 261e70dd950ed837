#pragma once

#include "libconvert/ir/definitions.h"
#include "libconvert/legacy/export/builder.h"

namespace pirogue::legacy {

// One op on its way to the legacy format. A regular op is just by_table(). An irregular one first gives the attributes
// and slots that its row cannot. Whatever 2.6 has no place for throws Unsupported.
class OpExport {
 public:
  struct Context {
    Builder& builder;
    const ir::Definitions& definitions;
    const std::vector<bool>& is_read;  // by value
  };

  OpExport(const Context& context, const ir::Op& op) : context_(context), op_(op) {}

  const ir::Op& op() const { return op_; }
  Builder& builder() const { return context_.builder; }
  ir::Value* operand(std::string_view name) const;
  std::optional<ir::Attribute::List> constant(std::string_view name) const;
  DType result_dtype() const { return op_.results[0]->type.tensor().dtype; }

  // These take the place of what the row would give under that legacy name.
  void set_attribute(const std::string& name, ir::Attribute value);
  void set_input(const std::string& slot, Names names) { made_.inputs.emplace_back(slot, std::move(names)); }
  void set_output(const std::string& slot, Names names) { made_.outputs.emplace_back(slot, std::move(names)); }
  // An operand or attribute, by its name in the row, that has been seen to or does not matter.
  void skip(std::string_view name) { skipped_.push_back(name); }
  // A result that goes into the variable of the operand that it overwrites.
  void write_in_place(std::string_view result) { in_place_.push_back(result); }

  // As a legacy op of that type: by default, the first that its row lists.
  void by_table(std::string_view type = {});
  // Under its own name, which only pirogue reads.
  void verbatim();

 private:
  bool is_skipped(const Field& field) const;
  bool holds(const Field& attribute, const ir::Attribute& value) const;
  void export_mutable(const Field& field, ir::Value* value, const Signature& declared);
  void export_attribute(const Field& field, const Signature& declared);
  void export_result(const Field& field, const ir::Value* result, const Signature& declared);
  Names single_numbers(ir::Value* value);
  Names stacked(ir::Value* list);

  const Context& context_;
  const ir::Op& op_;
  Op made_;
  std::vector<std::string_view> skipped_;
  std::vector<std::string_view> in_place_;
};

// Exports any op that has no regions.
void export_op(OpExport& op);

}  // namespace pirogue::legacy
