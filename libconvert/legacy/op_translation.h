#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "libconvert/legacy/legacy_program.h"
#include "libconvert/lower/type_inference.h"

namespace pirogue::legacy {

using ValueSlots = std::vector<std::pair<std::string, std::vector<ir::Value*>>>;

// A legacy attribute gives a dtype by its code, or as -1 for none.
ir::Attribute dtype_from_code(const ir::Attribute& code);

// The translation of one legacy op. A regular op is just by_table(). An irregular one adjusts its inputs and attributes
// first, or its results afterwards.
class OpTranslation {
 public:
  struct Context {
    ir::Program& program;
    ir::Block& block;
    TypeInference& inference;
    absl::FunctionRef<ir::Type(const std::string&)> declared_type;
  };

  OpTranslation(const Context& context, Op& op, ValueSlots inputs)
      : context_(context), op_(op), inputs_(std::move(inputs)) {}

  const std::string& type() const { return op_.source.type; }

  bool has_input(std::string_view slot) const { return find_named(inputs_, slot) != nullptr; }
  // Whether the op names a variable for that slot.
  bool has_output(std::string_view slot) const { return find_named(op_.outputs, slot) != nullptr; }
  // The slot's first value, which may be replaced.
  ir::Value*& input(std::string_view slot);
  void set_input(const std::string& slot, std::vector<ir::Value*> values);
  std::vector<ir::Value*> take_input(std::string_view slot);

  ir::Attribute attribute(std::string_view name, const ir::Attribute& fallback) const;
  void set_attribute(const std::string& name, ir::Attribute value);
  // For an attribute that PIR lacks because only one value is in use. Any other is unsupported.
  void expect(std::string_view name, const ir::Attribute& usual) const;

  // Appends a PIR op, and gives its first result.
  ir::Value* emit(std::string_view name, std::vector<ir::Value*> operands, ir::Attributes attributes = {});
  // The same, giving all its results.
  std::vector<ir::Value*> emit_all(std::string_view name, std::vector<ir::Value*> operands,
                                   ir::Attributes attributes = {});
  // Constants, as PIR passes them to operands that are mutable attributes.
  ir::Value* ints(const Ints& values);
  ir::Value* number(const ir::Attribute& value);

  // Appends the op that a row of the table describes: by default, the row that lists this legacy op.
  void by_table(std::string_view row = {});

  // What by_table() made for a slot, which may be replaced.
  ir::Value*& output(std::string_view slot);
  // Does nothing if the op names no variable for the slot.
  void set_output(const std::string& slot, std::vector<ir::Value*> values);
  void drop_output(std::string_view slot);
  const ValueSlots& outputs() const { return outputs_; }
  ir::Type declared_output(std::string_view slot) const;

 private:
  ir::Op& append(std::string_view name, std::vector<ir::Value*> operands, ir::Attributes attributes);
  ir::Value* operand_for(const Field& field);
  ir::Value* mutable_operand(const Field& field, std::vector<ir::Value*> tensors);
  std::optional<ir::Attribute> attribute_for(const Field& field) const;

  const Context& context_;
  Op& op_;
  ValueSlots inputs_;
  ValueSlots outputs_;
};

}  // namespace pirogue::legacy
