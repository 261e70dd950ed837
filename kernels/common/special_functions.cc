#include <unsupported/Eigen/SpecialFunctions>

#include "kernels/common/elementwise.h"

namespace pirogue::scalar {

// Near 0 the way through the normal quantile loses digits, which a step of Newton's method wins back.
double erfinv(double a) {
  if (!(std::abs(a) <= 1)) return NAN;
  const double guess = std::copysign(Eigen::numext::ndtri((1 - std::abs(a)) / 2) / std::numbers::sqrt2, a);
  if (std::abs(a) > 0.5) return guess;
  return guess - (std::erf(guess) - a) * std::exp(guess * guess) / (2 * std::numbers::inv_sqrtpi);
}

// std::lgamma writes to a global.
double lgamma(double a) { return Eigen::numext::lgamma(a); }

// Eigen gives NaN at the poles of even orders, where Paddle gives the limit from above.
double polygamma(double a, double order) {
  if (order > 0 && a <= 0 && a == std::floor(a)) return std::fmod(order, 2) == 0 ? -INFINITY : INFINITY;
  return Eigen::numext::polygamma(order, a);
}

double gamma_upper(double a, double x) { return Eigen::numext::igammac(a, x); }
double bessel_i0e(double a) { return Eigen::numext::bessel_i0e(a); }
double bessel_i1e(double a) { return Eigen::numext::bessel_i1e(a); }

}  // namespace pirogue::scalar
