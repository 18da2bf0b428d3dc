#include "runner/reports/html.h"

#include <algorithm>
#include <filesystem>
#include <vector>

#include "runner/reports/bench_tables.h"
#include "runner/reports/charts.h"
#include "runner/text.h"

namespace weebill::runner {
namespace {

constexpr char kPageStart[] = R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; style-src 'unsafe-inline'">
<style>
:root { color-scheme: light dark; --faint: #8884; --accent: #2f7fc1 }
body { font: 14px/1.4 system-ui, sans-serif; max-width: 1200px; margin: 20px auto;
       padding: 0 20px }
h1 { font-size: 22px; margin: 0 0 8px; overflow-wrap: anywhere }
h2 { font-size: 16px; margin: 16px 0 0 }
p, small, dt, summary { opacity: .7 }
p { margin: 2px 0 6px }
dl { columns: 2 460px; margin: 0 }
dl div { display: flex; break-inside: avoid }
dt { flex: 0 0 8em }
dd { margin: 0; overflow-wrap: anywhere }
.charts { display: flex; flex-wrap: wrap; column-gap: 24px }
.charts section { flex: 1 1 420px }
text { font-size: 11px; fill: currentColor }
.grid { fill: var(--faint) } .mark { fill: currentColor } .scratch { fill: #999 }
.c0 { fill: var(--accent) } .c1 { fill: #e69f00 } .c2 { fill: #2a9d78 }
.c3 { fill: #c670a0 }
rect:hover { stroke: currentColor }
.wide { overflow-x: auto }
table { border-collapse: collapse; width: 100%; font-size: 12px;
        font-variant-numeric: tabular-nums }
th, td { text-align: left; vertical-align: top; padding: 2px 6px; white-space: nowrap;
         border-bottom: 1px solid var(--faint) }
.profile :is(th, td):nth-child(-n+6) { text-align: right }
.profile td:nth-child(3) { min-width: 70px;
    background: linear-gradient(to right, #2f7fc166 var(--bar), transparent 0) }
.profile td:nth-child(9) { white-space: normal }
.profile td:nth-child(10) { white-space: normal; overflow-wrap: anywhere;
                            min-width: 200px }
small { display: block }
</style>
)";

std::string Cells(const char* tag, const std::vector<std::string>& cells) {
  std::string html;
  for (const std::string& cell : cells) {
    html += Cat("<", tag, ">", Escaped(cell));
  }
  return html;
}

std::string SummaryHtml(const Measurement& measurement) {
  std::string html = "<dl>\n";
  for (const std::vector<std::string>& row : SummaryTable(measurement)) {
    html +=
        Cat("<div><dt>", row[0], "</dt><dd>", Escaped(row[1]), "</dd></div>\n");
  }
  return html + "</dl>\n";
}

std::string ChartsHtml(const Measurement& measurement) {
  const MemoryPlan& plan = measurement.plan;
  return Cat(
      "<div class='charts'>\n<section><h2>Latency</h2>\n",
      "<p>The last bar also holds any slower runs.</p>\n",
      HistogramSvg(measurement), "</section>\n<section><h2>Arena</h2>\n<p>",
      BytesText(plan.arena_bytes), " for ", BytesText(plan.unshared_bytes),
      " of tensors and scratch (grey), by offset and time.</p>\n",
      ArenaSvg(measurement), "</section>\n</div>\n");
}

// Many notes, as a chain has, start folded.
std::string NotesHtml(const std::vector<std::string>& notes) {
  std::string html;
  for (const std::string& note : notes) {
    html += Cat("<small>", Escaped(note), "</small>");
  }
  if (notes.size() <= 2) return html;
  return Cat("<details><summary>what it does</summary>", html, "</details>");
}

std::string ProfileHtml(const Measurement& measurement) {
  const std::vector<ProfileRow> rows = ProfileRows(measurement);
  double longest = 1e-9;  // The total, which is last, gets no bar.
  for (size_t i = 0; i + 1 < rows.size(); ++i) {
    longest = std::max(longest, rows[i].share_of_run);
  }
  std::string html =
      Cat("<h2>Profile</h2>\n<p>", Escaped(PeakText(measurement)),
          "</p>\n<div class='wide'><table class='profile'>\n<tr>",
          Cells("th", ProfileHeadings()), "\n");
  for (const ProfileRow& row : rows) {
    const double bar = &row == &rows.back() ? 0 : row.share_of_run / longest;
    html += Cat("<tr style='--bar:", Fixed(100 * bar, 1), "%'>",
                Cells("td", row.cells));
    html += NotesHtml(row.notes) + "\n";
  }
  return html + "</table></div>\n";
}

std::string ArenaChangesHtml(const Measurement& measurement) {
  if (measurement.traced_runs.empty()) return "";
  std::string html =
      "<h2>Changes of the arena</h2>\n<div class='wide'><table>\n";
  const char* tag = "th";
  for (const std::vector<std::string>& row : ArenaChangesTable(measurement)) {
    html += Cat("<tr>", Cells(tag, row), "\n");
    tag = "td";
  }
  return html + "</table></div>\n";
}

}  // namespace

std::string HtmlReport(const Measurement& measurement) {
  const std::string title =
      Escaped(Cat(std::filesystem::path(measurement.model).filename().string(),
                  ": ", MillisecondsText(measurement.latency_ms.p50), " ms"));
  return Cat(kPageStart, "<title>", title, "</title>\n<h1>", title, "</h1>\n",
             SummaryHtml(measurement), ChartsHtml(measurement),
             ProfileHtml(measurement), ArenaChangesHtml(measurement));
}

}  // namespace weebill::runner
