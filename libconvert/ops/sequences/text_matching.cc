// Ops on pairs of sequences. Each pair has an image, with a row for each word of one and a column for each word of the
// other. The images lie one after another in a single column, each as [channels, height, width].
#include "libconvert/ops/layers/image.h"
#include "libconvert/ops/registry.h"
#include "libconvert/ops/sequences/sequence_offsets.h"

namespace pirogue::core {
namespace {

Value remainder(Value a, Value b) { return apply(Fn::kRemainder, {a, b}); }

// The pixels of one channel of each image.
Sequences areas_of(const Call& op, Value heights, Value widths) {
  const Value offsets = make(Scan{Reduction::kSum, 0}, {pad(heights * widths, 0, 1, 0, like(widths, 0))});
  return {offsets, op.sizes_in(slice(offsets, 0, widths.dim(0), 1))[0]};
}

// Where each entry of the column is in its image.
struct Entries {
  Sequences images;
  Value channel;
  Value pixel;

  Entries(const Sequences& areas, Dim channels)
      : images{areas.offsets * as_real(channels), areas.rows * channels},
        channel(images.positions() / spread(areas.lengths())),
        pixel(remainder(images.positions(), spread(areas.lengths()))) {}

  Value spread(Value per_image) const { return gather(per_image, images.owners(), 0); }
};

// From a matrix with a row for each pixel and a column for each channel.
Item as_images(Value matrix, const Sequences& areas) {
  const Entries entries(areas, matrix.dim(1));
  const Value places = (entries.spread(areas.starts()) + entries.pixel) * as_real(matrix.dim(1)) + entries.channel;
  return {gather(reshape(matrix, {matrix.count(), 1}), places, 0), {entries.images.offsets}};
}

// Channel c of pixel (i, j) is x[i] W[:, c, :] y[j].
Results match_matrix_tensor(const Call& op) {
  const Value x = op.input("x");
  const Value y = op.input("y");
  const Value w = op.input("w");
  const int64_t channels = op.integer("dim_t");
  const Shape needed{x.dims<2>()[1], channels, y.dims<2>()[1]};
  require(may_equal(w.shape(), needed), "the weights must have the shape {}, not {}", needed, w.shape());
  const Sequences rows = flat_sequences(op, "x");
  const Sequences columns = flat_sequences(op, "y");
  require_same_count(rows.count(), columns.count());
  const Sequences areas = areas_of(op, rows.lengths(), columns.lengths());
  const Entries pixels(areas, 1);
  const Value width = pixels.spread(columns.lengths());

  const Value projected = matmul(x, reshape(w, {w.dim(0), w.dim(2) * channels}));
  const Value left = gather(reshape(projected, {x.dim(0), channels, w.dim(2)}),
                            pixels.spread(rows.starts()) + pixels.pixel / width, 0);
  const Value right = gather(y, pixels.spread(columns.starts()) + remainder(pixels.pixel, width), 0);
  return {as_images(squeeze(reduce(Reduction::kSum, left * unsqueeze(right, 1), {2}), 2), areas),
          Item(reshape(projected, {projected.count(), 1}), {})};
}

// A convolution whose window is centred. `col` has a channel for each tap, with what that tap reads.
Results var_conv_2d(const Call& op) {
  const auto size = [&](std::string_view name) {
    require(op.integer(name) > 0, "'{}' must be positive, not {}", name, op.integer(name));
    return op.real(name);
  };
  const Value w = op.input("w");
  const Dim taps = op.dim("input_channel") * op.dim("kernel_h") * op.dim("kernel_w");
  const Shape needed{op.dim("output_channel"), taps};
  require(may_equal(w.shape(), needed), "the weights must have the shape {}, not {}", needed, w.shape());
  const Sequences images = flat_sequences(op, "x");
  const Value heights = flat_sequences(op, "row").lengths();
  const Value widths = flat_sequences(op, "column").lengths();
  require_same_count(images.count(), heights.dim(0));
  require_same_count(images.count(), widths.dim(0));
  on_integers(op, {images.lengths(), heights * widths * size("input_channel")}, {}, [](const IntLists& in) {
    require(in[0] == in[1], "the images must have {} elements, not {}", in[1], in[0]);
    return IntLists();
  });

  const auto outputs = [](Value sizes, double stride) { return (sizes + (stride - 1)) / stride; };
  const Value out_widths = outputs(widths, size("stride_w"));
  const Sequences areas = areas_of(op, outputs(heights, size("stride_h")), out_widths);
  const Entries pixels(areas, 1);
  const auto of_image = [&](Value per_image) { return unsqueeze(pixels.spread(per_image), 1); };
  const auto source = [](Value output, double stride, Value tap, double kernel) {
    return output * stride + remainder(tap, like(tap, kernel)) - std::floor(kernel / 2);
  };
  const auto is_within = [](Value place, Value end) {
    return apply(Fn::kAnd, {less(like(place, -1), place), less(place, end)});
  };
  const Value pixel = unsqueeze(pixels.pixel, 1);
  const Value tap = iota(op.graph(), taps);
  const Value channel = tap / size("kernel_w") / size("kernel_h");
  const Value y = source(pixel / of_image(out_widths), size("stride_h"), tap / size("kernel_w"), size("kernel_h"));
  const Value x = source(remainder(pixel, of_image(out_widths)), size("stride_w"), tap, size("kernel_w"));
  const Value places = where(apply(Fn::kAnd, {is_within(y, of_image(heights)), is_within(x, of_image(widths))}),
                             of_image(images.starts()) + (channel * of_image(heights) + y) * of_image(widths) + x,
                             dims_tensor(op.graph(), {images.rows}));
  const Value elements = reshape(op.input("x"), {images.rows});
  const Value patches = gather(pad(elements, 0, 0, 1, like(elements, 0)), places, 0);
  return {as_images(matmul(patches, swap_axes(w, 0, 1)), areas), as_images(patches, areas)};
}

constexpr Composite kOps[] = {
    {"match_matrix_tensor", match_matrix_tensor},
    {"legacy.var_conv_2d", var_conv_2d},
};

}  // namespace

Family text_matching_ops() { return kOps; }

}  // namespace pirogue::core
