// The geometry of convolution, pooling and resizing, one spatial axis at a time. Images are channels-last.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>
#include <tuple>

#include "kernels/common/ints.h"

namespace pirogue {

struct Window {
  int64_t kernel = 1;
  int64_t stride = 1;
  int64_t dilation = 1;
  int64_t pad = 0;  // before the first element; the output's size implies the padding after the last

  int64_t extent() const { return (kernel - 1) * dilation + 1; }
  int64_t source(int64_t output, int64_t tap) const { return output * stride + tap * dilation - pad; }
  bool operator==(const Window&) const = default;
  auto fields() const { return std::tie(kernel, stride, dilation, pad); }
};

struct ImageSizes {
  int64_t batch = 0;
  int64_t height = 0;
  int64_t width = 0;
  int64_t channels = 0;

  int64_t pixels() const { return batch * height * width; }
  int64_t elements() const { return pixels() * channels; }
};

// Weights are [out.channels, in.channels / groups, y.kernel, x.kernel], as in Paddle.
struct ConvShape {
  ImageSizes in;
  ImageSizes out;
  Window y;
  Window x;
  int64_t groups = 1;

  int64_t group_channels() const { return in.channels / groups; }
  int64_t group_filters() const { return out.channels / groups; }
  int64_t taps() const { return y.kernel * x.kernel; }
};

enum class Pooling : uint8_t {
  kMax,
  kAverage,
  kAverageWithPadding,  // padding counts towards the divisor
};

constexpr std::string_view name_of(Pooling pooling) {
  return std::array{"max", "average", "average_with_padding"}[static_cast<size_t>(pooling)];
}

// The part of an axis that one output pools, and what an average divides by.
struct PoolSpan {
  int64_t begin;
  int64_t end;
  int64_t divisor;
};

struct PoolShape {
  ImageSizes in;
  ImageSizes out;
  Window y;
  Window x;
  Pooling pooling = Pooling::kMax;
  bool adaptive = false;  // the windows are ignored, and the outputs share the input out evenly

  PoolSpan rows(int64_t output) const { return span(y, in.height, out.height, output); }
  PoolSpan columns(int64_t output) const { return span(x, in.width, out.width, output); }

 private:
  PoolSpan span(const Window& window, int64_t size, int64_t outputs, int64_t output) const {
    const int64_t first = adaptive ? output * size / outputs : window.source(output, 0);
    const int64_t last =
        adaptive ? ceil_div((output + 1) * size, outputs) : std::min(first + window.kernel, size + window.pad);
    const int64_t begin = std::clamp<int64_t>(first, 0, size);
    const int64_t end = std::clamp(last, begin, size);
    return {begin, end, pooling == Pooling::kAverageWithPadding ? last - first : end - begin};
  }
};

enum class Sampling : uint8_t { kNearestBelow, kNearestRounded, kLinear, kLinearCentred };

constexpr std::string_view name_of(Sampling sampling) {
  return std::array{"nearest_below", "nearest_rounded", "linear", "linear_centred"}[static_cast<size_t>(sampling)];
}

// An output is input[low] * (1 - weight) + input[high] * weight.
struct ResizeTap {
  int64_t low;
  int64_t high;
  float weight;
};

struct ResizeShape {
  ImageSizes in;
  ImageSizes out;
  Sampling sampling = Sampling::kNearestBelow;
  float y_step = 1;  // input pixels per output pixel
  float x_step = 1;

  bool interpolates() const { return sampling >= Sampling::kLinear; }
  ResizeTap row(int64_t output) const { return tap(y_step, in.height, output); }
  ResizeTap column(int64_t output) const { return tap(x_step, in.width, output); }

 private:
  // The mix of float and double is Paddle's; it decides which pixel is nearest.
  ResizeTap tap(float step, int64_t size, int64_t output) const {
    double position = step * static_cast<float>(output);
    if (sampling == Sampling::kNearestRounded) position += 0.5;
    if (sampling == Sampling::kLinearCentred) position = step * (static_cast<double>(output) + 0.5) - 0.5;
    position = std::clamp(position, 0.0, static_cast<double>(size - 1));
    const auto low = static_cast<int64_t>(position);
    if (!interpolates()) return {low, low, 0};
    return {low, std::min(low + 1, size - 1), static_cast<float>(position) - static_cast<float>(low)};
  }
};

}  // namespace pirogue
