#ifndef WEEBILL_BINDINGS_PYTHON_CORE_INFO_H_
#define WEEBILL_BINDINGS_PYTHON_CORE_INFO_H_

// What the engine reports, as the data classes of `weebill._info`.

#include <nanobind/nanobind.h>

#include "weebill/convert.h"
#include "weebill/info.h"
#include "weebill/profile.h"

namespace weebill::python {

nanobind::object ToTensorInfo(const TensorInfo& info);
nanobind::object ToEntryPoint(const EntryPoint& entry);
nanobind::object ToNodeInfo(const NodeInfo& node);
nanobind::object ToMemoryUsage(const MemoryUsage& usage);
nanobind::object ToMemoryPlan(const MemoryPlan& plan);
nanobind::object ToProfile(const Profile& profile);
nanobind::object ToConvertReport(const ConvertReport& report);

}  // namespace weebill::python

#endif  // WEEBILL_BINDINGS_PYTHON_CORE_INFO_H_
