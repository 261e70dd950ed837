#include "libconvert/ops/math/matrix_batches.h"
#include "libconvert/ops/registry.h"

namespace pirogue::core {
namespace {

using linear::Matrices;
using Solver = std::function<linear::Matrix(const linear::Matrix&, const linear::Matrix&)>;

// The X of A X = B.
Value solution(const Call& op, Value a, Value b, Solver solver = linear::solve) {
  require(b.rank() >= 2 && a.dtype() == b.dtype() && may_equal(a.dim(-2), b.dim(-2)), "cannot solve {} for {}",
          a.type(), b.type());
  return for_each_matrix(
      op, {a, b}, {{b.dtype(), {b.dim(-2), b.dim(-1)}}},
      [solver = std::move(solver)](const Matrices& in) { return Matrices{solver(in[0], in[1])}; })[0];
}

Value inverse_of(const Call& op, Value x) {
  return solution(op, x, identity_matrix(op.graph(), x.dtype(), x.dim(-1), x.dim(-1)));
}

// `y` holds vectors if it is one, or if it has the shape of `x` without the last axis.
Value solve(const Call& op) {
  const Value x = square_matrices(op, "x");
  const Value y = op.input("y");
  const Shape vectors(x.shape().begin(), x.shape().end() - 1);
  if (y.rank() != 1 && !may_equal(y.shape(), vectors)) return solution(op, x, y);
  if (y.rank() != 1 && !(is_known(y.shape()) && is_known(vectors))) throw NotYetKnown();
  return squeeze(solution(op, x, unsqueeze(y, -1)), -1);
}

Value substitute(const Call& op, Value a, Value b, bool transposes, bool unit_diagonal) {
  const bool upper = op.flag("upper") != transposes;
  return solution(op, transposes ? transposed(a) : a, b, [=](const linear::Matrix& left, const linear::Matrix& right) {
    return linear::solve_triangular(left, right, upper, unit_diagonal);
  });
}

Value triangular_solve(const Call& op) {
  return substitute(op, square_matrices(op, "x"), op.input("y"), op.flag("transpose"), op.flag("unitriangular"));
}

// Here `y` is the factor, and `x` the right-hand side.
Value cholesky_solve(const Call& op) {
  const Value factor = square_matrices(op, "y");
  const bool upper = op.flag("upper");
  return substitute(op, factor, substitute(op, factor, op.input("x"), upper, false), !upper, false);
}

Value matrix_power(const Call& op) {
  Value x = square_matrices(op, "x");
  const int64_t n = op.integer("n");
  if (n == 0) return broadcast(identity_matrix(op.graph(), x.dtype(), x.dim(-2), x.dim(-1)), x.shape());
  if (n < 0) x = inverse_of(op, x);
  Value power;
  for (int64_t rest = n; rest != 0; rest /= 2, x = matmul(x, x)) {
    if (rest % 2 != 0) power = power ? matmul(power, x) : x;
  }
  return power;
}

// As linear::determinant gives them.
Values determinants(const Call& op) {
  const Value x = square_matrices(op, "x");
  return for_each_matrix(op, {x}, std::vector<TensorType>(3, {x.dtype(), {}}),
                         [](const Matrices& in) { return linear::determinant(in[0]); });
}

Value slogdet(const Call& op) {
  const Values parts = determinants(op);
  return concat({unsqueeze(parts[1], 0), unsqueeze(parts[2], 0)}, 0);
}

Results slogdet_v2(const Call& op) {
  const Values parts = determinants(op);
  return {parts[1], parts[2]};
}

// With A = P L U, whose transpose has the same triangles the other way round.
Value lu_solve(const Call& op) {
  const std::string_view trans = op.text("trans");
  require(trans == "N" || trans == "T" || trans == "C", "'trans' must be N, T or C, not '{}'", trans);
  const bool transposes = trans != "N";
  const Value factors = square_matrices(op, "lu");
  const Value b = matrices(op, "b");
  const Value pivots = op.input("pivots");
  const Dim rows = factors.dim(-1);
  require(is_integer(pivots.dtype()) && pivots.rank() >= 1 && may_equal(pivots.dim(-1), rows),
          "{} cannot be the pivots of {}", pivots.type(), factors.shape());
  require(may_equal(b.dim(-2), rows), "cannot solve {} for {}", factors.type(), b.type());
  const Value p = for_each_matrix(op, {unsqueeze(pivots, -2)}, {{b.dtype(), {rows, rows}}}, [rows](const Matrices& in) {
    return Matrices{linear::permutation(in[0], rows.value())};
  })[0];
  const Solver both = [transposes](const linear::Matrix& a, const linear::Matrix& right) {
    return linear::solve_triangular(a, linear::solve_triangular(a, right, false, !transposes), true, transposes);
  };
  return transposes ? matmul(p, solution(op, transposed(factors), b, both))
                    : solution(op, factors, matmul(transposed(p), b), both);
}

constexpr Composite kOps[] = {
    {"solve", solve},
    {"triangular_solve", triangular_solve},
    {"cholesky_solve", cholesky_solve},
    {"inverse", [](const Call& op) { return inverse_of(op, square_matrices(op, "x")); }},
    {"matrix_power", matrix_power},
    {"det", [](const Call& op) { return determinants(op)[0]; }},
    {"slogdet", slogdet},
    {"slogdet_v2", slogdet_v2},
    {"lu_solve", lu_solve},
};

}  // namespace

Family solving_ops() { return kOps; }

}  // namespace pirogue::core
