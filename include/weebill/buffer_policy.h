#ifndef WEEBILL_BUFFER_POLICY_H_
#define WEEBILL_BUFFER_POLICY_H_

#include "weebill/status.h"

namespace weebill {

// When a buffer grows and shrinks. Asked for n bytes at capacity c, it grows to
// max(n, c * growth_factor) if n is above c. If n is below c * shrink_threshold
// for `shrink_after` runs in a row, it shrinks to the largest of those
// requests.
class BufferPolicy {
 public:
  // 1.25, 0.25 and 64, whatever the process-wide default is.
  BufferPolicy();

  // The policy of executors and lists that are given none. It starts from
  // WEEBILL_GROWTH_FACTOR, WEEBILL_SHRINK_THRESHOLD and WEEBILL_SHRINK_AFTER,
  // and a bad value there is an error until `SetDefault` is called. Both are
  // safe from any thread.
  static Result<BufferPolicy> Default();
  static void SetDefault(const BufferPolicy& policy);

  double growth_factor() const { return growth_factor_; }
  double shrink_threshold() const { return shrink_threshold_; }
  int shrink_after() const { return shrink_after_; }

  // A value out of range is an error, and changes nothing.
  Status set_growth_factor(double factor);        // 1 to 4.
  Status set_shrink_threshold(double threshold);  // 0 (never) to 1.
  Status set_shrink_after(int runs);              // 1 or more.

 private:
  double growth_factor_;
  double shrink_threshold_;
  int shrink_after_;
};

}  // namespace weebill

#endif  // WEEBILL_BUFFER_POLICY_H_
