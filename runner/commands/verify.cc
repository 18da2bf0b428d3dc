#include "runner/commands/verify.h"

#include <map>
#include <vector>

#include "runner/commands/agreement.h"
#include "runner/commands/expect.h"
#include "runner/commands/json.h"
#include "runner/error.h"
#include "runner/loading.h"
#include "runner/made_up_inputs.h"
#include "runner/text.h"

namespace weebill::runner {
namespace {

struct Seen {
  std::string name;
  bool is_quantized = false;
  Array array;
};

// The tensors of one run.
struct Trace {
  std::vector<Seen> computed;  // In order.
  std::vector<Seen> outputs;
};

Seen Copy(const TensorInfo& info, const TensorView& tensor) {
  return {info.tensor_name.empty() ? info.name : info.tensor_name,
          !info.quantization.scales.empty(), Array(tensor)};
}

Trace TraceRun(Executor& executor, const char* path) {
  Trace trace;
  // No exception may pass through the library, so the observer keeps it.
  std::exception_ptr failure;
  size_t bytes = 0;
  Check(executor.SetObserver([&](const TensorInfo& info, TensorView tensor) {
    if (failure) return;
    try {
      trace.computed.push_back(Copy(info, tensor));
      bytes += sizeof(Seen) + trace.computed.back().array.bytes().size();
      if (bytes > Limits().max_memory_bytes) {
        throw Failure(Cat("a run computes over ", BytesText(bytes),
                          " of tensors, which is too much to compare"));
      }
    } catch (const std::exception&) {
      failure = std::current_exception();
      executor.Cancel();
    }
  }));
  const Status status = executor.Run();
  Check(executor.SetObserver(nullptr));
  if (failure) std::rethrow_exception(failure);
  Check(status, path);
  for (const TensorInfo& info : executor.entry_point().outputs) {
    trace.outputs.push_back(
        Copy(info, ValueOf(executor.Output(trace.outputs.size()))));
  }
  return trace;
}

struct Pair {
  const Seen* tuned;
  const Seen* reference;
};

std::map<std::string, std::vector<const Seen*>> ByName(const Trace& trace) {
  std::map<std::string, std::vector<const Seen*>> by_name;
  for (const Seen& seen : trace.computed) by_name[seen.name].push_back(&seen);
  return by_name;
}

// A name recurs in a loop, or where a file repeats it. Its tensors pair up in
// turn only if fusion has left as many, of the same type and shape.
std::vector<Pair> PairUp(const Trace& tuned, const Trace& reference) {
  auto tuned_by_name = ByName(tuned);
  auto reference_by_name = ByName(reference);
  std::map<std::string, size_t> turns;
  std::vector<Pair> pairs;
  for (const Seen& seen : tuned.computed) {
    const std::vector<const Seen*>& namesakes = reference_by_name[seen.name];
    if (namesakes.size() != tuned_by_name[seen.name].size()) continue;
    const Seen* other = namesakes[turns[seen.name]++];
    if (other->array.type() == seen.array.type() &&
        other->array.extents() == seen.array.extents()) {
      pairs.push_back({&seen, other});
    }
  }
  for (size_t i = 0; i < tuned.outputs.size(); ++i) {
    pairs.push_back({&tuned.outputs[i], &reference.outputs[i]});
  }
  return pairs;
}

std::string ProducerOf(const std::string& tensor, const Job& job) {
  for (const NodeInfo& node : ValueOf(job.model.Nodes(job.entry.name))) {
    for (const TensorInfo& output : node.outputs) {
      if (output.name == tensor) return Cat(node.op, " (", node.kernel, ")");
    }
  }
  return "";
}

Verification ComparePaths(const Job& tuned_job, const Model& reference_model,
                          int runs) {
  Executor tuned = NewExecutor(tuned_job);
  ExecutorOptions options = tuned_job.options;
  options.realtime = false;
  Executor reference = ValueOf(reference_model.NewExecutor(options));
  SetInputs(tuned_job, 0, tuned);
  SetInputs(tuned_job, 0, reference);

  Verification result = {.isa = tuned_job.model.isa()};
  AgreementJudge judge(tuned_job.model.fp16_arithmetic());
  for (int run = 0; run < runs; ++run) {
    const Trace tuned_trace = TraceRun(tuned, "the tuned path");
    const Trace reference_trace = TraceRun(reference, "the reference path");
    for (const auto& [seen, expected] : PairUp(tuned_trace, reference_trace)) {
      ++result.compared;
      const std::optional<std::string> how =
          judge.Judge(seen->array, expected->array, seen->is_quantized);
      result.identical = judge.all_identical() && !how;
      if (how) {
        result.departure = {seen->name, ProducerOf(seen->name, tuned_job), run,
                            *how};
        return result;
      }
      if (judge.is_drifting() && !result.drifts_from) {
        result.drifts_from = seen->name;
      }
    }
  }
  return result;
}

void Print(const Verification& result) {
  if (result.drifts_from) {
    PrintLine(Cat("integers round differently from ",
                  Quoted(*result.drifts_from),
                  " on, so later tensors are judged by their RMS distance"));
  }
  if (const std::optional<Departure>& departure = result.departure) {
    PrintLine(Cat("tensor ", Quoted(departure->tensor), " departs in run ",
                  departure->run, ": ", departure->how));
    if (!departure->node.empty()) PrintLine("it comes from " + departure->node);
    return;
  }
  PrintLine(Cat("ok: ", IsaName(result.isa), " agrees with the reference path ",
                result.identical ? "exactly " : "", "in all ", result.compared,
                " comparisons"));
}

}  // namespace

void Verify(const Flags& flags) {
  if (!flags.expectations.empty()) return VerifyExpected(flags);
  const Model model = LoadModel(flags);
  Job job = MakeJob(model, FindEntryPoint(model, flags.entry_point), flags);
  MakeUpInputs(job);
  Flags reference_flags = flags;
  reference_flags.isa = Isa::kReference;
  reference_flags.fp16_arithmetic = false;
  const Verification result =
      ComparePaths(job, LoadModel(reference_flags), flags.runs.value_or(1));
  flags.json ? PrintJson(result) : Print(result);
  if (result.departure) {
    throw Failure(Cat(IsaName(result.isa),
                      " departs from the reference path at ",
                      Quoted(result.departure->tensor)));
  }
}

}  // namespace weebill::runner
