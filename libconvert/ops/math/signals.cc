#include "libconvert/core/complex.h"
#include "libconvert/ops/numerics/fft.h"
#include "libconvert/ops/registry.h"

namespace pirogue::core {
namespace {

// `normalization` names the direction that divides by the number of points; with "ortho", both divide by its root.
Value fourier(const Call& op, Value z, const Ints& axes, bool forward, std::string_view normalization) {
  require(normalization == "forward" || normalization == "backward" || normalization == "ortho",
          "'{}' is not a normalization", normalization);
  double points = 1;
  for (const int64_t axis : axes) {
    require(z.dim(axis) != 0, "axis {} of {} is empty", axis, z.shape());
    if (!may_reach(kLongestFft, z.dim(axis)))
      throw Unsupported("a transform of {} points is not supported", z.dim(axis));
    points *= static_cast<double>(z.dim(axis).value_or(1));
  }
  const bool divides = forward == (normalization == "forward");
  const double scale = normalization == "ortho" ? 1 / std::sqrt(points) : divides ? 1 / points : 1;
  return op.on_host({z}, {z.type()}, [=](const Tensors& in) { return Tensors{fft(in[0], axes, forward, scale)}; })[0];
}

Ints transformed_axes(const Call& op) {
  const Value x = op.input("x");
  Ints axes;
  for (const int64_t axis : op.ints("axes")) {
    axes.push_back(checked_axis(axis, x.rank()));
    require(std::ranges::count(axes, axes.back()) == 1, "axis {} is named twice", axes.back());
  }
  require(!axes.empty(), "'axes' is empty");
  return axes;
}

Value fourier(const Call& op, Value z) {
  return fourier(op, z, transformed_axes(op), op.flag("forward"), op.text("normalization"));
}

Value complex_input(const Call& op) {
  const Value x = op.input("x");
  require(is_complex(x.dtype()), "complex numbers are needed, not {}", x.type());
  return x;
}

Value from_real(Value x) { return from_parts({x, like(x, 0)}); }

// The spectrum of a real signal is symmetric, so its first half says everything.
Dim half_length(Dim length) { return length / 2 + 1; }

Value kept_side(const Call& op, Value spectrum, int64_t axis) {
  return op.flag("onesided") ? slice(spectrum, axis, 0, half_length(spectrum.dim(axis))) : spectrum;
}

Value fft_r2c(const Call& op) {
  return kept_side(op, fourier(op, from_real(op.input("x"))), transformed_axes(op).back());
}

// The missing half would add the conjugate of what its mirror image adds, so those frequencies count twice, and the
// real part is the result.
Value fft_c2r(const Call& op) {
  const Value x = complex_input(op);
  const int64_t axis = transformed_axes(op).back();
  const Dim length = op.dim("last_dim_size") == 0 ? (x.dim(axis) - 1) * 2 : op.dim("last_dim_size");
  const Dim half = half_length(length);
  require(may_reach(length, 1) && may_reach(x.dim(axis), half), "{} frequencies do not make a signal of {} points",
          x.dim(axis), length);
  const Value mirrored = slice(x, axis, 1, length - half);
  const Value middle = slice(x, axis, length - half + 1, half * 2 - length - 1);  // an odd length has none
  const Value weighted = concat({slice(x, axis, 0, 1), mirrored + mirrored, middle}, axis);
  return real_part(fourier(op, pad(weighted, axis, 0, length - half, like(x, 0))));
}

int64_t hop_length(const Call& op) {
  const int64_t hop = op.integer("hop_length");
  require(hop > 0, "'hop_length' must be positive, not {}", hop);
  return hop;
}

// As [frames, length]: where in the signal each sample of each frame lies.
Value sample_places(const Call& op, Dim frames, Dim length) {
  return unsqueeze(iota(op.graph(), frames), 1) * static_cast<double>(hop_length(op)) + iota(op.graph(), length);
}

// The same, for all the frames that fit.
Value places_in(const Call& op, Dim samples, int64_t length) {
  require(length > 0 && may_reach(samples, length), "cannot cut frames of {} from {} samples", length, samples);
  return sample_places(op, (samples - length) / hop_length(op) + 1, length);
}

// Frames are [frames, length, ...] if time is the first axis, and otherwise [..., length, frames].
bool time_is_first(const Call& op) {
  const int64_t axis = op.integer("axis");
  require(axis == 0 || axis == -1, "'axis' must be 0 or -1, not {}", axis);
  return axis == 0;
}

Value frame(const Call& op) {
  const Value x = op.input("x");
  const int64_t axis = time_is_first(op) ? 0 : -1;
  const Value places = places_in(op, x.dim(axis), op.integer("frame_length"));
  return gather(x, axis == 0 ? places : swap_axes(places, 0, 1), axis);
}

Value overlap_add(const Call& op) {
  Value x = op.input("x");
  require(x.rank() >= 2, "frames need two axes, which {} lacks", x.shape());
  Ints reversed;
  for (int64_t axis = x.rank(); axis-- > 0;) reversed.push_back(axis);
  if (!time_is_first(op)) x = transpose(x, reversed);
  require(x.dim(0) != 0, "{} holds no frames", op.input("x").shape());
  const Value places = sample_places(op, x.dim(0), x.dim(1));
  Shape shape(x.shape().begin() + 1, x.shape().end());
  shape[0] = places.count();
  const Value samples = reshape(x, shape);
  shape[0] = (x.dim(0) - 1) * hop_length(op) + x.dim(1);
  const Value silence = broadcast(like(samples, 0), shape);
  const Value signal = scatter(silence, reshape(places, {places.count()}), samples, Reduction::kSum);
  return time_is_first(op) ? signal : transpose(signal, {reversed.begin() + 1, reversed.end()});
}

// From [batch, samples] to [batch, frequencies, frames].
Value stft(const Call& op) {
  const Value x = op.input("x");
  const Value window = op.input("window");
  const int64_t length = op.integer("n_fft");
  require(may_equal(window.shape(), {length}), "a window of {} does not fit frames of {}", window.shape(), length);
  const Value frames = gather(x, places_in(op, x.dims<2>()[1], length), 1) * window;
  const Value spectra = fourier(op, from_real(frames), {2}, true, op.flag("normalized") ? "ortho" : "backward");
  return swap_axes(kept_side(op, spectra, 2), 1, 2);
}

constexpr Composite kOps[] = {
    {"fft_c2c", [](const Call& op) { return fourier(op, complex_input(op)); }},
    {"fft_r2c", fft_r2c},
    {"fft_c2r", fft_c2r},
    {"frame", frame},
    {"overlap_add", overlap_add},
    {"stft", stft},
};

}  // namespace

Family signal_ops() { return kOps; }

}  // namespace pirogue::core
