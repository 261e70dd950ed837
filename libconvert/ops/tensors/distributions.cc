// Draws that take a varying number of tries, so they are made on the host.
#include <cfloat>
#include <random>

#include "libconvert/ops/registry.h"

namespace pirogue::core {
namespace {

// Each element has a stream of its own, which depends only on the key and on its place.
class Stream {
 public:
  using result_type = uint64_t;  // NOLINT(readability-identifier-naming): the standard's name

  Stream(int64_t key, int64_t place) : key_(pirogue::scalar::random_bits(key, place)) {}
  static constexpr result_type min() { return 0; }
  static constexpr result_type max() { return (uint64_t{1} << 53) - 1; }
  result_type operator()() { return pirogue::scalar::random_bits(key_, drawn_++); }

 private:
  int64_t key_;
  int64_t drawn_ = 0;
};

using Draw = double (*)(Stream&, std::span<const double> parameters);

// float64, with one draw for each element of the parameters, which have one shape.
Value draws(const Call& op, Values parameters, Draw draw) {
  const TensorType type{DType::kFloat64, parameters[0].shape()};
  parameters.push_back(op.random_key());
  return op.on_host(parameters, {type}, [type, draw](const Tensors& inputs) {
    const int64_t key = inputs.back().elements<int64_t>()[0];
    std::vector<std::vector<double>> columns;
    for (const Tensor& input : std::span(inputs).first(inputs.size() - 1)) columns.push_back(input.elements<double>());
    std::vector<double> drawn(columns[0].size());
    std::vector<double> row(columns.size());
    for (int64_t place = 0; place < std::ssize(drawn); ++place) {
      std::ranges::transform(columns, row.begin(), [&](const auto& column) { return column[place]; });
      Stream stream(key, place);
      drawn[place] = draw(stream, row);
    }
    return Tensors{Tensor::of<double>(type, drawn)};
  })[0];
}

// The standard library's tests for rejection lose their precision with larger counts.
double checked_count(double count, std::string_view what) {
  require(count >= 0, "{} cannot be {}", what, count);
  if (count > 0x1p40) throw Unsupported("{} of {} is not supported", what, count);
  return count;
}

double draw_poisson(Stream& stream, std::span<const double> parameters) {
  const double rate = checked_count(parameters[0], "a rate");
  return rate == 0 ? 0 : static_cast<double>(std::poisson_distribution<int64_t>(rate)(stream));
}

double draw_binomial(Stream& stream, std::span<const double> parameters) {
  const auto trials = static_cast<int64_t>(checked_count(parameters[0], "a number of trials"));
  const double probability = parameters[1];
  require(probability >= 0 && probability <= 1, "a probability cannot be {}", probability);
  return static_cast<double>(std::binomial_distribution<int64_t>(trials, probability)(stream));
}

// As a logarithm, since a small concentration gives draws that underflow. It uses G(a) = G(a + 1) U^(1 / a).
double draw_log_gamma(Stream& stream, std::span<const double> parameters) {
  const double concentration = parameters[0];
  require(concentration >= 0 && std::isfinite(concentration), "a concentration cannot be {}", concentration);
  const double larger = std::gamma_distribution<double>(concentration + 1)(stream);
  const double unit = static_cast<double>(stream() | 1) * 0x1p-53;
  return std::max(std::log(larger) + std::log(unit) / std::abs(concentration), -DBL_MAX);
}

Value floats(const Call& op, std::string_view name) {
  const Value x = op.input(name);
  require(is_float(x.dtype()), "'{}' must hold floats, but is {}", name, x.type());
  return x;
}

Value poisson(const Call& op) {
  const Value rates = floats(op, "x");
  return cast(draws(op, {rates}, draw_poisson), rates.dtype());
}

Value binomial(const Call& op) {
  const Value trials = op.input("count");
  const Value probabilities = floats(op, "prob");
  require(may_equal(trials.shape(), probabilities.shape()), "the counts {} and the probabilities {} differ in shape",
          trials.shape(), probabilities.shape());
  return cast(draws(op, {trials, probabilities}, draw_binomial), DType::kInt64);
}

// As in Paddle, no draw is less than the least normal number, so that it has a logarithm.
Value positive(Value drawn, DType dtype) {
  const double least = dtype == DType::kFloat64 ? DBL_MIN : dtype == DType::kFloat16 ? 0x1p-14 : FLT_MIN;
  return cast(apply(Fn::kMaximum, {drawn, like(drawn, least)}), dtype);
}

Value standard_gamma(const Call& op) {
  const Value x = floats(op, "x");
  return positive(apply(Fn::kExp, {draws(op, {x}, draw_log_gamma)}), x.dtype());
}

Value dirichlet(const Call& op) {
  const Value alpha = floats(op, "alpha");
  const Softmax normalized{checked_axis(-1, alpha.rank())};
  return positive(make(normalized, {draws(op, {alpha}, draw_log_gamma)}), alpha.dtype());
}

constexpr Composite kOps[] = {
    {"poisson", poisson, true},
    {"binomial", binomial, true},
    {"standard_gamma", standard_gamma, true},
    {"dirichlet", dirichlet, true},
};

}  // namespace

Family distribution_ops() { return kOps; }

}  // namespace pirogue::core
