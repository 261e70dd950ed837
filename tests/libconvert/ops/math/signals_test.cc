#include <numbers>

#include "tests/support/complex.h"
#include "tests/support/programs.h"

namespace pirogue::test {
namespace {

using testing::HasSubstr;

ir::Attributes transform(const Ints& axes, const char* normalization, bool forward, ir::Attributes more = {}) {
  more.insert(more.end(), {{"axes", axes}, {"normalization", normalization}, {"forward", forward}});
  return more;
}

// The last two lengths have large prime factors.
TEST(Signals, AnImpulseBecomesAWave) {
  for (const int64_t length : {1, 2, 12, 49, 53, 2 * 1009}) {
    Complexes impulse(length);
    impulse.back() = 1;
    Complexes wave;
    for (int64_t k = 0; k < length; ++k)
      wave.push_back(std::polar(1.0, 2 * std::numbers::pi * double(k) / double(length)));
    EXPECT_THAT(run_op("fft_c2c", {{"x", complexes({length}, impulse)}}, transform({0}, "backward", true))[0],
                near(complexes({length}, wave), 1e-13));
    EXPECT_THAT(run_op("fft_c2c", {{"x", complexes({length}, wave)}}, transform({0}, "backward", false))[0],
                near(complexes({length}, impulse), 1e-13));
  }
}

TEST(Signals, RealTransformsKeepHalfTheSpectrum) {
  EXPECT_THAT(
      run_op("fft_r2c", {{"x", f32({3}, {1, 2, 4})}}, transform({0}, "forward", false, {{"onesided", false}}))[0],
      near(c64({3}, {7, {-2, -1.732051}, {-2, 1.732051}})));
  EXPECT_THAT(run_op("fft_r2c", {{"x", counting({2, 2})}}, transform({0, 1}, "ortho", true, {{"onesided", true}}))[0],
              near(c64({2, 2}, {3, -1, -2, 0})));
  const NamedTensors half{{"x", c64({3}, {{1, 2}, {-4, 1}, {5, -7}})}};
  EXPECT_THAT(run_op("fft_c2r", half, transform({0}, "backward", true))[0], near(f32({4}, {-2, -2, 14, -6})));
  EXPECT_THAT(run_op("fft_c2r", half, transform({0}, "backward", false, {{"last_dim_size", 5}}))[0],
              near(f32({5}, {0.6, -0.647085, -0.785611, 5.010534, -3.177837})));
  EXPECT_THAT(error_of([&] { run_op("fft_c2r", half, transform({0}, "ortho", true, {{"last_dim_size", 6}})); }),
              HasSubstr("3 frequencies do not make a signal of 6 points"));
  EXPECT_THAT(error_of([&] { run_op("fft_c2c", half, transform({0, -1}, "ortho", true)); }), HasSubstr("named twice"));
  EXPECT_THAT(error_of([&] { run_op("fft_c2c", half, transform({0}, "none", true)); }),
              HasSubstr("not a normalization"));
}

TEST(Signals, FramesLieAlongEitherEnd) {
  const NamedTensors x{{"x", counting({6})}};
  EXPECT_THAT(run_op("frame", x, {{"frame_length", 3}, {"hop_length", 2}})[0], near(f32({3, 2}, {0, 2, 1, 3, 2, 4})));
  EXPECT_THAT(run_op("frame", x, {{"frame_length", 3}, {"hop_length", 2}, {"axis", 0}})[0],
              near(f32({2, 3}, {0, 1, 2, 2, 3, 4})));
  EXPECT_THAT(error_of([&] { run_op("frame", x, {{"frame_length", 7}, {"hop_length", 1}}); }),
              HasSubstr("frames of 7 from 6 samples"));
  EXPECT_THAT(error_of([&] { run_op("frame", x, {{"frame_length", 1}, {"hop_length", 0}}); }),
              HasSubstr("must be positive"));
  EXPECT_THAT(run_op("overlap_add", {{"x", counting({1, 3, 2})}}, {{"hop_length", 2}})[0],
              near(f32({1, 5}, {0, 2, 5, 3, 5})));
  EXPECT_THAT(run_op("overlap_add", {{"x", c64({2, 2}, {1, {0, 2}, 3, 4})}}, {{"hop_length", 1}, {"axis", 0}})[0],
              near(c64({3}, {1, {3, 2}, 4})));
}

TEST(Signals, StftWindowsEachFrame) {
  const NamedTensors operands{{"x", f32({1, 4}, {1, 2, 4, 8})}, {"window", f32({3}, {1, 2, 1})}};
  const auto stft = [&](int length, bool normalized) {
    return run_op("stft", operands,
                  {{"n_fft", length}, {"hop_length", 1}, {"normalized", normalized}, {"onesided", true}})[0];
  };
  EXPECT_THAT(stft(3, false), near(c64({1, 2, 2}, {9, 18, -3, -6})));
  EXPECT_THAT(stft(3, true), near(c64({1, 2, 2}, {5.196152, 10.392305, -1.732051, -3.464102})));
  EXPECT_THAT(error_of([&] { stft(2, false); }), HasSubstr("does not fit frames of 2"));
}

}  // namespace
}  // namespace pirogue::test
