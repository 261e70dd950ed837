#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "kernels/common/elements.h"
#include "kernels/common/memory.h"
#include "libconvert/base/shape.h"

namespace pirogue {

// Row-major elements. Copies share them.
class Tensor {
 public:
  Tensor() = default;
  // Uninitialised.
  explicit Tensor(TensorType type) : type_(std::move(type)), storage_(allocate(type_.bytes())) {}
  // Over memory that exists already, such as a mapped file; it need not be aligned.
  Tensor(TensorType type, Storage storage) : type_(std::move(type)), storage_(std::move(storage)) {}

  // From double or int64_t.
  template <typename Wide>
  static Tensor of(TensorType type, std::span<const Wide> elements) {
    require_real(type.dtype);
    Tensor tensor(std::move(type));
    require(std::ssize(elements) == tensor.count(), "{} values do not fill {}", elements.size(), tensor.type());
    narrow(elements, tensor.dtype(), tensor.data());
    return tensor;
  }

  template <typename Wide>
  std::vector<Wide> elements() const {
    require_real(dtype());
    std::vector<Wide> wide(count());
    widen<Wide>(dtype(), data(), 1, wide);
    return wide;
  }

  const TensorType& type() const { return type_; }
  DType dtype() const { return type_.dtype; }
  const Shape& shape() const { return type_.shape; }
  int64_t count() const { return element_count(shape()).value(); }
  std::byte* data() const { return storage_.get(); }
  std::string_view bytes() const { return {reinterpret_cast<const char*>(data()), static_cast<size_t>(type_.bytes())}; }
  const Storage& storage() const { return storage_; }

  Tensor clone() const;
  Tensor converted(DType dtype) const;
  // This tensor if its elements lie at multiples of their size, else a clone.
  Tensor aligned() const;

 private:
  TensorType type_;
  Storage storage_;
};

using NamedTensors = std::vector<std::pair<std::string, Tensor>>;

// The entry of a list of (name, value) pairs, or null.
template <typename Pairs>
auto* find_named(Pairs& pairs, std::string_view name) {
  const auto found = std::ranges::find_if(pairs, [&](const auto& pair) { return pair.first == name; });
  return found == pairs.end() ? nullptr : &found->second;
}

}  // namespace pirogue
