// Factorisations of one matrix in double precision. Eigen compiles slowly, so it stays behind this header.
#pragma once

#include <cstdint>
#include <vector>

namespace pirogue::linear {

struct Matrix {
  int64_t rows = 0;
  int64_t columns = 0;
  std::vector<double> entries;  // row by row
};

// A vector or a number among the results is a matrix too.
using Matrices = std::vector<Matrix>;

// As LAPACK's getrf: L and U in one matrix; the row, counted from 1, that each row was swapped with; and the first
// pivot that is zero, or 0 for none.
Matrices lu(const Matrix& a);
// The P of A = P L U, from those swaps.
Matrix permutation(const Matrix& swaps, int64_t size);
// The determinant, its sign and the logarithm of its magnitude.
Matrices determinant(const Matrix& a);
// The X of A X = B.
Matrix solve(const Matrix& a, const Matrix& b);
// The same for one triangle of `a`, whose diagonal may be taken as ones.
Matrix solve_triangular(const Matrix& a, const Matrix& b, bool upper, bool unit_diagonal);

// These two read the lower triangle of a symmetric matrix.
Matrix cholesky(const Matrix& a);
// The eigenvalues in ascending order, and a column for each.
Matrices eigenpairs(const Matrix& a);

// Q and R. Unless `full`, Q has no more columns than `a`.
Matrices qr(const Matrix& a, bool full);
// U, the singular values in descending order, and the transpose of V. Unless `full`, each value has one pair of vectors
// and there are no others.
Matrices svd(const Matrix& a, bool full);

}  // namespace pirogue::linear
