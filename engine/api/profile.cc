#include "weebill/profile.h"

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "ops/kernels/peak.h"

namespace weebill {
namespace {

// Names may be any bytes, and JSON must be UTF-8. So bytes that are not
// printable ASCII are spelt \xNN.
std::string JsonString(const std::string& text) {
  std::string json = "\"";
  for (const char c : absl::CHexEscape(text)) {
    if (c == '"' || c == '\\') json += '\\';
    json += c;
  }
  return json + '"';
}

// Exact, so that rounding cannot move an event out of the one around it.
std::string Microseconds(std::chrono::nanoseconds time) {
  return absl::StrCat(time.count() / 1000, ".",
                      absl::Dec(time.count() % 1000, absl::kZeroPad3));
}

// The fields that all the calls of a node share.
std::string EventFields(const NodeInfo& node, size_t index) {
  std::string names;
  for (const std::string& name : node.source_names) {
    absl::StrAppend(&names, names.empty() ? "" : ", ", name);
  }
  return absl::StrCat(
      R"("cat":"node","name":)", JsonString(node.name), R"(,"args":{"node":)",
      index, R"(,"op":)", JsonString(node.op), R"(,"kernel":)",
      JsonString(node.kernel), R"(,"source_names":)", JsonString(names), "}");
}

}  // namespace

CorePeak MeasureCorePeak() {
  return {ops::MeasureFloatPeak(), ops::MeasureInt8Peak()};
}

double Profile::ShareOfPeak(const NodeProfile& node,
                            const CorePeak& peak) const {
  const double most = (node.multiplies_integers ? peak.int8 : peak.float32) *
                      threads *
                      std::chrono::duration<double>(node.time).count();
  return most > 0 ? node.multiply_adds / most : 0;
}

std::string Profile::TraceJson() const {
  std::vector<std::string> fields = {R"("cat":"run","name":"run")"};
  for (size_t i = 0; i < nodes.size(); ++i) {
    fields.push_back(EventFields(nodes[i].node, i));
  }
  std::string json = R"({"displayTimeUnit":"ns","traceEvents":[)"
                     "\n"
                     R"({"ph":"M","pid":1,"tid":1,"name":"process_name",)"
                     R"("args":{"name":"Weebill"}})";
  for (const ProfileEvent& event : events) {
    absl::StrAppend(&json, ",\n", R"({"ph":"X","pid":1,"tid":1,"ts":)",
                    Microseconds(event.start), R"(,"dur":)",
                    Microseconds(event.duration), ",",
                    fields[event.node - ProfileEvent::kRun], "}");
  }
  return json + "\n]}\n";
}

}  // namespace weebill
