#ifndef WEEBILL_RUNNER_REPORTS_BENCH_TABLES_H_
#define WEEBILL_RUNNER_REPORTS_BENCH_TABLES_H_

// What `bench` found, in words, for the terminal and for the HTML report.

#include <cstddef>
#include <string>
#include <vector>

#include "runner/bench/measurement.h"
#include "runner/text.h"

namespace weebill::runner {

// With more decimals for a shorter time.
std::string MillisecondsText(double milliseconds);

// TFLite's converter joins many names with semicolons. If that is long, the
// first.
std::string BriefName(const std::string& name);

// Pairs of a name and a value.
Table SummaryTable(const Measurement& measurement);

// These start with a row of headings.
Table SweepTable(const std::vector<Measurement>& measurements);
Table ArenaChangesTable(const Measurement& measurement);

// Times and counts are for one run.
struct ProfileRow {
  double share_of_run = 0;
  std::vector<std::string> cells;
  // The chain's members, the names fused into it, and why it is slow.
  std::vector<std::string> notes;
};

std::vector<std::string> ProfileHeadings();
// The nodes that ran, the time between them, and the whole.
std::vector<ProfileRow> ProfileRows(const Measurement& measurement);
std::string PeakText(const Measurement& measurement);

void PrintProfile(const Measurement& measurement);

}  // namespace weebill::runner

#endif  // WEEBILL_RUNNER_REPORTS_BENCH_TABLES_H_
