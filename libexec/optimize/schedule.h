// One rank's work, as a list of kernel calls.
#pragma once

#include <array>
#include <vector>

#include "libconvert/ir/listing.h"
#include "libexec/optimize/access.h"

namespace pirogue {

// The elementwise ops that follow a matmul, convolution or resize into its kernel. All but the residual are constants,
// with one element or one per output column. Any may be missing.
struct FusedEpilogue {
  core::Value weight_scale;  // folded into the weights as they are packed
  core::Value bias;
  core::Value residual;  // the task's last operand
  bool residual_last = false;
  Fn activation = Fn::kIdentity;
  std::array<core::Value, 2> arguments;
  core::Value scale;
  core::Value shift;
};

struct Task {
  core::Value op;  // whose kernel runs; a view stands for a copy
  std::vector<Access> operands;
  Access result;  // of the last op covered; dense, unless it is written straight into a concat

  FusedEpilogue epilogue;
  std::vector<Instruction> chain;  // for float32 elementwise ops
  // For a 1x1 convolution: the depthwise one before it. The first operand is then that one's image.
  core::Value depthwise;
  FusedEpilogue depthwise_epilogue;

  std::vector<core::Value> covered;  // all the ops that it does
};

struct Schedule {
  std::vector<Task> tasks;
  std::vector<Access> outputs;
};

// The task for one op alone, on dense operands.
Task lone_task(core::Value op);

// Like "conv + multiply + add + relu".
std::string task_name(const Task& task);

Listing list_schedule(const Schedule& schedule, absl::FunctionRef<std::string(const Task&)> suffix);

}  // namespace pirogue
