#include "runner/compare/contenders.h"

#include <algorithm>
#include <set>
#include <string>
#include <utility>

#include "runner/compare/counterparts.h"
#include "runner/loading.h"
#include "runner/made_up_inputs.h"
#include "runner/names.h"

namespace weebill::runner {
namespace {

using Names = std::set<std::string>;

// None if the model loads only with its flags.
Names NamesIn(const std::string& path) {
  const Result<Model> model = Model::Load(path, {.isa = Isa::kReference});
  Names names;
  if (!model) return names;
  for (const EntryPoint& entry : model->entry_points()) {
    names.insert(entry.name);
    for (const auto* tensors : {&entry.inputs, &entry.outputs}) {
      for (const TensorInfo& tensor : *tensors) {
        names.insert({tensor.name, tensor.tensor_name});
      }
    }
  }
  return names;
}

bool NamesOneOf(const std::string& argument, const Names& names) {
  return names.contains(argument) ||
         std::ranges::any_of(Readings(argument), [&](const Assignment& each) {
           return names.contains(each.name);
         });
}

Flags OwnFlags(Flags flags, const Names& own, const Names& other) {
  const auto is_foreign = [&](const std::string& argument) {
    return !own.empty() && !NamesOneOf(argument, own) &&
           NamesOneOf(argument, other);
  };
  for (const auto list :
       {&Flags::shapes, &Flags::constants, &Flags::outputs, &Flags::layouts,
        &Flags::carries, &Flags::inputs, &Flags::values, &Flags::ranges}) {
    std::erase_if(flags.*list, is_foreign);
  }
  if (is_foreign(flags.entry_point)) flags.entry_point.clear();
  return flags;
}

Contender LoadContender(Flags flags, bool scales_pictures) {
  if (!scales_pictures) flags.mean = flags.deviation = {};
  const Model model = LoadModel(flags);
  Job job = MakeJob(model, FindEntryPoint(model, flags.entry_point), flags);
  return {std::move(flags), std::move(job)};
}

// Gives `to` the values of `from`, and returns whether it could.
bool CopyInput(const Input& from, Input& to) {
  const std::optional<Array> real = Rearranged(*from.array, from.info, to.info);
  if (!real) return false;
  to.array = StoredValues(*real, to.info);
  to.shape = Shape(to.array->extents());
  return true;
}

// What is known of B's input passes to A's: a file, or else numbers and a
// shape. Returns whether a file did.
bool PassBack(const Input& from, Input& to) {
  if (to.array) return false;
  if (from.array) return CopyInput(from, to);
  if (!to.is_described()) {
    to.values = from.values;
    to.range = from.range;
  }
  if (from.shape && !to.shape) to.shape = CounterpartShape(from.info, to.info);
  return false;
}

// Returns whether all inputs are shared.
bool ShareInputs(Job& a, Job& b) {
  const std::vector<std::optional<size_t>> pairs =
      Counterparts(a.entry.inputs, b.entry.inputs);
  std::vector<bool> shared(pairs.size());
  for (size_t i = 0; i < pairs.size(); ++i) {
    if (pairs[i]) shared[i] = PassBack(b.inputs[*pairs[i]], a.inputs[i]);
  }
  MakeUpInputs(a);
  for (size_t i = 0; i < pairs.size(); ++i) {
    if (!pairs[i] || b.inputs[*pairs[i]].array) continue;
    Input& to = b.inputs[*pairs[i]];
    shared[i] =
        a.inputs[i].array ? CopyInput(a.inputs[i], to) : to.starts_from_zeros();
  }
  MakeUpInputs(b);
  return a.inputs.size() == b.inputs.size() &&
         std::count(shared.begin(), shared.end(), false) == 0;
}

}  // namespace

Contenders LoadContenders(const Flags& flags) {
  const Names a_names = NamesIn(flags.model);
  const Names b_names = NamesIn(flags.compare.other_model);
  const Flags a = OwnFlags(flags, a_names, b_names);
  Flags b = OwnFlags(flags, b_names, a_names);
  b.model = flags.compare.other_model;
  // A file that A takes reaches B through it, converted.
  std::erase_if(b.inputs, [&](const std::string& argument) {
    return std::ranges::count(a.inputs, argument) > 0;
  });
  Contenders both = {LoadContender(a, !a.inputs.empty() || b.inputs.empty()),
                     LoadContender(b, !b.inputs.empty())};
  both.share_inputs = ShareInputs(both.a.job, both.b.job);
  return both;
}

}  // namespace weebill::runner
