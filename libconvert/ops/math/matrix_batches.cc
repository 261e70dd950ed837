#include "libconvert/ops/math/matrix_batches.h"

namespace pirogue::core {
namespace {

Shape batch_of(const Values& inputs) {
  Shape batch;
  for (const Value input : inputs) {
    const int64_t axes = input.rank() - 2;
    if (axes > std::ssize(batch)) batch.insert(batch.begin(), axes - std::ssize(batch), 1);
    for (int64_t axis = 0; axis < axes; ++axis) {
      Dim& size = batch.end()[axis - axes];
      const Dim own = input.dim(axis);
      require(own == 1 || size == 1 || may_equal(own, size), "the batches of {} and {} do not broadcast",
              inputs[0].shape(), input.shape());
      if (size == 1 || (own.known() && own != 1)) size = own;
    }
  }
  return batch;
}

linear::Matrix entry_of(const Tensor& tensor, int64_t index) {
  linear::Matrix matrix{tensor.shape().end()[-2].value(), tensor.shape().back().value(), {}};
  matrix.entries.resize(matrix.rows * matrix.columns);
  const std::byte* start = tensor.data() + index * std::ssize(matrix.entries) * size_of(tensor.dtype());
  widen<double>(tensor.dtype(), start, 1, matrix.entries);
  return matrix;
}

}  // namespace

Value matrices(const Call& op, std::string_view name) {
  const Value x = op.input(name);
  require_real(x.dtype());
  require(x.rank() >= 2 && is_float(x.dtype()), "'{}' must hold matrices of floats, but is {}", name, x.type());
  return x;
}

Value square_matrices(const Call& op, std::string_view name) {
  const Value x = matrices(op, name);
  require(may_equal(x.dim(-2), x.dim(-1)), "the matrices of {} are not square", x.shape());
  return x;
}

Value identity_matrix(Graph& graph, DType dtype, Dim rows, Dim columns) {
  return cast(apply(Fn::kEqual, {unsqueeze(iota(graph, rows), 1), iota(graph, columns)}), dtype);
}

Values for_each_matrix(const Call& op, Values inputs, const std::vector<TensorType>& types, MatrixKernel kernel) {
  const Shape batch = batch_of(inputs);
  for (Value& input : inputs) {
    Shape shape = batch;
    shape.insert(shape.end(), {input.dim(-2), input.dim(-1)});
    input = broadcast(input, shape);
  }
  std::vector<TensorType> batched = types;
  for (TensorType& type : batched) type.shape.insert(type.shape.begin(), batch.begin(), batch.end());
  return op.on_host(inputs, batched, [batch, batched, kernel = std::move(kernel)](const Tensors& operands) {
    Tensors results(batched.begin(), batched.end());
    if (std::ranges::all_of(results, [](const Tensor& result) { return result.count() == 0; })) return results;
    for (int64_t index = 0; index < element_count(batch).value(); ++index) {
      linear::Matrices given;
      for (const Tensor& operand : operands) given.push_back(entry_of(operand, index));
      const linear::Matrices made = kernel(given);
      for (size_t i = 0; i < results.size(); ++i) {
        const std::span<const double> entries = made[i].entries;
        narrow(entries, results[i].dtype(),
               results[i].data() + index * std::ssize(entries) * size_of(results[i].dtype()));
      }
    }
    return results;
  });
}

}  // namespace pirogue::core
