// Kernels that read like their definitions, over dense tensors of a wide type. They serve the dtypes and ops that have
// no tuned kernel, and are the twins that the tuned ones are tested against.
#pragma once

#include <cstdint>

#include "kernels/common/elementwise.h"
#include "kernels/common/image.h"
#include "kernels/common/ints.h"

namespace pirogue::cpu::plain {

// [rows, depth] times [depth, columns].
template <typename Wide>
void matmul(int64_t rows, int64_t depth, int64_t columns, const Wide* left, const Wide* right, Wide* output);

// An empty axis gives `initial`.
template <typename Wide>
void reduce(Reduction reduction, AroundAxis sizes, Wide initial, const Wide* input, Wide* output);

// The first place of the largest or smallest entry.
template <typename Wide>
void arg_reduce(Reduction reduction, AroundAxis sizes, const Wide* input, int64_t* output);

template <typename Wide>
void arg_sort(bool descending, AroundAxis sizes, const Wide* input, int64_t* output);

// Running results, each including its own element.
template <typename Wide>
void scan(Reduction reduction, AroundAxis sizes, const Wide* input, Wide* output);

void softmax(AroundAxis sizes, const double* input, double* output);
void normalize(int64_t rows, int64_t length, double epsilon, const double* input, const double* scale,
               const double* shift, double* output);
void conv(const ConvShape& shape, const double* input, const double* weights, double* output);
void pool(const PoolShape& shape, const double* input, double* output);
void resize(const ResizeShape& shape, const double* input, double* output);

}  // namespace pirogue::cpu::plain
