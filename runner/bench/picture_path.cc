#include "runner/bench/picture_path.h"

#include <string>
#include <utility>
#include <vector>

#include "runner/data/picture_input.h"
#include "runner/error.h"
#include "runner/timing/series.h"

namespace weebill::runner {
namespace {

constexpr double kLongestPicturePathSeconds = 2;

struct PictureFeed {
  size_t index;
  std::string bytes;
  DecodedPicture picture;
  std::optional<Array> array;
};

// As an app would: copied out, and dequantized.
void ReadOutputs(const Job& job, const Executor& executor) {
  for (size_t i = 0; i < job.entry.outputs.size(); ++i) {
    const Array stored(ValueOf(executor.Output(i)));
    const TensorInfo& info = job.entry.outputs[i];
    if (!info.quantization.scales.empty()) RealValues(stored, info);
  }
}

}  // namespace

std::optional<PicturePath> TimePicturePath(const Job& job, const Flags& flags,
                                           int64_t runs, Executor& executor) {
  std::vector<PictureFeed> feeds;
  for (size_t i = 0; i < job.inputs.size(); ++i) {
    const std::string& bytes = job.inputs[i].picture_bytes;
    if (!bytes.empty()) feeds.push_back({i, bytes});
  }
  if (feeds.empty()) return std::nullopt;

  std::vector<double> decode, preprocess, run, read;
  const Schedule schedule = {.runs = runs,
                             .max_seconds = kLongestPicturePathSeconds};
  const Series totals = RunSeries(schedule, "timing pictures", [&](int64_t) {
    const Clock::time_point start = Clock::now();
    Clock::time_point last = start;
    const auto lap = [&](std::vector<double>& samples) {
      const Clock::time_point now = Clock::now();
      samples.push_back(Milliseconds(now - std::exchange(last, now)));
    };
    for (PictureFeed& feed : feeds) {
      const Input& input = job.inputs[feed.index];
      feed.picture = DecodeForInput(feed.bytes, input.path, input.info);
    }
    lap(decode);
    for (PictureFeed& feed : feeds) {
      const Input& input = job.inputs[feed.index];
      feed.array = Preprocess(feed.picture, input.path, input.info,
                              {flags.mean, flags.deviation})
                       .array;
      Check(executor.SetInput(feed.index, feed.array->View()));
    }
    lap(preprocess);
    Check(executor.Run());
    lap(run);
    ReadOutputs(job, executor);
    lap(read);
    return Milliseconds(last - start);
  });
  return PicturePath{std::ssize(run),
                     DistributionOf(decode),
                     DistributionOf(preprocess),
                     DistributionOf(run),
                     DistributionOf(read),
                     DistributionOf(totals.samples_ms)};
}

}  // namespace weebill::runner
