#include "runner/made_up_inputs.h"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <map>
#include <random>
#include <string_view>

#include "runner/error.h"
#include "runner/text.h"

namespace weebill::runner {
namespace {

// Sizes for the dynamic dimensions other than the batch, which is 1.
struct Guess {
  int64_t image_side;
  int64_t length;
};
// Tried in order, until the model admits one.
constexpr Guess kGuesses[] = {
    {224, 128}, {256, 512}, {320, 1024}, {32, 16}, {1, 1}};

// By a dimension's expression, so that dimensions that are one stay equal.
using Sizes = std::map<std::string, int64_t>;

int64_t GuessSize(const TensorInfo& info, size_t axis, const Guess& guess) {
  const size_t rank = info.shape.size();
  if (axis == 0 && rank > 1) return 1;
  // A recurrent state is [layers, batch, size].
  if (rank == 3 && axis == 1 && info.shape[0].size > 1 &&
      !info.shape[2].is_dynamic())
    return 1;
  if (rank != 4) return guess.length;
  const size_t channel_axis = info.layout == ImageLayout::kNchw ? 1 : 3;
  return axis == channel_axis ? std::min<int64_t>(3, guess.image_side)
                              : guess.image_side;
}

Sizes KnownSizes(const Job& job) {
  Sizes sizes;
  for (const Input& input : job.inputs) {
    for (int axis = 0; input.shape && axis < input.shape->rank(); ++axis) {
      sizes.emplace(input.info.shape[axis].expression, (*input.shape)[axis]);
    }
  }
  return sizes;
}

Shape GuessShape(const TensorInfo& info, const Guess& guess, Sizes& sizes) {
  std::vector<int64_t> extents;
  for (const Dimension& dimension : info.shape) {
    const int64_t guessed = GuessSize(info, extents.size(), guess);
    extents.push_back(
        dimension.is_dynamic()
            ? sizes.emplace(dimension.expression, guessed).first->second
            : dimension.size);
  }
  return extents;
}

// Lengths that the command line has settled, which other inputs may share.
std::vector<Guess> GuessesFor(const Job& job) {
  std::vector<Guess> guesses(std::begin(kGuesses), std::end(kGuesses));
  for (const Input& input : job.inputs) {
    if (input.shape && input.shape->rank() == 2 && !IsFloat(input.info.type)) {
      guesses.insert(guesses.begin(),
                     {kGuesses[0].image_side, (*input.shape)[1]});
    }
  }
  return guesses;
}

bool NameHas(const TensorInfo& info, std::string_view word) {
  const auto lower = [](unsigned char c) { return std::tolower(c); };
  return !std::ranges::search(info.name, word, {}, lower).empty();
}

// A text model's mask of ones hides nothing, and its text is of one segment.
// Other wide integers are mostly ids, masks and counts. 0 and 1 suit the first
// two whatever the model, and a lone integer is most likely a count.
ValueRange ValidValues(const TensorInfo& info, const Shape& shape) {
  if (info.quantization.scales.empty()) {
    if (NameHas(info, "mask")) return {1, 1};
    if (NameHas(info, "type_id") || NameHas(info, "segment_id")) return {0, 0};
  }
  if (IsFloat(info.type)) return {-1, 1};
  if (ElementSize(info.type) == 1 || !info.quantization.scales.empty()) {
    return RangeOf(info.type);
  }
  return {shape.element_count() == 1 ? 1.0 : 0.0, 1};
}

void FillAtRandom(const ValueRange& range, std::mt19937& random, Array& array) {
  // The standard's distributions differ between libraries.
  for (size_t i = 0; i < array.size(); ++i) {
    const double share = std::ldexp(random(), -32);
    const double offset = IsFloat(array.type())
                              ? share * range.width()
                              : std::floor(share * (range.width() + 1));
    array.Set(i, range.lowest + offset);
  }
}

// Returns what it filled the input with.
std::string MakeUp(std::mt19937& random, Input& input) {
  Array& array = input.array.emplace(input.info.type, input.shape->extents());
  const std::vector<double>& values = input.values;
  if (values.size() > 1) {
    if (values.size() != array.size()) {
      throw UsageError(Cat("--value gives ", Quoted(input.info.name), " ",
                           values.size(), " numbers, but it takes one or ",
                           array.size()));
    }
    for (size_t i = 0; i < values.size(); ++i) array.Set(i, values[i]);
    return "the values given";
  }
  const ValueRange range =
      values.empty()
          ? input.range.value_or(ValidValues(input.info, *input.shape))
          : ValueRange{values[0], values[0]};
  FillAtRandom(range, random, array);
  return range.width() == 0
             ? Cat("filled with ", range.lowest)
             : Cat("random values in ", range.lowest, "..", range.highest);
}

// Only a run shows whether the branch that it takes admits the shapes.
Status TryToRun(Job job) {
  const std::vector<NodeInfo> nodes = ValueOf(job.model.Nodes(job.entry.name));
  if (std::ranges::count(nodes, "If", &NodeInfo::op) == 0) return {};
  std::mt19937 random(1);
  for (Input& input : job.inputs) {
    if (!input.array) MakeUp(random, input);
  }
  Executor executor = NewExecutor(job);
  SetInputs(job, 0, executor);
  const Status status = executor.Run();
  return status.code() == StatusCode::kInvalidArgument ? status : Status();
}

void TryGuesses(bool may_run, Job& job) {
  std::vector<Input*> open;
  for (Input& input : job.inputs) {
    if (!input.shape) open.push_back(&input);
  }
  if (open.empty()) return;
  const Sizes known = KnownSizes(job);
  Executor trial =
      ValueOf(job.model.NewExecutor({.entry_point = job.entry.name}));
  Status first_refusal;
  for (const Guess& guess : GuessesFor(job)) {
    Sizes sizes = known;
    for (Input* input : open) {
      input->shape = GuessShape(input->info, guess, sizes);
    }
    Status status = trial.Reserve(ShapesOf(job));
    if (status.ok() && may_run) status = TryToRun(job);
    if (status.ok()) return;
    if (first_refusal.ok()) first_refusal = status;
  }
  Check(first_refusal,
        "found no sizes for the dynamic dimensions; give --shape or --input");
}

void FillInputs(bool only_described, Job& job) {
  TryGuesses(/*may_run=*/true, job);
  std::mt19937 random(1);
  for (Input& input : job.inputs) {
    const bool is_dynamic =
        std::ranges::any_of(input.info.shape, &Dimension::is_dynamic);
    const bool may_go_without =
        only_described || (input.is_carried && !is_dynamic);
    if (input.array || (may_go_without && !input.is_described())) continue;
    Note(Cat(
        "input ", Quoted(input.info.name), " ", TypeText(input.info), ": ",
        MakeUp(random, input),
        is_dynamic ? ", and chose the shape " + input.shape->ToString() : ""));
  }
}

}  // namespace

void ChooseShapes(Job& job) { TryGuesses(/*may_run=*/false, job); }

void MakeUpInputs(Job& job) { FillInputs(/*only_described=*/false, job); }

void MakeDescribedInputs(Job& job) { FillInputs(/*only_described=*/true, job); }

}  // namespace weebill::runner
