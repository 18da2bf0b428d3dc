#include "runner/reports/charts.h"

#include <algorithm>
#include <array>
#include <tuple>
#include <vector>

#include "runner/reports/bench_tables.h"
#include "runner/text.h"

namespace weebill::runner {
namespace {

// The plot's size, and the room for labels around it.
constexpr double kPlotWidth = 460;
constexpr double kPlotHeight = 190;
constexpr char kViewBox[] = "-70 -20 560 235";
constexpr int kTicks = 4;
constexpr int kBins = 46;
constexpr int kBlockColours = 4;

// Both coordinates go from 0 to 1, from the bottom left of the plot.
struct Spot {
  double x;
  double y;
};

std::string PlaceOf(Spot spot) {
  return Cat(" x='", Fixed(spot.x * kPlotWidth, 1), "' y='",
             Fixed((1 - spot.y) * kPlotHeight, 1), "'");
}

std::string Box(Spot from, Spot to, const std::string& style,
                const std::string& tip = "") {
  constexpr double kThinnest = 0.7;
  return Cat(
      "<rect class='", style, "'", PlaceOf({from.x, to.y}), " width='",
      Fixed(std::max((to.x - from.x) * kPlotWidth, kThinnest), 1), "' height='",
      Fixed(std::max((to.y - from.y) * kPlotHeight, kThinnest), 1), "'>",
      tip.empty() ? "" : Cat("<title>", Escaped(tip), "</title>"), "</rect>\n");
}

std::string Label(Spot spot, const char* anchor, const std::string& text) {
  return Cat("<text text-anchor='", anchor, "'", PlaceOf(spot), ">", text,
             "</text>\n");
}

// The grid, with milliseconds along the bottom. `y_label` takes a height.
template <typename YLabel>
std::string OpenChart(const char* title, double first_ms, double last_ms,
                      YLabel y_label) {
  std::string svg = Cat("<svg role='img' aria-label='", title, "' viewBox='",
                        kViewBox, "'>\n");
  for (int i = 0; i <= kTicks; ++i) {
    const double share = static_cast<double>(i) / kTicks;
    svg += Box({0, share}, {1, share}, "grid");
    svg += Label({-0.015, share - 0.02}, "end", y_label(share));
    svg += Label({share, -0.09}, "middle",
                 MillisecondsText(first_ms + share * (last_ms - first_ms)) +
                     (i == 0 ? " ms" : ""));
  }
  return svg;
}

// When each node starts in a mean run, and last of all when the run ends.
std::vector<double> NodeStarts(const Profile& profile) {
  std::vector<double> starts = {0};
  for (const NodeProfile& node : profile.nodes) {
    starts.push_back(starts.back() + Milliseconds(node.time) / profile.runs);
  }
  return starts;
}

}  // namespace

std::string Escaped(std::string_view text) {
  std::string escaped;
  for (const char c : Printable(text)) {
    const bool is_markup =
        std::string_view("&<>\"'").find(c) != std::string::npos;
    escaped += is_markup ? Cat("&#", int{c}, ";") : std::string(1, c);
  }
  return escaped;
}

std::string HistogramSvg(const Measurement& measurement) {
  const Distribution& latency = measurement.latency_ms;
  // A long tail would squeeze the rest into one bar, so the last bin takes it.
  const double span = std::max(
      std::min(latency.max - latency.min, 3 * (latency.p90 - latency.min)),
      latency.min / 100 + 1e-6);
  const auto x_of = [&](double ms) {
    return std::min((ms - latency.min) / span, 1.0);
  };
  std::array<int64_t, kBins> counts = {};
  for (const double sample : measurement.series.samples_ms) {
    ++counts[std::min(static_cast<int>(x_of(sample) * kBins), kBins - 1)];
  }
  const int64_t top = (std::ranges::max(counts) + kTicks - 1) / kTicks * kTicks;
  std::string svg =
      OpenChart("Histogram of latency", latency.min, latency.min + span,
                [&](double share) { return Fixed(share * top, 0) + " runs"; });
  for (int bin = 0; bin < kBins; ++bin) {
    if (counts[bin] == 0) continue;
    const double left = static_cast<double>(bin) / kBins;
    svg +=
        Box({left, 0},
            {left + 0.9 / kBins, static_cast<double>(counts[bin]) / top}, "c0",
            Cat(counts[bin], " runs from ",
                MillisecondsText(latency.min + left * span), " ms"));
  }
  for (const auto& [name, ms, anchor] :
       {std::tuple("p50", latency.p50, "end"),
        std::tuple("p90", latency.p90, "start")}) {
    svg += Box({x_of(ms), 0}, {x_of(ms), 1.02}, "mark");
    svg += Label({x_of(ms), 1.04}, anchor, name);
  }
  return svg + "</svg>\n";
}

std::string ArenaSvg(const Measurement& measurement) {
  const std::vector<double> starts = NodeStarts(*measurement.profile);
  const double end = std::max(starts.back(), 1e-6);
  const double top = std::max<size_t>(measurement.plan.arena_bytes, 1);
  std::string svg =
      OpenChart("The arena, as offset against time", 0, end, [&](double share) {
        return BytesText(static_cast<size_t>(share * top));
      });
  int count = 0;
  for (const ArenaBlock& block : measurement.plan.blocks) {
    svg += Box(
        {starts[block.first_node] / end, block.offset / top},
        {starts[block.last_node + 1] / end, (block.offset + block.bytes) / top},
        block.is_scratch ? "scratch" : Cat("c", count++ % kBlockColours),
        Cat(block.is_scratch ? "scratch of " : "", block.name, ": ",
            BytesText(block.bytes), ", nodes ", block.first_node, " to ",
            block.last_node));
  }
  return svg + "</svg>\n";
}

}  // namespace weebill::runner
