#include "libconvert/ops/registry.h"

namespace pirogue::core {
namespace {

// Leaves the entries whose place along `second` is `offset` past that along `first`. `second` keeps a size of 1.
Value diagonal(Value x, int64_t first, int64_t second, int64_t offset) {
  const auto places = [&](int64_t axis) { return along(iota(*x->graph, x.dim(axis)), axis, x.rank()); };
  const Value is_on = apply(Fn::kEqual, {places(first) + static_cast<double>(offset), places(second)});
  return reduce(Reduction::kSum, where(is_on, x, like(x, 0)), {second});
}

Value trace(const Call& op) {
  const Value x = op.input("x");
  const int64_t first = checked_axis(op.integer("axis1"), x.rank());
  const int64_t second = checked_axis(op.integer("axis2"), x.rank());
  require(first != second, "both axes are {}", first);
  const Value sums = reduce(Reduction::kSum, diagonal(x, first, second, op.integer("offset")), {first});
  return squeeze(squeeze(sums, std::max(first, second)), std::min(first, second));
}

// A tensor with a label for each axis.
struct Term {
  Value value;
  std::string labels;

  bool has(char label) const { return labels.find(label) != std::string::npos; }
  int64_t axis(char label) const { return static_cast<int64_t>(labels.find(label)); }

  Shape sizes(std::string_view chosen) const {
    Shape shape;
    for (const char label : chosen) shape.push_back(value.dim(axis(label)));
    return shape;
  }

  Value arranged(std::string_view order) const {
    Ints axes;
    for (const char label : order) axes.push_back(axis(label));
    return transpose(value, axes);
  }
};

// Takes the diagonal of repeated labels, and sums over those that are not `needed`.
Term simplified(Term term, std::string_view needed) {
  for (int64_t axis = term.value.rank() - 1; axis >= 0; --axis) {
    const char label = term.labels[axis];
    if (const int64_t first = term.axis(label); first < axis) {
      require(may_equal(term.value.dim(first), term.value.dim(axis)), "the axes '{}' differ in size", label);
      term.value = diagonal(term.value, first, axis, 0);
    } else if (needed.find(label) == std::string::npos) {
      term.value = reduce(Reduction::kSum, term.value, {axis});
    } else {
      continue;
    }
    term.value = squeeze(term.value, axis);
    term.labels.erase(axis, 1);
  }
  return term;
}

// As one batched matmul.
Term contracted(const Term& a, const Term& b, std::string_view needed) {
  std::string batch;
  std::string rows;
  std::string inner;
  std::string columns;
  for (const char label : a.labels) {
    if (!b.has(label)) {
      rows += label;
      continue;
    }
    // A size of 1 broadcasts, which a matmul does only for its batch.
    const Dim a_size = a.value.dim(a.axis(label));
    const Dim b_size = b.value.dim(b.axis(label));
    const bool broadcasts = a_size == 1 || b_size == 1;
    require(broadcasts || may_equal(a_size, b_size), "the label '{}' has the sizes {} and {}", label, a_size, b_size);
    (broadcasts || needed.find(label) != std::string::npos ? batch : inner) += label;
  }
  std::ranges::copy_if(b.labels, std::back_inserter(columns), [&](char label) { return !a.has(label); });
  const auto matrices = [&](const Term& term, const std::string& down, const std::string& across) {
    Shape shape = term.sizes(batch);
    shape.insert(shape.end(), {element_count(term.sizes(down)), element_count(term.sizes(across))});
    return reshape(term.arranged(batch + down + across), shape);
  };
  const Value product = matmul(matrices(a, rows, inner), matrices(b, inner, columns));
  Shape shape(product.shape().begin(), product.shape().end() - 2);
  for (const Shape& sizes : {a.sizes(rows), b.sizes(columns)}) shape.insert(shape.end(), sizes.begin(), sizes.end());
  return simplified({reshape(product, shape), batch + rows + columns}, needed);
}

Results einsum(const Call& op) {
  const Values operands = op.list("x");
  const std::string equation(op.text("equation"));
  if (equation.find('.') != std::string::npos) throw Unsupported("'...' in an equation is not supported");
  const size_t arrow = equation.find("->");
  require(arrow != std::string::npos && std::ranges::count(equation, ',') + 1 == std::ssize(operands),
          "'{}' is not an equation for {} operands and a result", equation, operands.size());
  std::vector<Term> terms;
  for (size_t start = 0; const Value operand : operands) {
    const std::string labels = equation.substr(start, std::min(equation.find(',', start), arrow) - start);
    require(std::ssize(labels) == operand.rank(), "'{}' does not fit {}", labels, operand.shape());
    terms.push_back({operand, labels});
    start += labels.size() + 1;
  }
  const std::string wanted = equation.substr(arrow + 2);
  const auto needed_after = [&](size_t index) {
    std::string needed = wanted;
    for (const Term& later : std::span(terms).subspan(index + 1)) needed += later.labels;
    return needed;
  };
  Term result = simplified(terms[0], needed_after(0));
  for (size_t i = 1; i < terms.size(); ++i) {
    result = contracted(result, simplified(terms[i], needed_after(i) + result.labels), needed_after(i));
  }
  require(std::ranges::is_permutation(result.labels, wanted), "the result of '{}' has a new or repeated label",
          equation);
  // The other results only serve Paddle's gradient.
  return {result.arranged(wanted), Item::list(operands), Item::list(operands)};
}

constexpr Composite kOps[] = {
    {"einsum", einsum},
    {"trace", trace},
};

}  // namespace

Family einsum_ops() { return kOps; }

}  // namespace pirogue::core
