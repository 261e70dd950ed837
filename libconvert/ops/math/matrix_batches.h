// Tensors as batches of matrices, which their last two axes hold.
#pragma once

#include "libconvert/ops/call.h"
#include "libconvert/ops/numerics/matrix.h"

namespace pirogue::core {

// The operand, which must hold matrices of floats.
Value matrices(const Call& op, std::string_view name);
Value square_matrices(const Call& op, std::string_view name);

inline Value transposed(Value x) { return swap_axes(x, -1, -2); }
Value identity_matrix(Graph& graph, DType dtype, Dim rows, Dim columns);

using MatrixKernel = std::function<linear::Matrices(const linear::Matrices&)>;
// Runs a kernel on the host for each entry of a batch, to which the inputs broadcast. `types` are those of the results
// for one entry.
Values for_each_matrix(const Call& op, Values inputs, const std::vector<TensorType>& types, MatrixKernel kernel);

}  // namespace pirogue::core
