#ifndef WEEBILL_OPS_KERNELS_INNER_LOOP_H_
#define WEEBILL_OPS_KERNELS_INNER_LOOP_H_

// For a function whose sums fill the registers. On x86, this pass of GCC's
// copies them about, and so spills them.
#if defined(__x86_64__) && !defined(__clang__)
#define WEEBILL_KEEP_SUMS_IN_PLACE [[gnu::optimize("no-tree-coalesce-vars")]]
#else
#define WEEBILL_KEEP_SUMS_IN_PLACE
#endif

#endif  // WEEBILL_OPS_KERNELS_INNER_LOOP_H_
