#include <cfloat>

#include "libconvert/ops/math/matrix_batches.h"
#include "libconvert/ops/registry.h"

namespace pirogue::core {
namespace {

using linear::Matrices;

Results results_of(const Values& values) { return {values.begin(), values.end()}; }
Dim shorter_side(Value x) { return min(x.dim(-2), x.dim(-1)); }

Value cholesky(const Call& op) {
  const Value x = square_matrices(op, "x");
  const auto as_lower = [&](Value triangle) { return op.flag("upper") ? transposed(triangle) : triangle; };
  return as_lower(for_each_matrix(op, {as_lower(x)}, {{x.dtype(), {x.dim(-2), x.dim(-1)}}},
                                  [](const Matrices& in) { return Matrices{linear::cholesky(in[0])}; })[0]);
}

Results lu(const Call& op) {
  if (!op.flag("pivot")) throw Unsupported("factorising without pivots is not supported");
  const Value x = matrices(op, "x");
  return results_of(for_each_matrix(
      op, {x}, {{x.dtype(), {x.dim(-2), x.dim(-1)}}, {DType::kInt32, {shorter_side(x)}}, {DType::kInt32, {}}},
      [](const Matrices& in) { return linear::lu(in[0]); }));
}

// The flags only say which results will be read, but the pivots need not be valid unless they are unpacked.
Results lu_unpack(const Call& op) {
  const Value x = matrices(op, "x");
  const Dim rows = x.dim(-2);
  const Dim inner = shorter_side(x);
  const Value is_lower = less(iota(op.graph(), x.dim(-1)), unsqueeze(iota(op.graph(), rows), 1));
  const Value lower = where(is_lower, x, identity_matrix(op.graph(), x.dtype(), rows, x.dim(-1)));
  Results results{{}, slice(lower, -1, 0, inner), slice(where(is_lower, like(x, 0), x), -2, 0, inner)};
  if (!op.flag("unpack_pivots")) return results;
  const Value pivots = op.input("y");
  Shape expected(x.shape().begin(), x.shape().end() - 1);
  expected.back() = inner;
  require(is_integer(pivots.dtype()) && may_equal(pivots.shape(), expected), "{} cannot be the pivots of {}",
          pivots.type(), x.shape());
  results[0] = for_each_matrix(op, {unsqueeze(pivots, -2)}, {{x.dtype(), {rows, rows}}}, [rows](const Matrices& in) {
    return Matrices{linear::permutation(in[0], rows.value())};
  })[0];
  return results;
}

Results qr(const Call& op) {
  const Value x = matrices(op, "x");
  const std::string_view mode = op.text("mode");
  require(mode == "reduced" || mode == "complete" || mode == "r", "'{}' is not a mode", mode);
  const bool full = mode == "complete";
  const Dim inner = full ? x.dim(-2) : shorter_side(x);
  const Values factors = for_each_matrix(op, {x}, {{x.dtype(), {x.dim(-2), inner}}, {x.dtype(), {inner, x.dim(-1)}}},
                                         [full](const Matrices& in) { return linear::qr(in[0], full); });
  return {mode == "r" ? broadcast(scalar(op.graph(), x.dtype(), 0.0), {0}) : factors[0], factors[1]};
}

// The sign of each vector is arbitrary, here and in svd_of, and need not be the one that LAPACK picks.
Values eigenpairs(const Call& op, std::string_view triangle) {
  require(triangle == "L" || triangle == "U", "'{}' is not a triangle", triangle);
  const Value x = square_matrices(op, "x");
  return for_each_matrix(op, {triangle == "U" ? transposed(x) : x},
                         {{x.dtype(), {x.dim(-1)}}, {x.dtype(), {x.dim(-2), x.dim(-1)}}},
                         [](const Matrices& in) { return linear::eigenpairs(in[0]); });
}

Values svd_of(const Call& op, Value x, bool full) {
  const Dim inner = shorter_side(x);
  return for_each_matrix(op, {x},
                         {{x.dtype(), {x.dim(-2), full ? x.dim(-2) : inner}},
                          {x.dtype(), {inner}},
                          {x.dtype(), {full ? x.dim(-1) : inner, x.dim(-1)}}},
                         [full](const Matrices& in) { return linear::svd(in[0], full); });
}

double rounding_of(Value x) { return x.dtype() == DType::kFloat64 ? DBL_EPSILON : FLT_EPSILON; }
Value count_true(Value flags, DType dtype) { return squeeze(reduce(Reduction::kSum, cast(flags, dtype), {-1}), -1); }

// Counts the singular values above both tolerances, of which the second is relative to the largest value.
Value rank_above(const Call& op, Value absolute, Value relative) {
  const Value x = matrices(op, "x");
  const Value values = op.flag("hermitian") ? apply(Fn::kAbs, {eigenpairs(op, "L")[0]}) : svd_of(op, x, false)[1];
  const auto per_matrix = [&](Value tolerance) { return unsqueeze(cast(tolerance, x.dtype()), -1); };
  const Value least =
      apply(Fn::kMaximum, {per_matrix(absolute), per_matrix(relative) * reduce(Reduction::kMax, values, {-1})});
  // Paddle 3.0 counts in int32, and 3.3 in int64.
  return count_true(less(least, values), op.semantics() == ir::Semantics::kUpTo30 ? DType::kInt32 : DType::kInt64);
}

Value number(const Call& op, double value) { return scalar(op.graph(), DType::kFloat64, value); }

Value default_relative_tolerance(const Call& op) {
  const Value x = matrices(op, "x");
  return number(op, rounding_of(x) * static_cast<double>(max(x.dim(-2), x.dim(-1)).value_or(1)));
}

Value rank_with_tolerance(const Call& op, Value absolute) {
  return rank_above(op, absolute, op.flag("use_default_tol") ? default_relative_tolerance(op) : number(op, 0));
}

Value matrix_rank(const Call& op) {
  return rank_with_tolerance(op, number(op, op.flag("use_default_tol") ? 0 : op.real("tol")));
}

Value matrix_rank_atol_rtol(const Call& op) {
  const Value absolute = cast(op.input("atol"), DType::kFloat64);
  if (const Value relative = op.optional_input("rtol")) return rank_above(op, absolute, relative);
  return rank_above(op, absolute, where(less(number(op, 0), absolute), number(op, 0), default_relative_tolerance(op)));
}

// There are residuals only with more equations than unknowns, and in the newer releases only at full rank.
bool has_residuals(const Call& op, Value x, Value ranks) {
  if (!may_reach(x.dim(-2), x.dim(-1) + 1)) return false;
  if (op.semantics() == ir::Semantics::kUpTo30 || op.text("driver") == "gels") return true;
  if (op.text("driver") == "gelsy") return false;
  const Value least = reduce(Reduction::kMin, reshape(ranks, {ranks.count()}), {0});
  return may_reach(op.sizes_in(least)[0], x.dim(-1));
}

// Every driver goes by way of the singular values. "gels" assumes full rank, so it drops none but zeros.
Results lstsq(const Call& op) {
  const std::string_view driver = op.text("driver");
  require(driver == "gels" || driver == "gelsy" || driver == "gelsd" || driver == "gelss", "'{}' is not a driver",
          driver);
  const Value x = matrices(op, "x");
  const Value a = cast(x, DType::kFloat64);
  const Value b = cast(matrices(op, "y"), DType::kFloat64);
  require(may_equal(a.dim(-2), b.dim(-2)), "cannot solve {} for {}", a.shape(), b.shape());
  const Values factors = svd_of(op, a, false);
  const Value values = factors[1];
  const Value rcond = driver == "gels" ? number(op, 0) : op.scalar("rcond", DType::kFloat64);
  const Value cutoff = where(less(rcond, like(rcond, 0)), like(rcond, rounding_of(x)), rcond);
  const Value counts = less(reduce(Reduction::kMax, values, {-1}) * cutoff, values);
  const Value inverses = unsqueeze(where(counts, 1 / values, like(values, 0)), -1);
  const Value solution = matmul(transposed(factors[2]), matmul(transposed(factors[0]), b) * inverses);
  const Value ranks = count_true(counts, DType::kInt32);
  const Value errors = matmul(a, solution) - b;
  const Value residuals = has_residuals(op, x, ranks) ? squeeze(reduce(Reduction::kSum, errors * errors, {-2}), -2)
                                                      : broadcast(number(op, 0), {0});
  return {cast(solution, x.dtype()), cast(residuals, x.dtype()), ranks, cast(values, x.dtype())};
}

constexpr Composite kOps[] = {
    {"cholesky", cholesky},
    {"lu", lu},
    {"lu_unpack", lu_unpack},
    {"qr", qr},
    {"eigh", [](const Call& op) { return results_of(eigenpairs(op, op.text("UPLO"))); }},
    {"eigvalsh", [](const Call& op) { return results_of(eigenpairs(op, op.text("uplo"))); }},
    {"svd", [](const Call& op) { return results_of(svd_of(op, matrices(op, "x"), op.flag("full_matrices"))); }},
    {"matrix_rank", matrix_rank},
    {"matrix_rank_tol", [](const Call& op) { return rank_with_tolerance(op, op.input("atol_tensor")); }},
    {"matrix_rank_atol_rtol", matrix_rank_atol_rtol},
    {"lstsq", lstsq},
    {"svdvals", [](const Call& op) { return svd_of(op, matrices(op, "x"), false)[1]; }},
};

}  // namespace

Family factorization_ops() { return kOps; }

}  // namespace pirogue::core
