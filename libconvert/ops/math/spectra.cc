// Eigenvalues of matrices that need not be symmetric. Their order, and the sign of each vector, need not be LAPACK's.
#include <Eigen/Eigenvalues>

#include "libconvert/core/complex.h"
#include "libconvert/ops/math/matrix_batches.h"
#include "libconvert/ops/registry.h"

namespace pirogue::core {
namespace {

using linear::Matrices;
using linear::Matrix;

// Row by row, as real and imaginary parts.
Matrix pairs_of(const Eigen::MatrixXcd& a) {
  Matrix pairs{a.rows(), 2 * a.cols(), {}};
  for (int64_t row = 0; row < a.rows(); ++row) {
    for (int64_t column = 0; column < a.cols(); ++column)
      pairs.entries.insert(pairs.entries.end(), {a(row, column).real(), a(row, column).imag()});
  }
  return pairs;
}

Matrices spectrum_of(const Matrix& a, bool with_vectors) {
  for (const double entry : a.entries) require(std::isfinite(entry), "cannot factorise a matrix that holds {}", entry);
  const Eigen::MatrixXd loaded = Eigen::MatrixXd::Map(a.entries.data(), a.rows, a.rows).transpose();
  const Eigen::EigenSolver<Eigen::MatrixXd> done(loaded, with_vectors);
  require(done.info() == Eigen::Success, "the eigenvalues do not converge");
  if (!with_vectors) return {pairs_of(done.eigenvalues())};
  // As in LAPACK, each vector has a length of 1, and its largest entry is real.
  Eigen::MatrixXcd vectors = done.eigenvectors();
  for (int64_t column = 0; column < a.rows; ++column) {
    std::complex<double> largest;
    for (int64_t row = 0; row < a.rows; ++row) {
      if (std::abs(vectors(row, column)) > std::abs(largest)) largest = vectors(row, column);
    }
    if (largest.imag() != 0) vectors.col(column) *= std::conj(largest) / std::abs(largest);
  }
  return {pairs_of(done.eigenvalues()), pairs_of(vectors)};
}

template <bool kWithVectors>
Results spectrum(const Call& op) {
  const Value x = square_matrices(op, "x");
  require(size_of(x.dtype()) >= 4, "no complex dtype has parts of {}", x.dtype());
  std::vector<TensorType> types{{x.dtype(), {x.dim(-1), 2}}};
  if (kWithVectors) types.push_back({x.dtype(), {x.dim(-2), x.dim(-1), 2}});
  Results results;
  for (const Value pairs :
       for_each_matrix(op, {x}, types, [](const Matrices& in) { return spectrum_of(in[0], kWithVectors); }))
    results.emplace_back(from_pairs(pairs));
  return results;
}

constexpr Composite kOps[] = {
    {"eig", spectrum<true>},
    {"eigvals", spectrum<false>},
};

}  // namespace

Family spectrum_ops() { return kOps; }

}  // namespace pirogue::core
