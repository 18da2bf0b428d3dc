package org.weebill;

/** The bytes that an executor holds, by purpose. */
public final class MemoryUsage {
  // Native code fills these in.
  private long weightBytes;
  private long arenaBytes;
  private long outputBytes;
  private long stateBytes;
  private long crossingBytes;
  private long growths;
  private long shrinks;

  MemoryUsage() {}

  /** The model's, shared by all its executors. */
  public long getWeightBytes() {
    return weightBytes;
  }

  /** Activations and scratch. */
  public long getArenaBytes() {
    return arenaBytes;
  }

  public long getOutputBytes() {
    return outputBytes;
  }

  /** Variables, carried inputs, and pictures. */
  public long getStateBytes() {
    return stateBytes;
  }

  /** Values that live across control flow, or a shape that comes from data. */
  public long getCrossingBytes() {
    return crossingBytes;
  }

  /** How often the arena has grown. Its first allocation counts. */
  public long getGrowths() {
    return growths;
  }

  public long getShrinks() {
    return shrinks;
  }
}
