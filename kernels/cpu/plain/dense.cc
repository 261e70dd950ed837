#include "kernels/cpu/plain/dense.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <vector>

namespace pirogue::cpu::plain {
namespace {

// Calls line(start, index) for each line along the middle axis; its elements are sizes.inner apart.
template <typename Line>
void for_lines(AroundAxis sizes, Line line) {
  for (int64_t index = 0; index < sizes.outer * sizes.inner; ++index) {
    line(index / sizes.inner * sizes.length * sizes.inner + index % sizes.inner, index);
  }
}

// Sets each element of an image to value(image, y, x, channel).
template <typename Formula>
void fill_image(const ImageSizes& sizes, double* output, Formula value) {
  for (int64_t line = 0; line < sizes.batch * sizes.height; ++line) {
    for (int64_t x = 0; x < sizes.width; ++x) {
      for (int64_t c = 0; c < sizes.channels; ++c) *output++ = value(line / sizes.height, line % sizes.height, x, c);
    }
  }
}

const double* pixel(const ImageSizes& sizes, const double* data, int64_t image, int64_t y, int64_t x) {
  return data + ((image * sizes.height + y) * sizes.width + x) * sizes.channels;
}

}  // namespace

template <typename Wide>
void matmul(int64_t rows, int64_t depth, int64_t columns, const Wide* left, const Wide* right, Wide* output) {
  std::fill_n(output, rows * columns, Wide{});
  for (int64_t i = 0; i < rows; ++i) {
    for (int64_t k = 0; k < depth; ++k) {
      for (int64_t j = 0; j < columns; ++j) output[i * columns + j] += left[i * depth + k] * right[k * columns + j];
    }
  }
}

template <typename Wide>
void reduce(Reduction reduction, AroundAxis sizes, Wide initial, const Wide* input, Wide* output) {
  std::fill_n(output, sizes.outer * sizes.inner, initial);
  // A single column would cost a call for each element, so it is folded in halves.
  for (int64_t row = 0; sizes.inner == 1 && row < sizes.outer && sizes.length > 0; ++row) {
    thread_local std::vector<Wide> line;
    line.assign(input + row * sizes.length, input + (row + 1) * sizes.length);
    for (int64_t left = sizes.length; left > 1; left -= left / 2)
      apply_formula<Wide>(combiner(reduction), {line.data(), &line[left - left / 2], line.data()}, line.data(),
                          left / 2);
    output[row] = line[0];
  }
  for (int64_t row = 0; sizes.inner > 1 && row < sizes.outer * sizes.length; ++row, input += sizes.inner) {
    Wide* const result = output + row / sizes.length * sizes.inner;
    apply_formula<Wide>(combiner(reduction), {result, input, input}, result, sizes.inner);
  }
}

template <typename Wide>
void arg_reduce(Reduction reduction, AroundAxis sizes, const Wide* input, int64_t* output) {
  for_lines(sizes, [&](int64_t start, int64_t index) {
    int64_t best = 0;
    for (int64_t i = 1; i < sizes.length; ++i) {
      const Wide candidate = input[start + i * sizes.inner];
      const Wide holder = input[start + best * sizes.inner];
      if (reduction == Reduction::kMax ? candidate > holder : candidate < holder) best = i;
    }
    output[index] = best;
  });
}

template <typename Wide>
void arg_sort(bool descending, AroundAxis sizes, const Wide* input, int64_t* output) {
  std::vector<int64_t> order(sizes.length);
  for_lines(sizes, [&](int64_t start, int64_t /*index*/) {
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, [&](int64_t i, int64_t j) {
      const Wide low = input[start + (descending ? j : i) * sizes.inner];
      const Wide high = input[start + (descending ? i : j) * sizes.inner];
      return low < high || (std::isnan(high) && !std::isnan(low));
    });
    for (int64_t i = 0; i < sizes.length; ++i) output[start + i * sizes.inner] = order[i];
  });
}

template <typename Wide>
void scan(Reduction reduction, AroundAxis sizes, const Wide* input, Wide* output) {
  for (int64_t row = 0; row < sizes.outer * sizes.length; ++row, input += sizes.inner, output += sizes.inner) {
    if (row % sizes.length == 0) {
      std::copy_n(input, sizes.inner, output);
    } else {
      apply_formula<Wide>(combiner(reduction), {output - sizes.inner, input, input}, output, sizes.inner);
    }
  }
}

void softmax(AroundAxis sizes, const double* input, double* output) {
  for_lines(sizes, [&](int64_t start, int64_t /*index*/) {
    const int64_t end = start + sizes.length * sizes.inner;
    double largest = -std::numeric_limits<double>::infinity();
    for (int64_t at = start; at < end; at += sizes.inner) largest = std::max(largest, input[at]);
    double sum = 0;
    for (int64_t at = start; at < end; at += sizes.inner) {
      output[at] = std::exp(std::max<double>(input[at] - largest, kSoftmaxFloor));
      sum += output[at];
    }
    for (int64_t at = start; at < end; at += sizes.inner) output[at] /= sum;
  });
}

void normalize(int64_t rows, int64_t length, double epsilon, const double* input, const double* scale,
               const double* shift, double* output) {
  for (int64_t row = 0; row < rows; ++row, input += length, output += length) {
    double mean = 0;
    for (int64_t i = 0; i < length; ++i) mean += input[i];
    mean /= static_cast<double>(length);
    double variance = 0;
    for (int64_t i = 0; i < length; ++i) variance += (input[i] - mean) * (input[i] - mean);
    variance /= static_cast<double>(length);
    for (int64_t i = 0; i < length; ++i)
      output[i] = (input[i] - mean) / std::sqrt(variance + epsilon) * scale[i] + shift[i];
  }
}

void conv(const ConvShape& shape, const double* input, const double* weights, double* output) {
  const int64_t channels = shape.group_channels();
  fill_image(shape.out, output, [&](int64_t image, int64_t y, int64_t x, int64_t filter) {
    double sum = 0;
    for (int64_t tap = 0; tap < shape.taps(); ++tap) {
      const int64_t row = shape.y.source(y, tap / shape.x.kernel);
      const int64_t column = shape.x.source(x, tap % shape.x.kernel);
      if (row < 0 || row >= shape.in.height || column < 0 || column >= shape.in.width) continue;
      const double* source = pixel(shape.in, input, image, row, column) + filter / shape.group_filters() * channels;
      for (int64_t c = 0; c < channels; ++c) sum += source[c] * weights[(filter * channels + c) * shape.taps() + tap];
    }
    return sum;
  });
}

void pool(const PoolShape& shape, const double* input, double* output) {
  const bool is_max = shape.pooling == Pooling::kMax;
  fill_image(shape.out, output, [&](int64_t image, int64_t y, int64_t x, int64_t c) {
    const PoolSpan rows = shape.rows(y);
    const PoolSpan columns = shape.columns(x);
    double result = is_max ? std::numeric_limits<float>::lowest() : 0;
    for (int64_t row = rows.begin; row < rows.end; ++row) {
      for (int64_t column = columns.begin; column < columns.end; ++column) {
        const double element = pixel(shape.in, input, image, row, column)[c];
        result = is_max ? (result > element ? result : element) : result + element;
      }
    }
    return is_max ? result : result / static_cast<double>(rows.divisor * columns.divisor);
  });
}

void resize(const ResizeShape& shape, const double* input, double* output) {
  fill_image(shape.out, output, [&](int64_t image, int64_t y, int64_t x, int64_t c) {
    const ResizeTap row = shape.row(y);
    const ResizeTap column = shape.column(x);
    const auto at = [&](int64_t i, int64_t j) { return pixel(shape.in, input, image, i, j)[c]; };
    if (!shape.interpolates()) return at(row.low, column.low);
    const auto across = [&](int64_t i) {
      return at(i, column.low) * (1.0 - column.weight) + at(i, column.high) * column.weight;
    };
    return across(row.low) * (1.0 - row.weight) + across(row.high) * row.weight;
  });
}

template void matmul(int64_t, int64_t, int64_t, const double*, const double*, double*);
template void matmul(int64_t, int64_t, int64_t, const int64_t*, const int64_t*, int64_t*);
template void reduce(Reduction, AroundAxis, double, const double*, double*);
template void reduce(Reduction, AroundAxis, int64_t, const int64_t*, int64_t*);
template void arg_reduce(Reduction, AroundAxis, const double*, int64_t*);
template void arg_reduce(Reduction, AroundAxis, const int64_t*, int64_t*);
template void arg_sort(bool, AroundAxis, const double*, int64_t*);
template void arg_sort(bool, AroundAxis, const int64_t*, int64_t*);
template void scan(Reduction, AroundAxis, const double*, double*);
template void scan(Reduction, AroundAxis, const int64_t*, int64_t*);

}  // namespace pirogue::cpu::plain
