// Einstein summation, as transposes and matrix products.

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <utility>

#include "absl/strings/ascii.h"
#include "formats/onnx/families.h"
#include "formats/onnx/lowerings/math/formula.h"

namespace weebill::formats::onnx {
namespace {

// A letter for each axis. Those that an ellipsis stands for have the digits
// that count down to 0, so they line up from the end.
using Labels = std::string;

constexpr std::string_view kEllipsis = "...";
constexpr std::string_view kEllipsisLabels = "76543210";
static_assert(kEllipsisLabels.size() == graph::kMaxRank);

bool HasLabel(std::string_view labels, char label) {
  return labels.find(label) != std::string_view::npos;
}

// Those of `labels` that are among `others`, or those that are not.
Labels Filtered(Labels labels, std::string_view others, bool among = true) {
  std::erase_if(labels, [&](char c) { return HasLabel(others, c) != among; });
  return labels;
}

absl::StatusOr<Labels> ParseLabels(std::string_view term,
                                   int64_t ellipsis_rank) {
  Labels labels(term);
  const size_t dots = labels.find(kEllipsis);
  if (dots != Labels::npos) labels.erase(dots, kEllipsis.size());
  if (!std::ranges::all_of(labels, absl::ascii_isalpha) ||
      labels.size() > graph::kMaxRank) {
    return Invalid("the equation has the term '", term,
                   "', but each must be up to ", graph::kMaxRank,
                   " letters, and at most one '...'");
  }
  if (dots != Labels::npos && ellipsis_rank > 0) {
    labels.insert(dots,
                  kEllipsisLabels.substr(graph::kMaxRank - ellipsis_rank));
  }
  return labels;
}

struct Equation {
  std::vector<Labels> inputs;
  Labels output;
};

absl::StatusOr<Labels> ParseOutput(std::optional<std::string_view> term,
                                   const Labels& all) {
  const Labels digits = Filtered(Labels(kEllipsisLabels), all);
  if (!term) {  // The letters that occur once, in order.
    Labels output = digits;
    for (char letter = 'A'; letter <= 'z'; ++letter) {
      if (std::ranges::count(all, letter) == 1) output += letter;
    }
    return output;
  }
  WEEBILL_ASSIGN_OR_RETURN(Labels output,
                           ParseLabels(*term, std::ssize(digits)));
  for (const char label : output) {
    if (!HasLabel(all, label) || std::ranges::count(output, label) > 1) {
      return Invalid(
          "the equation's output is '", *term,
          "', but its letters must differ, and be among the inputs'");
    }
  }
  return output;
}

absl::StatusOr<Equation> ParseEquation(LowerContext& op) {
  std::string text(op.String("equation"));
  std::erase(text, ' ');
  const size_t arrow = text.find("->");
  std::vector<std::string_view> terms;
  for (std::string_view rest = std::string_view(text).substr(0, arrow);;) {
    terms.push_back(rest.substr(0, rest.find(',')));
    if (terms.back().size() == rest.size()) break;
    rest.remove_prefix(terms.back().size() + 1);
  }
  if (std::ssize(terms) != op.input_count()) {
    return Invalid("the equation has ", terms.size(), " terms, but there are ",
                   op.input_count(), " inputs");
  }
  Equation equation;
  Labels all;
  for (int i = 0; i < op.input_count(); ++i) {
    WEEBILL_ASSIGN_OR_RETURN(const Labels letters, ParseLabels(terms[i], 0));
    WEEBILL_ASSIGN_OR_RETURN(
        Labels labels, ParseLabels(terms[i], op.rank(i) - std::ssize(letters)));
    if (std::ssize(labels) != op.rank(i)) {
      return Invalid("the term '", terms[i],
                     "' does not suit an input of rank ", op.rank(i));
    }
    all += labels;
    equation.inputs.push_back(std::move(labels));
  }
  std::optional<std::string_view> output;
  if (arrow != std::string::npos)
    output = std::string_view(text).substr(arrow + 2);
  WEEBILL_ASSIGN_OR_RETURN(equation.output, ParseOutput(output, all));
  return equation;
}

// A tensor with a label for each axis.
struct Labelled {
  Expr value;
  Labels labels;

  int AxisOf(char label) const { return static_cast<int>(labels.find(label)); }

  Shape ExtentsOf(const Labels& some) const {
    Shape shape;
    for (const char label : some) shape.push_back(value.extent(AxisOf(label)));
    return shape;
  }

  // `order` has all the labels, each once.
  Expr Arranged(const Labels& order) const {
    std::vector<int> permutation;
    for (const char label : order) permutation.push_back(AxisOf(label));
    return value.Transpose(permutation);
  }

  // Sums over the labels that are not wanted.
  Labelled Keeping(const Labels& wanted) const {
    std::vector<int> axes;
    for (const char label : Filtered(labels, wanted, false))
      axes.push_back(AxisOf(label));
    return {value.Reduce(schema::ReduceFunction::kSum, axes),
            Filtered(labels, wanted)};
  }
};

// Takes the diagonal wherever two axes have one label.
Labelled WithDistinctLabels(Labelled x) {
  Formula& f = x.value.formula();
  for (int axis = static_cast<int>(x.labels.size()) - 1; axis > 0; --axis) {
    const int first = x.AxisOf(x.labels[axis]);
    if (first == axis || !f.ok()) continue;
    const Dim extent = x.value.extent(axis);
    f.RequireEqual(extent, x.value.extent(first),
                   "the extent of a repeated letter");
    std::swap(x.labels[first + 1], x.labels[axis]);
    const Expr paired = x.value.SwapAxes(first + 1, axis);
    if (!f.ok()) break;
    Shape merged = paired.shape();
    merged.erase(merged.begin() + first);
    merged[first] = extent * extent;
    x.value = paired.Reshape(merged).Gather(
        f.Count(extent) * f.Size(extent + 1), first);
    x.labels.erase(first, 1);
  }
  return x;
}

// Multiplies, and sums over the labels that are not wanted.
Labelled Contract(Labelled a, Labelled b, const Labels& wanted) {
  a = a.Keeping(wanted + b.labels);
  b = b.Keeping(wanted + a.labels);
  const Labels shared = Filtered(a.labels, b.labels);
  const Labels batch = Filtered(shared, wanted);
  const Labels depth = Filtered(shared, wanted, false);
  const Labels rows = Filtered(a.labels, shared, false);
  const Labels columns = Filtered(b.labels, shared, false);
  // Batch axes broadcast by themselves, but summed ones are merged first.
  Shape summed = a.ExtentsOf(depth);
  for (size_t i = 0; i < depth.size(); ++i) {
    summed[i] = Broadcast(summed[i], b.ExtentsOf(depth)[i]);
  }
  const auto matrices = [&](const Labelled& x, const Labels& own) {
    Shape whole = x.ExtentsOf(batch + own);
    whole.insert(whole.end(), summed.begin(), summed.end());
    Shape shape = x.ExtentsOf(batch);
    shape.push_back(ElementCount(x.ExtentsOf(own)));
    shape.push_back(ElementCount(summed));
    return x.Arranged(batch + own + depth).Broadcast(whole).Reshape(shape);
  };
  const Expr left = matrices(a, rows);
  const Expr right = matrices(b, columns);
  Expr product = left;
  const auto last = static_cast<int>(batch.size()) + 1;
  if (depth.empty()) {
    product = left * right.SwapAxes(last - 1, last);
  } else if (left.element() == ElementType::kFloat32) {
    product = MatrixProduct(left, right, /*transpose_b=*/true);
  } else {
    product =
        (left.AddAxis().SwapAxes(last, last + 1) *
         right.AddAxis().SwapAxes(last, last + 1).SwapAxes(last - 1, last))
            .Reduce(schema::ReduceFunction::kSum, {last + 1});
  }
  Shape shape = product.shape();
  shape.resize(batch.size());
  for (const Dim& extent : a.ExtentsOf(rows)) shape.push_back(extent);
  for (const Dim& extent : b.ExtentsOf(columns)) shape.push_back(extent);
  return {product.Reshape(shape), batch + rows + columns};
}

absl::Status LowerEinsum(LowerContext& op) {
  WEEBILL_ASSIGN_OR_RETURN(const Equation equation, ParseEquation(op));
  std::array<int, 128> last_use = {};
  for (int i = 0; i < op.input_count(); ++i) {
    for (const char label : equation.inputs[i])
      last_use[static_cast<uint8_t>(label)] = i;
  }
  Formula f(op);
  Labelled result = WithDistinctLabels({f.input(0), equation.inputs[0]});
  for (int i = 1; i < op.input_count() && f.ok(); ++i) {
    Labels wanted = equation.output;
    for (const char label : result.labels + equation.inputs[i]) {
      if (last_use[static_cast<uint8_t>(label)] > i) wanted += label;
    }
    result = Contract(
        result, WithDistinctLabels({f.input(i), equation.inputs[i]}), wanted);
  }
  return f.SetOutput(result.Keeping(equation.output).Arranged(equation.output));
}

constexpr Lowering kEinsumRows[] = {
    {"Einsum",
     LowerEinsum,
     {12},
     {1, kAnyCount},
     "equation!",
     "Inputs are multiplied from left to right."},
};

}  // namespace

std::span<const Lowering> EinsumLowerings() { return kEinsumRows; }

}  // namespace weebill::formats::onnx
