#include "libconvert/ops/numerics/fft.h"

#include <bit>
#include <numbers>
#include <unsupported/Eigen/FFT>

#include "libconvert/base/pairs.h"

namespace pirogue {
namespace {

using Number = std::complex<double>;
using Line = std::vector<Number>;

// Eigen's time grows with the length times its largest prime factor.
bool has_large_factor(int64_t length) {
  constexpr int64_t kLargestQuickFactor = 50;
  for (int64_t factor = 2; factor <= kLargestQuickFactor; ++factor) {
    while (length % factor == 0) length /= factor;
  }
  return length > 1;
}

// The forward transform of lines of one length, which is at least 2. An awkward length goes by Bluestein's method, as a
// convolution with a chirp whose length is a power of two.
class LineTransform {
 public:
  explicit LineTransform(int64_t length) {
    if (!has_large_factor(length)) return;
    Line filter(std::bit_ceil<uint64_t>(2 * length - 1));
    for (int64_t k = 0; k < length; ++k) {
      const auto half_turns = static_cast<double>(k * k % (2 * length)) / static_cast<double>(length);
      chirp_.push_back(std::polar(1.0, -std::numbers::pi * half_turns));
      filter[k] = filter[(filter.size() - k) % filter.size()] = std::conj(chirp_[k]);
    }
    engine_.fwd(filter_spectrum_, filter);
  }

  void run(Line& line) {
    if (chirp_.empty()) {
      engine_.fwd(spectrum_, line);
      return line.swap(spectrum_);
    }
    for (size_t k = 0; k < chirp_.size(); ++k) line[k] *= chirp_[k];
    line.resize(filter_spectrum_.size());
    engine_.fwd(spectrum_, line);
    for (size_t k = 0; k < spectrum_.size(); ++k) spectrum_[k] *= filter_spectrum_[k];
    engine_.inv(line, spectrum_);
    line.resize(chirp_.size());
    for (size_t k = 0; k < chirp_.size(); ++k) line[k] *= chirp_[k];
  }

 private:
  Eigen::FFT<double> engine_;
  Line chirp_;
  Line filter_spectrum_;
  Line spectrum_;
};

void transform_axis(Number* numbers, AroundAxis sizes, bool forward) {
  LineTransform transform(sizes.length);
  Line line(sizes.length);
  for (int64_t index = 0; index < sizes.outer * sizes.inner; ++index) {
    Number* first = numbers + index / sizes.inner * sizes.length * sizes.inner + index % sizes.inner;
    for (int64_t k = 0; k < sizes.length; ++k) line[k] = first[k * sizes.inner];
    transform.run(line);
    // The other direction gives the same numbers at the negated frequencies.
    if (!forward) std::reverse(line.begin() + 1, line.end());
    for (int64_t k = 0; k < sizes.length; ++k) first[k * sizes.inner] = line[k];
  }
}

}  // namespace

Tensor fft(const Tensor& x, const Ints& axes, bool forward, double scale) {
  if (x.count() == 0) return x;
  const Tensor pairs = as_real(x);
  std::vector<double> parts = pairs.elements<double>();
  for (const int64_t axis : axes) {
    const AroundAxis sizes = AroundAxis::of(known_sizes(x.shape()), axis);
    if (sizes.length > 1) transform_axis(reinterpret_cast<Number*>(parts.data()), sizes, forward);
  }
  for (double& part : parts) part *= scale;
  return {x.type(), Tensor::of<double>(pairs.type(), parts).storage()};
}

}  // namespace pirogue
