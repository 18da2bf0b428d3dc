// Calls of the public API in any order, with arguments that may be wrong. They
// keep only the rules that the library cannot check, such as that bound memory
// stays alive.

#include <algorithm>
#include <deque>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "tests/fuzz/mutation/part.h"
#include "tests/fuzz/targets/harness.h"
#include "tests/fuzz/targets/made_up_picture.h"
#include "tests/fuzz/targets/targets.h"

namespace weebill::fuzz {
namespace {

// After this, each call is the seed of its name and arguments. The first makes
// the options for loading.
constexpr std::string_view kCallsMark = "\n-calls-\n";
using CallSeed = uint32_t;
constexpr size_t kMostCalls = 40;

int64_t AnyExtent(Dice& dice) {
  return dice.OneIn(20) ? dice.ExtremeInteger(8) : dice.Of({0, 1, 2, 5, 6, 9});
}

Shape AnyShape(const TensorInfo& info, Dice& dice) {
  const Shape usual = ShapeOf(info, AnyExtent(dice));
  std::vector<int64_t> extents(usual.begin(), usual.end());
  if (dice.OneIn(30)) extents.push_back(1);
  if (!extents.empty() && dice.OneIn(8)) dice.Among(extents) = AnyExtent(dice);
  return extents;
}

InputShapes AnyShapes(const EntryPoint& entry, Dice& dice) {
  InputShapes shapes;
  for (const TensorInfo& info : entry.inputs) {
    shapes[info.name] = dice.OneIn(4) ? AnyShape(info, dice) : ShapeOf(info, 6);
  }
  return shapes;
}

int64_t AnyIndex(size_t count, Dice& dice) {
  return dice.OneIn(20) ? dice.ExtremeInteger(8) : dice.Below(count);
}

TensorInfo AnyOf(const std::vector<TensorInfo>& infos, Dice& dice) {
  return infos.empty() ? TensorInfo{} : dice.Among(infos);
}

BufferPolicy AnyPolicy(Dice& dice) {
  BufferPolicy policy;
  Succeeded(
      policy.set_growth_factor(dice.Of({1.0f, 4.0f, dice.ExtremeFloat()})));
  Succeeded(policy.set_shrink_threshold(dice.Of({1.0f, dice.ExtremeFloat()})));
  Succeeded(policy.set_shrink_after(dice.Of({-1, 1, 1, 2})));
  return policy;
}

class Caller {
 public:
  void Load(std::span<const std::byte> file, Dice& dice) {
    LoadOptions options = {.limits = kTightLimits};
    Result<Model> loaded = Model::Load(file, options);
    if (!Succeeded(loaded.status())) return;
    model_ = *loaded;
    if (dice.OneIn(2)) {
      do ChangeOption(options, dice);
      while (dice.OneIn(2));
      loaded = Model::Load(file, options);
      if (Succeeded(loaded.status())) model_ = *loaded;
    }
    NewExecutor(dice);
  }

  void Call(Dice& dice) {
    if (!model_) return;
    if (!executor_) return NewExecutor(dice);
    using C = Caller;
    const auto call = dice.Of(
        {&C::SetInputs, &C::SetInputs, &C::SetInput, &C::FeedBack,
         &C::SetOutput, &C::SetPicture, &C::Run, &C::Run, &C::Run, &C::RunLists,
         &C::ChangeState, &C::ChangeMemory, &C::Watch, &C::Switch});
    (this->*call)(dice);
  }

 private:
  const EntryPoint& entry() const { return executor_->entry_point(); }

  TensorView NewTensor(ElementType type, const Shape& shape, Dice& dice) {
    return tensors_.emplace_back(type, shape, !dice.OneIn(8), dice).view();
  }

  void ChangeOption(LoadOptions& options, Dice& dice) {
    const TensorInfo input = AnyOf(model_->inputs(), dice);
    const Shape shape = AnyShape(input, dice);
    switch (dice.Below(7)) {
      case 0:
        options.isa = dice.Of({Isa::kReference, Isa::kPortable});
        break;
      case 1:
        options.shapes[input.name] = {shape.begin(), shape.end()};
        for (int64_t& extent : options.shapes[input.name]) {
          if (dice.OneIn(2)) extent = kDynamic;
        }
        break;
      case 2:
        options.constants[input.name] = NewTensor(input.type, shape, dice);
        break;
      case 3:
        if (const auto nodes = model_->Nodes(); nodes && !nodes->empty()) {
          options.outputs.push_back(
              AnyOf(dice.Among(*nodes).outputs, dice).name);
        }
        break;
      case 4:
        options.layouts[dice.Of({input, AnyOf(model_->outputs(), dice)}).name] =
            dice.Of({ImageLayout::kNchw, ImageLayout::kNhwc});
        break;
      case 5:
        options.float_inputs = dice.OneIn(2);
        options.float_outputs = dice.OneIn(2);
        break;
      default:
        options.limits.max_memory_bytes = dice.Below(size_t{1} << 12);
    }
  }

  void NewExecutor(Dice& dice) {
    const EntryPoint& entry = dice.Among(model_->entry_points());
    ExecutorOptions options = {.threads = dice.Of({1, 1, 1, 1, 1, 1, 3, 0}),
                               .entry_point = entry.name,
                               .timeout = kRunTimeout};
    if (dice.OneIn(2)) options.buffer_policy = AnyPolicy(dice);
    if (dice.OneIn(4)) options.largest_shapes = AnyShapes(entry, dice);
    while (dice.OneIn(3)) {
      options.carry.push_back(
          {AnyOf(entry.outputs, dice).name, AnyOf(entry.inputs, dice).name});
    }
    Result<Executor> made = model_->NewExecutor(options);
    if (!Succeeded(made.status())) return;
    executor_ = *std::move(made);
    SetInputs(dice);
  }

  void Switch(Dice& dice) {
    if (dice.OneIn(3)) return NewExecutor(dice);
    const size_t count = model_->entry_points().size();
    Succeeded(executor_->SelectEntryPoint(AnyIndex(count, dice)));
    Succeeded(model_->Nodes(AnyIndex(count, dice)).status());
  }

  void SetInputs(Dice& dice) {
    const int64_t extent = AnyExtent(dice);
    for (const TensorInfo& info : entry().inputs) {
      Succeeded(executor_->SetInput(
          info.name, NewTensor(info.type, ShapeOf(info, extent), dice)));
    }
  }

  void SetInput(Dice& dice) {
    const TensorInfo info = AnyOf(entry().inputs, dice);
    const ElementType type =
        dice.OneIn(8) ? static_cast<ElementType>(dice.Below(16)) : info.type;
    const TensorView tensor = NewTensor(info.type, AnyShape(info, dice), dice);
    Succeeded(executor_->SetInput(
        AnyIndex(entry().inputs.size(), dice),
        {type, tensor.shape(), dice.OneIn(20) ? nullptr : tensor.data(),
         tensor.bytes()}));
  }

  // An output's view ends with the next run, so the inputs are then replaced.
  void FeedBack(Dice& dice) {
    const Result<TensorView> output =
        executor_->Output(AnyIndex(entry().outputs.size(), dice));
    if (!Succeeded(output.status())) return;
    const size_t input = dice.Below(entry().inputs.size());
    if (!Succeeded(executor_->SetInput(input, *output))) return;
    Run(dice);
    Succeeded(executor_->SetInput(
        input, NewTensor(output->type(), output->shape(), dice)));
  }

  void SetOutput(Dice& dice) {
    const size_t index = dice.Below(entry().outputs.size());
    if (index >= entry().outputs.size()) return;
    const TensorInfo& info = entry().outputs[index];
    std::vector<char>& memory =
        tensors_.emplace_back(info.type, AnyShape(info, dice), true, dice)
            .bytes();
    Succeeded(executor_->SetOutput(
        index, dice.OneIn(4) ? nullptr : memory.data(), memory.size()));
  }

  void SetPicture(Dice& dice) {
    const MadeUpPicture frame(dice);
    Succeeded(executor_
                  ->SetPicture(AnyIndex(entry().inputs.size(), dice),
                               frame.picture, frame.options)
                  .status());
  }

  void Run(Dice&) {
    if (Succeeded(executor_->Run())) CheckOutputs(*executor_);
  }

  void RunLists(Dice& dice) {
    const size_t count = dice.Below(4);
    const int64_t extent = dice.Below(6);
    std::deque<TensorList> lists;
    std::vector<const TensorList*> inputs;
    for (const TensorInfo& info : entry().inputs) {
      std::vector<TensorView> samples(count + (dice.OneIn(20) ? 1 : 0));
      for (size_t i = 0; i < samples.size(); ++i) {
        samples[i] = NewTensor(info.type, ShapeOf(info, extent + i), dice);
      }
      Succeeded(lists.emplace_back().Assign(samples));
      inputs.push_back(dice.OneIn(30) ? nullptr : &lists.back());
    }
    if (!Succeeded(executor_->Run(inputs, list_outputs_))) return;
    for (size_t i = 0; i < list_outputs_.size(); ++i) {
      for (size_t sample = 0; sample < list_outputs_[i].size(); ++sample) {
        CheckTensor(list_outputs_[i][sample], entry().outputs[i]);
      }
    }
  }

  void ChangeState(Dice& dice) {
    if (dice.OneIn(4)) return void(Succeeded(executor_->ResetState()));
    if (state_.empty() || dice.OneIn(3)) {
      const Result<std::vector<std::byte>> saved = executor_->SaveState();
      if (Succeeded(saved.status())) state_ = *saved;
    }
    std::vector<std::byte> state = state_;
    while (!state.empty() && dice.OneIn(2)) {
      dice.Among(state) = static_cast<std::byte>(dice.ExtremeInteger(1));
    }
    if (dice.OneIn(8)) state.resize(dice.Below(state.size() + 9));
    Succeeded(executor_->LoadState(state));
  }

  void ChangeMemory(Dice& dice) {
    if (dice.OneIn(2)) executor_->Trim();
    if (dice.OneIn(3)) Succeeded(executor_->BindShapes());
    if (dice.OneIn(3)) Succeeded(executor_->Reserve(AnyShapes(entry(), dice)));
    if (dice.OneIn(3)) Succeeded(executor_->SetBufferPolicy(AnyPolicy(dice)));
    Succeeded(executor_->MemoryUsage().status());
    Succeeded(executor_->MemoryPlan().status());
  }

  // An observer may call back into the executor, in the middle of a run.
  void Watch(Dice& dice) {
    if (dice.OneIn(3)) Succeeded(executor_->StopProfiling().status());
    if (dice.OneIn(3)) Succeeded(executor_->StartProfiling(dice.Below(9)));
    TensorObserver observer;
    if (dice.OneIn(2)) {
      observer = [this, dice](const TensorInfo& info,
                              const TensorView& tensor) mutable {
        CheckTensor(tensor, info);
        if (dice.OneIn(8)) executor_->Cancel();
        if (dice.OneIn(4)) executor_->Trim();
        Require(executor_->Run().code() == StatusCode::kBusy,
                "a running executor is busy");
      };
    }
    Succeeded(executor_->SetObserver(observer));
  }

  std::deque<MadeUpTensor> tensors_;
  std::optional<Model> model_;
  std::optional<Executor> executor_;
  std::vector<TensorList> list_outputs_;
  std::vector<std::byte> state_;
};

}  // namespace

bool FuzzCalls(std::string_view input) {
  const size_t mark = input.rfind(kCallsMark);
  if (mark == std::string_view::npos) {
    Dice dice(std::hash<std::string_view>()(input));
    return FuzzCalls(MutateCalls(input, dice));
  }
  const std::string_view calls = input.substr(mark + kCallsMark.size());
  Caller caller;
  for (size_t i = 0; i < std::min(calls.size() / sizeof(CallSeed), kMostCalls);
       ++i) {
    Dice dice(ValueAt<CallSeed>(calls, i * sizeof(CallSeed)));
    i == 0 ? caller.Load(std::as_bytes(std::span(input).first(mark)), dice)
           : caller.Call(dice);
  }
  return true;
}

std::string MutateCalls(std::string_view input, Dice& dice) {
  const size_t mark = std::min(input.rfind(kCallsMark), input.size());
  std::string calls(
      input.substr(std::min(mark + kCallsMark.size(), input.size())));
  const bool is_bare = calls.empty();
  calls.resize(kMostCalls * sizeof(CallSeed));
  for (size_t at = 0; at < calls.size(); at += sizeof(CallSeed)) {
    if (!is_bare && !dice.OneIn(4)) continue;
    calls.replace(at, sizeof(CallSeed), BytesOf<CallSeed>(dice.Below(1 << 30)));
  }
  return std::string(input.substr(0, mark)).append(kCallsMark).append(calls);
}

}  // namespace weebill::fuzz
