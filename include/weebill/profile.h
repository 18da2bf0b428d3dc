#ifndef WEEBILL_PROFILE_H_
#define WEEBILL_PROFILE_H_

#include <chrono>
#include <cstdint>
#include <string>
#include <vector>

#include "weebill/info.h"
#include "weebill/tensor.h"

namespace weebill {

// The most multiply-adds that one core does in a second, with its widest
// instructions and no loads or stores. Zero on a CPU that has no such test.
struct CorePeak {
  double float32 = 0;
  double int8 = 0;
};

// Keeps the calling thread's core busy for about 40 ms.
CorePeak MeasureCorePeak();

// One of the convolutions that a chain runs as one node.
struct MemberProfile {
  std::string name;
  std::string op;
  Shape output;
  double multiply_adds = 0;  // In the last call.
};

// Sums over all the runs of a profile.
struct NodeProfile {
  // If it ran, its dimensions have the sizes of the last call.
  NodeInfo node;
  // Zero for a view, and for a branch that was not taken.
  int64_t calls = 0;
  // For If and While, without the time of the nodes inside.
  std::chrono::nanoseconds time{0};
  std::chrono::nanoseconds fastest_call{0};
  // Of products, by their definition: a kernel such as Winograd's does fewer.
  double multiply_adds = 0;
  bool multiplies_integers = false;
  std::vector<MemberProfile> members;
};

// One call of a node, or one whole run.
struct ProfileEvent {
  static constexpr int kRun = -1;

  int node = kRun;                    // Indexes `Profile::nodes`.
  std::chrono::nanoseconds start{0};  // Since profiling started.
  std::chrono::nanoseconds duration{0};
};

struct Profile {
  // The node's rate of multiply-adds, as a share of the peak of `threads`
  // cores. Zero if it has none.
  double ShareOfPeak(const NodeProfile& node, const CorePeak& peak) const;
  // The events in the JSON trace format, which Perfetto and Chrome open.
  std::string TraceJson() const;

  int64_t runs = 0;
  int threads = 1;
  // Of all runs. It is the nodes' times and `between_nodes` together.
  std::chrono::nanoseconds time{0};
  // Checking inputs, binding shapes, waking threads, and reading the clock.
  std::chrono::nanoseconds between_nodes{0};
  // In the order of `Model::Nodes`.
  std::vector<NodeProfile> nodes;
  // In the order in which they started.
  std::vector<ProfileEvent> events;
  int64_t dropped_events = 0;
};

}  // namespace weebill

#endif  // WEEBILL_PROFILE_H_
