#include "libexec/optimize/access.h"

namespace pirogue {
namespace {

Ints without_unit_strides(Ints strides, const Shape& shape) {
  for (size_t axis = 0; axis < strides.size(); ++axis) {
    if (shape[axis] == 1) strides[axis] = 0;
  }
  return strides;
}

// Walks both shapes from the back. A new axis can only be cut from a stretch of old ones that is evenly spaced.
std::optional<Ints> reshaped_strides(const Ints& from, const Ints& strides, const Ints& to) {
  Ints result(to.size());
  size_t unread = from.size();
  int64_t left = 1;  // elements of the current stretch that no new axis covers yet
  int64_t stride = 0;
  for (size_t axis = to.size(); axis-- > 0;) {
    while (left % to[axis] != 0) {
      --unread;
      if (from[unread] == 1) continue;
      if (left == 1) stride = strides[unread];
      if (strides[unread] != stride * left) return std::nullopt;
      left *= from[unread];
    }
    result[axis] = stride;
    stride *= to[axis];
    left /= to[axis];
  }
  return result;
}

}  // namespace

Access Access::dense(core::Value value) {
  return {value, value, 0, without_unit_strides(dense_strides(value.sizes()), value.shape())};
}

bool Access::is_dense() const { return value.count() == 0 || strides == dense(value).strides; }

bool is_view(core::Value value) {
  return value.as<core::Reshape>() != nullptr || value.as<core::Transpose>() != nullptr ||
         value.as<core::Slice>() != nullptr || value.as<core::Broadcast>() != nullptr;
}

std::optional<Access> view_of(core::Value view, const Access& operand) {
  Access result{view, operand.base, operand.offset, operand.strides};
  if (view.count() == 0) {
    result.strides = Access::dense(view).strides;
  } else if (const auto* transpose = view.as<core::Transpose>()) {
    for (size_t axis = 0; axis < result.strides.size(); ++axis)
      result.strides[axis] = operand.strides[transpose->order[axis]];
  } else if (const auto* slice = view.as<core::Slice>()) {
    for (size_t axis = 0; axis < result.strides.size(); ++axis) {
      result.offset += slice->starts[axis] * operand.strides[axis];
      result.strides[axis] *= slice->steps[axis];
    }
  } else if (view.as<core::Reshape>() != nullptr) {
    std::optional<Ints> strides = reshaped_strides(operand.value.sizes(), operand.strides, view.sizes());
    if (!strides) return std::nullopt;
    result.strides = std::move(*strides);
  }
  result.strides = without_unit_strides(std::move(result.strides), view.shape());
  return result;
}

}  // namespace pirogue
