package org.weebill;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** How to run a model. */
public final class ExecutorOptions {
  private int threads = 1;
  private String entryPoint;
  private BufferPolicy bufferPolicy;
  private final Map<String, String> carriedOutputByInput = new LinkedHashMap<>();
  private final Map<String, long[]> largestShapes = new LinkedHashMap<>();
  private long timeoutNanoseconds;

  public ExecutorOptions() {}

  /** Counts the caller. From 1 to 256. Results do not depend on it. */
  public ExecutorOptions threads(int count) {
    threads = count;
    return this;
  }

  /** By default the first. The other options speak of its tensors. */
  public ExecutorOptions entryPoint(String name) {
    entryPoint = name;
    return this;
  }

  public ExecutorOptions bufferPolicy(BufferPolicy policy) {
    bufferPolicy = policy;
    return this;
  }

  /**
   * After each run, the output becomes the input, without a copy. The input starts from what it was
   * set to, or from zeros.
   */
  public ExecutorOptions carry(String output, String input) {
    if (carriedOutputByInput.putIfAbsent(input, output) != null) {
      throw WeebillException.invalid("input '" + input + "' is carried to twice");
    }
    return this;
  }

  /** Has {@link Executor#reserve} called with this shape, and any others given here. */
  public ExecutorOptions largestShape(String input, long... shape) {
    largestShapes.put(input, shape.clone());
    return this;
  }

  /** If not zero, a run that takes longer ends with {@code TIMED_OUT}. */
  public ExecutorOptions timeout(long duration, TimeUnit unit) {
    timeoutNanoseconds = unit.toNanos(duration);
    return this;
  }
}
