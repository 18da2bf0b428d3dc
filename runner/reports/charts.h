#ifndef WEEBILL_RUNNER_REPORTS_CHARTS_H_
#define WEEBILL_RUNNER_REPORTS_CHARTS_H_

#include <string>
#include <string_view>

#include "runner/bench/measurement.h"

namespace weebill::runner {

// Any bytes, as the text of an HTML or SVG element.
std::string Escaped(std::string_view text);

// SVG elements, which take their colours from the page's style sheet.
std::string HistogramSvg(const Measurement& measurement);
// Each block of the arena, as its offsets against the time of the profile.
std::string ArenaSvg(const Measurement& measurement);

}  // namespace weebill::runner

#endif  // WEEBILL_RUNNER_REPORTS_CHARTS_H_
