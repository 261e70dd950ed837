#pragma once

#include <limits>
#include <span>
#include <string>

#include "kernels/common/dtype.h"
#include "kernels/common/ints.h"
#include "libconvert/base/error.h"

namespace pirogue {

// An integer that may be unknown, as sizes are before there is a feed. Arithmetic on an unknown gives an unknown.
class Dim {
 public:
  constexpr Dim() = default;
  constexpr Dim(int64_t value) : value_(value) {}  // NOLINT(google-explicit-constructor)

  // Files write an unknown size as -1.
  static Dim from_file(int64_t size) { return size < 0 ? Dim() : Dim(size); }

  bool known() const { return value_ != kUnknown; }
  int64_t value_or(int64_t fallback) const { return known() ? value_ : fallback; }
  // Throws NotYetKnown for an unknown.
  int64_t value() const;

  // Unknown equals unknown here; see may_equal.
  bool operator==(const Dim&) const = default;

 private:
  static constexpr int64_t kUnknown = std::numeric_limits<int64_t>::min();
  int64_t value_ = kUnknown;
};

// Something depends on a size or value that only a feed will give.
class NotYetKnown : public Error {
 public:
  NotYetKnown() : Error("this depends on a size or value that is only known with a feed") {}
};

inline int64_t Dim::value() const {
  if (!known()) throw NotYetKnown();
  return value_;
}

Dim operator+(Dim a, Dim b);
Dim operator-(Dim a, Dim b);
Dim operator*(Dim a, Dim b);
Dim operator/(Dim a, Dim b);  // towards zero
Dim ceil_div(Dim a, Dim b);
Dim min(Dim a, Dim b);
Dim max(Dim a, Dim b);
inline bool may_equal(Dim a, Dim b) { return a == b || !a.known() || !b.known(); }
inline bool may_reach(Dim a, Dim least) { return !a.known() || !least.known() || a.value() >= least.value(); }
std::string name_of(Dim dim);

using Shape = absl::InlinedVector<Dim, 6>;

Dim element_count(std::span<const Dim> shape);
bool is_known(const Shape& shape);
bool may_equal(const Shape& a, const Shape& b);
Ints known_sizes(const Shape& shape);
inline Shape shape_of(const Ints& sizes) { return {sizes.begin(), sizes.end()}; }

inline void require_real(DType dtype) {
  if (is_complex(dtype)) throw Unsupported("arithmetic on {} is not supported", dtype);
}

// Counts a negative axis from the end.
int64_t checked_axis(int64_t axis, int64_t rank);

struct TensorType {
  DType dtype = DType::kFloat32;
  Shape shape;

  int64_t rank() const { return std::ssize(shape); }
  int64_t bytes() const { return (element_count(shape) * size_of(dtype)).value(); }
  bool operator==(const TensorType&) const = default;
};

std::string name_of(const TensorType& type);

}  // namespace pirogue
