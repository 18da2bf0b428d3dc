#include "runner/commands/convert.h"

#include "runner/commands/json.h"
#include "runner/error.h"
#include "runner/inputs.h"
#include "runner/loading.h"
#include "runner/made_up_inputs.h"
#include "runner/text.h"

namespace weebill::runner {
namespace {

// Runs the source and the new file once, on the same inputs.
std::vector<Drift> MeasureDrift(const Flags& flags) {
  const Model source = LoadModel(flags);
  Job job = MakeJob(source, FindEntryPoint(source, flags.entry_point), flags);
  MakeUpInputs(job);
  Job converted = job;
  converted.model = ValueOf(Model::Load(flags.destination));
  return MeasureDrifts(job, converted);
}

void PrintConversion(const Conversion& conversion, bool float16) {
  const ConvertReport& report = conversion.report;
  PrintLine(Cat("wrote ", conversion.path, ", ", BytesText(report.file_bytes)));
  if (!float16) return;
  PrintLine(Cat(report.float16_weights,
                " weights became float16, and moved by at most ",
                report.largest_weight_error));
  for (const Drift& drift : conversion.drifts) {
    PrintLine(Cat("output ", Quoted(drift.a_name), " drifts by at most ",
                  drift.difference.worst, ", where its largest magnitude is ",
                  drift.difference.largest_magnitude()));
  }
}

}  // namespace

void ConvertModel(const Flags& flags) {
  if (flags.isa || flags.fp16_arithmetic || !flags.cache_dir.empty()) {
    throw UsageError(
        "--isa, --fp16-arithmetic and --cache-dir act when a model is loaded, "
        "and convert cannot store them");
  }
  if (!flags.inputs.empty() && !flags.float16_weights) {
    throw UsageError(
        "convert uses --input only to measure the drift of --float16-weights");
  }
  const Loading loading = LoadingOf(flags);
  const Result<ConvertReport> report = Convert(
      flags.model, flags.destination, {loading.options, flags.float16_weights});
  const std::string& message = report.status().message();
  if (message.starts_with(flags.destination + ": ")) throw Failure(message);
  CheckLoaded(report.status(), flags);

  Conversion conversion = {flags.destination, *report};
  try {
    if (report->float16_weights > 0) conversion.drifts = MeasureDrift(flags);
  } catch (const Failure& failure) {
    // Not every model runs on made-up inputs, and the file is good.
    if (!flags.inputs.empty()) throw;
    Note(Cat("to measure the drift, give --input: ", failure.what()));
  }
  flags.json ? PrintJson(conversion)
             : PrintConversion(conversion, flags.float16_weights);
}

}  // namespace weebill::runner
