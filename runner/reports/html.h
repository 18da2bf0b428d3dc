#ifndef WEEBILL_RUNNER_REPORTS_HTML_H_
#define WEEBILL_RUNNER_REPORTS_HTML_H_

#include <string>

#include "runner/bench/measurement.h"

namespace weebill::runner {

// One page that needs no other file, and has no script. The measurement must
// have a profile.
std::string HtmlReport(const Measurement& measurement);

}  // namespace weebill::runner

#endif  // WEEBILL_RUNNER_REPORTS_HTML_H_
