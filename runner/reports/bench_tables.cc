#include "runner/reports/bench_tables.h"

#include <functional>
#include <map>
#include <utility>

#include "runner/names.h"
#include "runner/timing/machine.h"

namespace weebill::runner {
namespace {

std::string DistributionText(const Distribution& times) {
  return Cat("min ", MillisecondsText(times.min), ", mean ",
             MillisecondsText(times.mean), ", p50 ",
             MillisecondsText(times.p50), ", p90 ", MillisecondsText(times.p90),
             ", p99 ", MillisecondsText(times.p99), ", max ",
             MillisecondsText(times.max));
}

std::string PicturePathText(const PicturePath& path) {
  return Cat("decode ", MillisecondsText(path.decode.p50), ", preprocess ",
             MillisecondsText(path.preprocess.p50), ", run ",
             MillisecondsText(path.run.p50), ", read outputs ",
             MillisecondsText(path.read_outputs.p50), ", total ",
             MillisecondsText(path.total.p50), " (medians of ", path.runs, ")");
}

void AddModeRows(const Measurement& m, Table& table) {
  const size_t runs = m.series.samples_ms.size();
  if (m.executors > 1) {
    table.push_back({"executors", Cat(m.executors, " at once, with ",
                                      Fixed(m.runs_per_second, 1),
                                      " runs a second together")});
  }
  if (m.schedule.rate_hz > 0) {
    table.push_back({"rate", Cat(m.schedule.rate_hz, " Hz, with ",
                                 m.series.skipped_ticks, " ticks skipped")});
  }
  if (m.deadline_ms) {
    table.push_back(
        {"deadline", Cat(*m.deadline_ms, " ms, missed by ", m.deadline_misses,
                         " of ", runs, " runs")});
  }
  if (m.picture_path) {
    table.push_back({"picture ms", PicturePathText(*m.picture_path)});
  }
  if (!m.traced_runs.empty()) {
    table.push_back({"arena changes", Cat(m.memory.growths, " growths, ",
                                          m.memory.shrinks, " shrinks")});
  }
}

std::string CountText(double count) {
  if (count == 0) return "";
  if (count >= 1e9) return Fixed(count / 1e9, 2) + "G";
  if (count >= 1e6) return Fixed(count / 1e6, 2) + "M";
  return count >= 1e3 ? Fixed(count / 1e3, 1) + "k" : Fixed(count, 0);
}

std::string ShareText(double share) { return Fixed(100 * share, 1) + "%"; }

std::string QuotedBrief(const std::string& name) {
  return Quoted(BriefName(name));
}

// Weights and biases are left out.
std::string FlowText(const NodeInfo& node) {
  std::vector<TensorInfo> inputs = node.inputs;
  std::erase_if(inputs, [](const TensorInfo& t) { return t.is_constant; });
  return Join(inputs, SizesText, ",") + " > " +
         Join(node.outputs, SizesText, ",");
}

std::vector<std::string> NotesOn(const NodeProfile& row) {
  const NodeInfo& node = row.node;
  std::vector<std::string> notes;
  notes.reserve(row.members.size());
  for (const MemberProfile& member : row.members) {
    notes.push_back(Cat("member ", member.op, " > ",
                        Join(member.output, std::identity(), "x"), ", ",
                        CountText(member.multiply_adds), " multiply-adds, ",
                        QuotedBrief(member.name)));
  }
  if (!row.members.empty()) notes.push_back("kernels: " + node.kernel);
  std::vector<std::string> others = node.source_names;
  std::erase(others, node.name);
  for (const MemberProfile& member : row.members)
    std::erase(others, member.name);
  if (!others.empty())
    notes.push_back("fused with " + Join(others, QuotedBrief));
  if (!node.why_not_fused.empty()) {
    notes.push_back("not fused: " + node.why_not_fused);
  }
  if (!node.why_reference.empty()) {
    notes.push_back("reference loop: " + node.why_reference);
  }
  return notes;
}

// The cells from the time to the share of the peak.
ProfileRow TimeRow(const Measurement& m, const std::string& label,
                   const NodeProfile& row) {
  const Profile& profile = *m.profile;
  const double share = Milliseconds(row.time) / Milliseconds(profile.time);
  const double of_peak = profile.ShareOfPeak(row, m.peak);
  const double calls = static_cast<double>(row.calls) / profile.runs;
  return {
      share,
      {label, Fixed(Milliseconds(row.time) / profile.runs, 4), ShareText(share),
       calls > 0 ? Cat(calls) : "", CountText(row.multiply_adds / profile.runs),
       of_peak > 0 ? ShareText(of_peak) : ""}};
}

// A chain's members and kernels are in its notes.
std::string OperatorOf(const NodeProfile& row) {
  return row.members.empty() ? row.node.op : "Chain";
}

Table OperatorTable(const Measurement& m) {
  std::map<std::pair<std::string, bool>, NodeProfile> sums;
  for (const NodeProfile& row : m.profile->nodes) {
    if (row.calls == 0) continue;
    const std::string op = Split(OperatorOf(row), '+')[0];
    NodeProfile& sum = sums[{op, row.multiplies_integers}];
    sum.calls += row.calls;
    sum.time += row.time;
    sum.multiply_adds += row.multiply_adds;
    sum.multiplies_integers = row.multiplies_integers;
  }
  std::multimap<double, std::vector<std::string>, std::greater<>> rows;
  for (const auto& [key, sum] : sums) {
    ProfileRow row = TimeRow(m, key.first + (key.second ? " int" : ""), sum);
    rows.emplace(row.share_of_run, std::move(row.cells));
  }
  Table table = {{"operator", "ms", "share", "calls", "mul-adds", "of peak"}};
  for (const auto& [share, cells] : rows) table.push_back(cells);
  return table;
}

}  // namespace

std::string MillisecondsText(double milliseconds) {
  return Fixed(milliseconds, milliseconds < 0.1 ? 4 : 3);
}

std::string BriefName(const std::string& name) {
  constexpr size_t kLongestWholeName = 80;
  const size_t end = name.find(';');
  if (name.size() <= kLongestWholeName || end == std::string::npos) return name;
  return name.substr(0, end) + ";...";
}

Table SummaryTable(const Measurement& m) {
  Table table = {
      {"model", m.model},
      {"inputs", ShapesText(m.shapes)},
      {"cpu", CpuName()},
      {"isa", IsaName(m.isa)},
      {"threads", Cat(m.threads)},
      {"runs", Cat(m.series.samples_ms.size(), ", after the first and ",
                   m.warmup_ms.size(), " to warm up")},
      {"load ms", MillisecondsText(m.load_ms)},
      {"first run ms", MillisecondsText(m.first_run_ms)},
      {"latency ms", DistributionText(m.latency_ms)},
      {"cpu ms", MillisecondsText(m.cpu_ms_per_run) + " a run"},
      {"memory", Cat("arena ", BytesText(m.memory.arena_bytes), ", weights ",
                     BytesText(m.memory.weight_bytes), ", peak resident ",
                     BytesText(m.peak_rss_bytes))}};
  AddModeRows(m, table);
  return table;
}

Table SweepTable(const std::vector<Measurement>& measurements) {
  Table table = {{"threads", "p50 ms", "p90 ms", "cpu ms", "arena", "inputs"}};
  for (const Measurement& m : measurements) {
    table.push_back({Cat(m.threads), MillisecondsText(m.latency_ms.p50),
                     MillisecondsText(m.latency_ms.p90),
                     MillisecondsText(m.cpu_ms_per_run),
                     BytesText(m.memory.arena_bytes), ShapesText(m.shapes)});
  }
  return table;
}

Table ArenaChangesTable(const Measurement& m) {
  Table table = {{"run", "ms", "arena", "", "inputs"}};
  for (size_t i = 0; i < m.traced_runs.size(); ++i) {
    const size_t bytes = m.traced_runs[i].arena_bytes;
    const char* change = "starts";
    if (i > 0) {
      const size_t before = m.traced_runs[i - 1].arena_bytes;
      if (bytes == before) continue;
      change = bytes > before ? "grows" : "shrinks";
    }
    table.push_back({Cat(i), MillisecondsText(m.series.samples_ms[i]),
                     BytesText(bytes), change,
                     ShapesText(m.traced_runs[i].shapes)});
  }
  return table;
}

std::vector<std::string> ProfileHeadings() {
  return {"node",    "ms",       "share",  "calls",  "mul-adds",
          "of peak", "operator", "kernel", "shapes", "name"};
}

std::vector<ProfileRow> ProfileRows(const Measurement& m) {
  const Profile& profile = *m.profile;
  std::vector<ProfileRow> rows;
  // It multiplies integers if most of its nodes' products do.
  NodeProfile whole = {.time = profile.time};
  double integer_products = 0;
  for (size_t i = 0; i < profile.nodes.size(); ++i) {
    const NodeProfile& node = profile.nodes[i];
    if (node.calls == 0) continue;
    whole.multiply_adds += node.multiply_adds;
    if (node.multiplies_integers) integer_products += node.multiply_adds;
    ProfileRow& row = rows.emplace_back(TimeRow(m, Cat(i), node));
    row.cells.insert(
        row.cells.end(),
        {std::string(node.node.depth, '.') + OperatorOf(node),
         node.members.empty() ? node.node.kernel
                              : Cat(node.members.size(), " members"),
         FlowText(node.node), BriefName(node.node.name)});
    row.notes = NotesOn(node);
  }
  whole.multiplies_integers = 2 * integer_products > whole.multiply_adds;
  rows.push_back(TimeRow(m, "rest", {.time = profile.between_nodes}));
  rows.back().cells.emplace_back("between nodes");
  rows.push_back(TimeRow(m, "total", whole));
  return rows;
}

std::string PeakText(const Measurement& m) {
  return Cat(
      "Means of ", m.profile->runs, " runs. This core's peak is ",
      Fixed(m.peak.float32 / 1e9, 1), "G float and ",
      Fixed(m.peak.int8 / 1e9, 1), "G int8 multiply-adds a second",
      m.threads > 1 ? Cat("; shares are of ", m.threads, " cores.") : ".");
}

void PrintProfile(const Measurement& measurement) {
  const std::vector<ProfileRow> rows = ProfileRows(measurement);
  Table table = {ProfileHeadings()};
  for (const ProfileRow& row : rows) table.push_back(row.cells);
  const std::vector<std::string> lines = AlignedLines(table);
  PrintLine();
  PrintLine(PeakText(measurement));
  PrintLine(lines[0]);
  for (size_t i = 0; i < rows.size(); ++i) {
    PrintLine(lines[i + 1]);
    for (const std::string& note : rows[i].notes) PrintLine("         " + note);
  }
  PrintLine();
  PrintTable(OperatorTable(measurement), 0);
}

}  // namespace weebill::runner
