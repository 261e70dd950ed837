#include "libconvert/legacy/irregular/registry.h"

namespace pirogue::legacy {
namespace {

// Paddle's oneDNN passes save convolutions with more folded in.
void conv(OpTranslation& op) {
  op.expect("fuse_activation", "");
  for (const char* name : {"fuse_relu", "fuse_relu_before_depthwise_conv"}) op.expect(name, false);
  op.by_table();
}

constexpr Irregular kOps[] = {
    {"conv2d", conv},
    {"conv2d_transpose", conv},
    {"depthwise_conv2d", conv},
};

}  // namespace

std::span<const Irregular> irregular_images() { return kOps; }

}  // namespace pirogue::legacy
