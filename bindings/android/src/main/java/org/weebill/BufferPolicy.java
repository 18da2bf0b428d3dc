package org.weebill;

import static java.util.Objects.requireNonNull;

/**
 * When a buffer grows and shrinks. Asked for n bytes at capacity c, it grows to max(n, c *
 * growthFactor) if n is above c. If n is below c * shrinkThreshold for shrinkAfter runs in a row,
 * it shrinks to the largest of those requests. The values are checked when the policy is used.
 */
public final class BufferPolicy {
  private double growthFactor = 1.25;
  private double shrinkThreshold = 0.25;
  private int shrinkAfter = 64;

  /** 1.25, 0.25 and 64, whatever the process-wide default is. */
  public BufferPolicy() {}

  /** A copy of the policy of executors that are given none. */
  public static BufferPolicy getDefault() {
    BufferPolicy policy = new BufferPolicy();
    Native.defaultBufferPolicy(policy);
    return policy;
  }

  public static void setDefault(BufferPolicy policy) {
    Native.setDefaultBufferPolicy(requireNonNull(policy, "policy"));
  }

  /** From 1 to 4. */
  public BufferPolicy growthFactor(double factor) {
    growthFactor = factor;
    return this;
  }

  /** From 0, which is never, to 1. */
  public BufferPolicy shrinkThreshold(double threshold) {
    shrinkThreshold = threshold;
    return this;
  }

  /** 1 or more. */
  public BufferPolicy shrinkAfter(int runs) {
    shrinkAfter = runs;
    return this;
  }

  public double getGrowthFactor() {
    return growthFactor;
  }

  public double getShrinkThreshold() {
    return shrinkThreshold;
  }

  public int getShrinkAfter() {
    return shrinkAfter;
  }
}
