#include "runner/commands/compare.h"

#include <cmath>
#include <map>
#include <set>

#include "runner/commands/json.h"
#include "runner/compare/rounds.h"
#include "runner/error.h"
#include "runner/reports/bench_tables.h"
#include "runner/text.h"
#include "runner/timing/machine.h"

namespace weebill::runner {
namespace {

constexpr size_t kMostNodeChanges = 5;

std::set<std::string> NodeNames(const Record& record) {
  std::set<std::string> names;
  for (const NodeInfo& node : record.nodes) names.insert(node.name);
  return names;
}

// Nodes pair up by name. Converters rename them, so the rest go together by
// operator and result.
void AddNodeTimes(const Record& record, const Record& other,
                  double NodeChange::* time,
                  std::map<std::string, NodeChange>& changes) {
  const std::set<std::string> other_names = NodeNames(other);
  for (size_t i = 0; i < record.nodes.size(); ++i) {
    const NodeInfo& node = record.nodes[i];
    const std::string key =
        other_names.contains(node.name)
            ? "name " + node.name
            : Cat("op ", node.op, Join(node.outputs, SizesText));
    NodeChange& change =
        changes.try_emplace(key, NodeChange{node.name, node.op}).first->second;
    change.*time += DistributionOf(record.node_ms[i]).p50;
  }
}

std::vector<NodeChange> LargestChanges(const Rounds& rounds) {
  std::map<std::string, NodeChange> by_key;
  AddNodeTimes(rounds.b, rounds.a, &NodeChange::b_ms, by_key);
  AddNodeTimes(rounds.a, rounds.b, &NodeChange::a_ms, by_key);
  std::multimap<double, NodeChange> by_size;
  for (const auto& [key, change] : by_key) {
    by_size.emplace(-std::abs(change.b_ms - change.a_ms), change);
  }
  std::vector<NodeChange> changes;
  for (const auto& [size, change] : by_size) {
    if (size < 0 && changes.size() < kMostNodeChanges)
      changes.push_back(change);
  }
  return changes;
}

ComparedModel Summarized(const Contender& contender, const Record& record) {
  return {contender.flags.model, ShapesOf(contender.job), record.round_ms,
          DistributionOf(record.round_ms).p50};
}

std::string VerdictText(const Comparison& result) {
  const std::string limit = Cat(100 * result.max_regression, "%");
  switch (result.verdict) {
    case Verdict::kFaster:
      return "B takes less time than A";
    case Verdict::kWithinLimit:
      return Cat("B is at most ", limit, " slower than A");
    case Verdict::kRegression:
      return Cat("B is more than ", limit, " slower than A");
    case Verdict::kInconclusive:
      break;
  }
  return Cat("noise hides whether B is more than ", limit,
             " slower than A; more --rounds may tell");
}

void PrintNodeChanges(const std::vector<NodeChange>& changes) {
  if (changes.empty()) return;
  Table table = {{"change ms", "A ms", "B ms", "operator", "node"}};
  const auto time = [](double ms) { return ms > 0 ? Fixed(ms, 4) : "none"; };
  for (const auto& [name, op, a_ms, b_ms] : changes) {
    table.push_back({(b_ms > a_ms ? "+" : "") + Fixed(b_ms - a_ms, 4),
                     time(a_ms), time(b_ms), op, Quoted(BriefName(name))});
  }
  PrintLine();
  PrintTable(table, 0);
}

void PrintDrifts(const Comparison& result) {
  PrintLine();
  if (!result.share_inputs) {
    return PrintLine(
        "no drift is shown, since the models' inputs do not match");
  }
  Table table = {{"largest drift", "RMS drift", "A's largest", "output"}};
  for (const auto& [a_name, b_name, difference] : result.drifts) {
    table.push_back(
        {Cat(difference.worst), Cat(difference.rms),
         Cat(difference.largest_magnitude()),
         Quoted(a_name) + (a_name == b_name ? "" : " and " + Quoted(b_name))});
  }
  PrintTable(table, 0);
}

void PrintComparison(const Comparison& result) {
  const auto side = [](const ComparedModel& model) {
    return Cat(MillisecondsText(model.median_ms), " ms, ", model.path, ", ",
               ShapesText(model.shapes));
  };
  const auto& [median, low, high] = result.ratio;
  PrintTable({{"A", side(result.a)},
              {"B", side(result.b)},
              {"B / A",
               Cat(Fixed(median, 3), ", and from ", Fixed(low, 3), " to ",
                   Fixed(high, 3), " with ", 100 * kConfidence,
                   "% confidence, in ", result.a.round_ms.size(), " rounds")}},
             0);
  PrintNodeChanges(result.changes);
  PrintDrifts(result);
  PrintLine();
  PrintLine(Cat(VerdictName(result.verdict), ": ", VerdictText(result)));
}

}  // namespace

const char* VerdictName(Verdict verdict) {
  constexpr const char* kNames[] = {"faster", "ok", "inconclusive",
                                    "regression"};
  return kNames[static_cast<int>(verdict)];
}

void Compare(const Flags& flags) {
  if (flags.cpus) PinToCpus(*flags.cpus);
  const Contenders both = LoadContenders(flags);
  Comparison result = {.isa = both.a.job.model.isa(),
                       .threads = flags.threads,
                       .max_regression = flags.compare.max_regression,
                       .share_inputs = both.share_inputs};
  if (both.share_inputs) result.drifts = MeasureDrifts(both.a.job, both.b.job);
  const Rounds rounds = PlayRounds(both, flags);
  result.a = Summarized(both.a, rounds.a);
  result.b = Summarized(both.b, rounds.b);
  result.ratio = EstimateRatio(rounds.ratios);
  result.verdict = VerdictOn(result.ratio, result.max_regression);
  result.changes = LargestChanges(rounds);
  flags.json ? PrintJson(result) : PrintComparison(result);
  if (result.verdict == Verdict::kRegression)
    throw Failure(VerdictText(result));
}

}  // namespace weebill::runner
