#include "libconvert/ops/registry.h"
#include "libconvert/ops/tensors/places.h"

namespace pirogue::core {
namespace {

Value log_of(Value x) { return apply(Fn::kLog, {x}); }
Value complement(Value x) { return like(x, 1) - x; }
Value total(Value x) { return reshape(reduce(Reduction::kSum, reshape(x, {x.count()}), {0}), {}); }
Value zero_where(Value condition, Value x) { return where(condition, like(x, 0), x); }

// An operand that has an entry for each of `x`.
Value matching_label(const Call& op, Value x, std::string_view name = "label") {
  const Value label = op.input(name);
  require(may_equal(label.shape(), x.shape()), "the {} {} do not match {}", name == "pos_weight" ? "weights" : "labels",
          label.shape(), x.shape());
  return label;
}

Value is_ignored(const Call& op, Value label) {
  return apply(Fn::kEqual, {label, like(label, op.real("ignore_index"))});
}

// The score of each labelled class, or zero for an ignored label. `label` has a size of 1 along `axis`.
Value labelled_scores(const Call& op, Value scores, Value label, int64_t axis) {
  Shape expected = scores.shape();
  expected[axis] = 1;
  require(may_equal(label.shape(), expected), "the labels {} do not fit the scores {}", label.shape(), scores.shape());
  const Value ignored = is_ignored(op, label);
  const Value classes = iota(op.graph(), scores.dim(axis));
  // Looking the labels up is what rejects one that is out of range.
  const Value checked = gather(classes, zero_where(ignored, label), 0);
  const Value is_other = apply(Fn::kNotEqual, {along(classes, axis, scores.rank()), checked});
  return zero_where(ignored, reduce(Reduction::kSum, zero_where(is_other, scores), {axis}));
}

Results cross_entropy(const Call& op) {
  const Value x = op.input("input");
  const int64_t axis = checked_axis(op.integer("axis"), x.rank());
  const Value probabilities = op.flag("use_softmax") ? make(Softmax{axis}, {x}) : x;
  constexpr double kMostSurprise = 1e20;  // stands in for infinity, which a label of zero would turn into NaN
  const Value surprise = clip(log_of(probabilities) * -1, -kMostSurprise, kMostSurprise);
  if (op.flag("soft_label")) return {probabilities, reduce(Reduction::kSum, matching_label(op, x) * surprise, {axis})};
  return {probabilities, labelled_scores(op, surprise, op.input("label"), axis)};
}

Results nll_loss(const Call& op) {
  const Value x = op.input("input");
  const Value label = op.input("label");
  const Value given = op.optional_input("weight");
  require(!given || may_equal(given.count(), x.dim(1)), "there must be a weight for each of {} classes", x.dim(1));
  const Value ignored = is_ignored(op, label);
  const Value weights = zero_where(ignored, given ? gather(given, zero_where(ignored, label), 0) : like(label, 1));
  const Value factors = cast(weights, x.dtype());
  const Value losses = squeeze(labelled_scores(op, x, unsqueeze(label, 1), 1), 1) * factors * -1;
  const std::string_view reduction = op.text("reduction");
  if (reduction == "none") return {losses, scalar(op.graph(), x.dtype(), 0.0)};
  const Value weight = total(factors);
  if (reduction == "sum") return {total(losses), weight};
  require(reduction == "mean", "'{}' is not a reduction", reduction);
  return {total(losses) / where(cast(weight, DType::kBool), weight, like(weight, 1)), weight};
}

// The cross-entropy of sigmoid(x), in a form that neither overflows nor cancels.
Value logistic_loss(Value x, Value label) {
  return apply(Fn::kRelu, {x}) - x * label + apply(Fn::kLog1p, {apply(Fn::kExp, {apply(Fn::kAbs, {x}) * -1})});
}

Value sigmoid_cross_entropy(const Call& op) {
  const Value x = op.input("x");
  const Value label = matching_label(op, x);
  const Value ignored = is_ignored(op, label);
  Value losses = logistic_loss(x, label);
  if (op.optional_input("pos_weight"))
    losses = losses + (matching_label(op, x, "pos_weight") - 1) * logistic_loss(x, like(x, 1));
  losses = zero_where(ignored, losses);
  if (!op.flag("normalize")) return losses;
  return losses / apply(Fn::kMaximum, {total(zero_where(ignored, like(x, 1))), scalar(op.graph(), x.dtype(), 1.0)});
}

// Given the logarithms of a probability and of its complement.
Value binary_cross_entropy(Value label, Value log_yes, Value log_no) { return (label - 1) * log_no - label * log_yes; }

Value bce_loss(const Call& op) {
  const Value p = op.input("input");
  const auto floored_log = [](Value x) { return apply(Fn::kMaximum, {log_of(x), like(x, -100)}); };
  return binary_cross_entropy(matching_label(op, p), floored_log(p), floored_log(complement(p)));
}

Value log_loss(const Call& op) {
  const Value p = op.input("input");
  const double epsilon = op.real("epsilon");
  return binary_cross_entropy(matching_label(op, p), log_of(p + epsilon), log_of(complement(p) + epsilon));
}

Value kldiv_loss(const Call& op) {
  const Value x = op.input("x");
  const Value label = matching_label(op, x);
  const Value losses = op.flag("log_target")
                           ? apply(Fn::kExp, {label}) * (label - x)
                           : zero_where(apply(Fn::kLessEqual, {label, like(label, 0)}), label * (log_of(label) - x));
  const std::string_view reduction = op.text("reduction");
  if (reduction == "none") return losses;
  if (reduction == "sum") return total(losses);
  require(reduction == "mean" || reduction == "batchmean", "'{}' is not a reduction", reduction);
  const Dim count = reduction == "mean" || x.rank() == 0 ? x.count() : x.dim(0);
  return total(losses) / static_cast<double>(count.value_or(1));
}

Results huber_loss(const Call& op) {
  const Value x = op.input("input");
  const double delta = op.real("delta");
  const Value residual = matching_label(op, x) - x;
  const Value distance = apply(Fn::kAbs, {residual});
  return {where(less(like(x, delta), distance), (distance - delta / 2) * delta, residual * residual * 0.5), residual};
}

Value label_smooth(const Call& op) {
  const Value label = op.input("label");
  const double epsilon = op.real("epsilon");
  const Value kept = label * (1 - epsilon);
  if (const Value prior = op.optional_input("prior_dist")) return kept + along(prior, -1, label.rank()) * epsilon;
  return kept + epsilon / static_cast<double>(label.dim(-1).value_or(1));
}

Value hinge_loss(const Call& op) {
  const Value x = op.input("logits");
  return apply(Fn::kRelu, {complement(x * (matching_label(op, x, "labels") * 2 - 1))});
}

Value identity_loss(const Call& op) {
  const Value x = op.input("x");
  const int64_t reduction = op.integer("reduction");
  require(reduction >= 0 && reduction <= 2, "{} is not a reduction: 0 sums, 1 averages and 2 does neither", reduction);
  if (reduction == 2) return x;
  return reduction == 0 ? total(x) : reshape(mean(reshape(x, {x.count()}), {0}), {});
}

// The mean loss of ranking the labelled class above each other one.
Value bpr_loss(const Call& op) {
  const Value x = op.input("x");
  const Value label = checked_index(op.input("label"), x.dim(-1));
  require(may_equal(label.dim(-1), 1) && may_equal(label.count() * x.dim(-1), x.count()),
          "the labels {} do not fit the scores {}", label.shape(), x.shape());
  const Value losses = zero_where(apply(Fn::kEqual, {iota(op.graph(), x.dim(-1)), label}),
                                  logistic_loss(take_along(x, label, -1) - x, like(x, 1)));
  return reduce(Reduction::kSum, losses, {-1}) / static_cast<double>(x.dim(-1).value_or(2) - 1);
}

// A label is -2 or -1 for no click or a click, or else the click plus a teacher's score, which adds a second loss.
// The bounds only guard the gradient.
Value teacher_student_loss(const Call& op) {
  const Value x = op.input("x");
  const Value label = matching_label(op, x);
  const Value clicked = cast(apply(Fn::kLessEqual, {like(label, -1), label}), x.dtype());
  return where(less(label, like(label, 0)), logistic_loss(x, clicked), logistic_loss(x, label / 2) * 2);
}

constexpr Composite kOps[] = {
    {"cross_entropy_with_softmax", cross_entropy},
    {"nll_loss", nll_loss},
    {"sigmoid_cross_entropy_with_logits", sigmoid_cross_entropy},
    {"bce_loss", bce_loss},
    {"log_loss", log_loss},
    {"kldiv_loss", kldiv_loss},
    {"huber_loss", huber_loss},
    {"label_smooth", label_smooth},
    {"hinge_loss", hinge_loss},
    {"identity_loss", identity_loss},
    {"legacy.bpr_loss", bpr_loss},
    {"legacy.teacher_student_sigmoid_loss", teacher_student_loss},
};

}  // namespace

Family loss_ops() { return kOps; }

}  // namespace pirogue::core
