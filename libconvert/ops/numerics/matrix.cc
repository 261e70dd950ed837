#include "libconvert/ops/numerics/matrix.h"

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>
#include <Eigen/QR>
#include <Eigen/SVD>

#include "libconvert/base/error.h"

namespace pirogue::linear {
namespace {

using Eigen::MatrixXd;
using RowMajor = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

MatrixXd load(const Matrix& a) { return Eigen::Map<const RowMajor>(a.entries.data(), a.rows, a.columns); }

Matrix store(const MatrixXd& a) {
  Matrix result{a.rows(), a.cols(), std::vector<double>(a.size())};
  Eigen::Map<RowMajor>(result.entries.data(), a.rows(), a.cols()) = a;
  return result;
}

Matrix number(double value) { return {1, 1, {value}}; }
Matrix identity(int64_t rows, int64_t columns) { return store(MatrixXd::Identity(rows, columns)); }

// The iterations would not converge on any other.
MatrixXd load_finite(const Matrix& a) {
  for (const double entry : a.entries) require(std::isfinite(entry), "cannot factorise a matrix that holds {}", entry);
  return load(a);
}

struct Elimination {
  MatrixXd factors;
  std::vector<int64_t> swaps;
  int64_t first_zero = 0;  // counted from 1
};

// Eigen's own takes only square matrices, and does not tell its swaps.
Elimination eliminate(const Matrix& given) {
  Elimination result{load(given), {}};
  MatrixXd& a = result.factors;
  for (int64_t k = 0; k < std::min(a.rows(), a.cols()); ++k) {
    int64_t pivot = k;
    for (int64_t row = k + 1; row < a.rows(); ++row) {
      if (std::abs(a(row, k)) > std::abs(a(pivot, k))) pivot = row;
    }
    result.swaps.push_back(pivot);
    a.row(k).swap(a.row(pivot));
    const int64_t below = a.rows() - k - 1;
    if (a(k, k) != 0) {
      a.col(k).tail(below) /= a(k, k);
    } else if (result.first_zero == 0) {
      result.first_zero = k + 1;
    }
    for (int64_t column = k + 1; column < a.cols(); ++column)
      a.col(column).tail(below) -= a.col(k).tail(below) * a(k, column);
  }
  return result;
}

MatrixXd substitute(MatrixXd a, MatrixXd b, bool upper, bool unit_diagonal) {
  if (b.size() == 0) return b;
  if (unit_diagonal) a.diagonal().setOnes();
  if (upper) {
    a.triangularView<Eigen::Upper>().solveInPlace(b);
  } else {
    a.triangularView<Eigen::Lower>().solveInPlace(b);
  }
  return b;
}

}  // namespace

Matrices lu(const Matrix& a) {
  const Elimination done = eliminate(a);
  Matrix swaps{1, std::ssize(done.swaps), {}};
  for (const int64_t row : done.swaps) swaps.entries.push_back(static_cast<double>(row + 1));
  return {store(done.factors), swaps, number(static_cast<double>(done.first_zero))};
}

Matrix permutation(const Matrix& swaps, int64_t size) {
  MatrixXd p = MatrixXd::Identity(size, size);
  for (int64_t k = 0; k < std::ssize(swaps.entries); ++k) {
    const double row = swaps.entries[k];
    require(row >= 1 && row <= static_cast<double>(size), "the pivot {} is not a row from 1 to {}", row, size);
    p.col(k).swap(p.col(static_cast<int64_t>(row) - 1));
  }
  return store(p);
}

Matrices determinant(const Matrix& a) {
  const Elimination done = eliminate(a);
  double product = 1;
  double sign = 1;
  double logarithm = 0;
  for (int64_t k = 0; k < a.rows; ++k) {
    const double pivot = done.factors(k, k) * (done.swaps[k] == k ? 1 : -1);
    product *= pivot;
    sign *= pivot > 0 ? 1 : pivot < 0 ? -1 : pivot;
    logarithm += std::log(std::abs(pivot));
  }
  return {number(product), number(sign), number(logarithm)};
}

Matrix solve(const Matrix& a, const Matrix& b) {
  const Elimination done = eliminate(a);
  require(done.first_zero == 0, "the matrix is singular: pivot {} of {} is zero", done.first_zero, a.rows);
  MatrixXd x = load(b);
  for (int64_t k = 0; k < a.rows; ++k) x.row(k).swap(x.row(done.swaps[k]));
  return store(substitute(done.factors, substitute(done.factors, x, false, true), true, false));
}

Matrix solve_triangular(const Matrix& a, const Matrix& b, bool upper, bool unit_diagonal) {
  return store(substitute(load(a), load(b), upper, unit_diagonal));
}

Matrix cholesky(const Matrix& a) {
  if (a.rows == 0) return a;
  const Eigen::LLT<MatrixXd> done(load(a));
  require(done.info() == Eigen::Success, "the matrix is not positive definite");
  return store(done.matrixL());
}

Matrices eigenpairs(const Matrix& a) {
  if (a.rows == 0) return {a, a};
  const Eigen::SelfAdjointEigenSolver<MatrixXd> done(load(a));
  require(done.info() == Eigen::Success, "the eigenvalues do not converge");
  return {store(done.eigenvalues()), store(done.eigenvectors())};
}

Matrices qr(const Matrix& a, bool full) {
  const int64_t inner = full ? a.rows : std::min(a.rows, a.columns);
  if (a.entries.empty()) return {identity(a.rows, inner), identity(inner, a.columns)};
  const Eigen::HouseholderQR<MatrixXd> done(load(a));
  MatrixXd q = MatrixXd::Identity(a.rows, inner);
  q.applyOnTheLeft(done.householderQ());
  return {store(q), store(done.matrixQR().topRows(inner).triangularView<Eigen::Upper>())};
}

Matrices svd(const Matrix& a, bool full) {
  if (a.entries.empty()) return {identity(a.rows, full ? a.rows : 0), {}, identity(full ? a.columns : 0, a.columns)};
  const Eigen::JacobiSVD<MatrixXd, Eigen::HouseholderQRPreconditioner> done(
      load_finite(a), full ? Eigen::ComputeFullU | Eigen::ComputeFullV : Eigen::ComputeThinU | Eigen::ComputeThinV);
  return {store(done.matrixU()), store(done.singularValues()), store(done.matrixV().transpose())};
}

}  // namespace pirogue::linear
