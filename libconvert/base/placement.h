#pragma once

#include <string>
#include <string_view>

#include "libconvert/base/shape.h"

namespace pirogue {

// How a tensor lies on the ranks of a mesh with one axis.
struct Placement {
  static constexpr int64_t kReplicated = -1;  // every rank has all of it
  static constexpr int64_t kPartial = -2;     // every rank has a term of it

  int64_t dim = kReplicated;  // or the dimension that is shared out

  bool is_sharded() const { return dim >= 0; }
  bool is_partial() const { return dim == kPartial; }
  bool operator==(const Placement&) const = default;
};

inline std::string name_of(Placement placement) {
  return placement.is_sharded() ? fmt::format("S{}", placement.dim) : placement.is_partial() ? "P" : "R";
}

// One rank's part of a dimension. Shards are ceil(size / ranks) long until the tensor runs out, so some may be empty.
struct Shard {
  int64_t begin;
  int64_t size;

  static Shard of(int64_t whole, int64_t ranks, int64_t rank) {
    const int64_t length = ceil_div(whole, ranks);
    const int64_t begin = std::min(whole, rank * length);
    return {begin, std::min(length, whole - begin)};
  }
};

}  // namespace pirogue
