// A program in Paddle's ops: SSA with regions, under PIR's names, whatever file it came from.
#pragma once

#include <absl/functional/function_ref.h>

#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "libconvert/base/tensor.h"
#include "libconvert/ir/attribute.h"
#include "libconvert/schema/op_table.h"

namespace pirogue::ir {

struct Type {
  enum class Kind : uint8_t { kNone, kTensor, kList, kArray, kOther };

  Kind kind = Kind::kNone;
  std::vector<TensorType> tensors;  // one for a tensor; for a tensor array, what its entries are declared as
  int64_t lod_levels = 0;           // of sequence offsets, as declared; a feed may have others

  static Type of(TensorType tensor) { return {Kind::kTensor, {std::move(tensor)}}; }
  bool is_tensor() const { return kind == Kind::kTensor; }
  bool is_array() const { return kind == Kind::kArray; }
  const TensorType& tensor() const;
  bool operator==(const Type&) const = default;
};

std::string name_of(const Type& type);

struct Value {
  size_t index;  // counts the program's values from 0
  int64_t id;    // the N of %N
  Type type;
  std::string name;  // may be empty, or shared with earlier values of the same variable
};

// Where an op stands in the user's file. Several ops may stand for one of the file's.
struct Source {
  std::string type;
  int64_t block = 0;
  int64_t position = -1;  // -1 for an op that only declares a variable of the file, or that we added

  bool operator==(const Source&) const = default;
};

std::string name_of(const Source& source);

// Why an op cannot be translated or run.
struct Problem {
  std::string reason = "this op is not supported";
  // False if it was found with sizes unknown, and so may not arise with a feed.
  bool certain = true;
};

struct Block;

struct Op {
  std::string name;
  const Signature* signature = nullptr;  // null for an op that is not known
  std::vector<Value*> operands;          // null where an optional one is absent
  std::vector<Value*> results;
  Attributes attributes;
  std::vector<Block> regions;
  Source source;
  std::optional<Problem> problem;
  bool has_effects = false;  // it matters even if its results are unused

  // The op's own value, else the table's default. Throws if there is neither.
  const Attribute& attribute(std::string_view key) const;
};

struct Block {
  std::vector<Value*> arguments;
  std::vector<std::unique_ptr<Op>> ops;
};

inline constexpr std::string_view kParameterOp = "builtin.parameter";
inline constexpr std::string_view kInputOp = "pd_op.data";
inline constexpr std::string_view kOutputOp = "pd_op.fetch";
inline constexpr std::string_view kUpdateOp = "builtin.set_parameter";
inline constexpr std::string_view kIfOp = "pd_op.if";
inline constexpr std::string_view kWhileOp = "pd_op.while";
inline constexpr std::string_view kYieldOp = "cf.yield";

// Regions may be nested this deep.
inline constexpr int kMostNesting = 200;

// Releases disagree on a few ops. A program keeps the meaning of the release that saved it.
enum class Semantics : uint8_t { kUpTo30, kFrom31 };

class Program {
 public:
  Block body;
  Semantics semantics = Semantics::kUpTo30;

  // Without an id, it gets the next free one.
  Value* add_value(Type type = {}, std::optional<int64_t> id = std::nullopt);
  size_t value_count() const { return values_.size(); }

  // Appends an op of the table, with a new value for each result that its row has.
  Op& append(Block& block, std::string_view name, std::vector<Value*> operands, Attributes attributes = {});
  Op& append_input(const std::string& name, Type type);
  Op& append_output(const std::string& name, Value* value);
  Op& append_update(const std::string& parameter, Value* value);

  // The body's ops of that name, in order.
  std::vector<Op*> ops_named(std::string_view name) const;

 private:
  std::deque<Value> values_;
  int64_t last_id_ = 0;
};

// Visits each op before those in its regions.
void walk(const Block& block, absl::FunctionRef<void(Op&)> visit);

// What a region of an `if` or `while` gives back. That of a `while` starts with the next condition.
inline std::vector<Value*>& yielded(const Block& region) { return region.ops.back()->operands; }

}  // namespace pirogue::ir
