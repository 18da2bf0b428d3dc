package org.weebill;

import java.util.LinkedHashMap;
import java.util.Map;

/**
 * How to load a model. A name is a signature name or a tensor name. It applies in each entry point
 * that has it, and one that none has is an error.
 */
public final class LoadOptions {
  private static final int DEFAULT_LIMIT = -1;

  private String isa;
  private final Map<String, long[]> shapes = new LinkedHashMap<>();
  private final Map<String, Tensor> constants = new LinkedHashMap<>();
  private String[] outputs = {};
  private final Map<String, ImageLayout> layouts = new LinkedHashMap<>();
  private boolean floatInputs;
  private boolean floatOutputs;
  private boolean fp16Arithmetic;
  private int threads = 1;
  private String cacheDir;
  private long maxMemoryBytes = DEFAULT_LIMIT;
  private long maxFoldedBytes = DEFAULT_LIMIT;
  private int maxNodes = DEFAULT_LIMIT;
  private int maxNesting = DEFAULT_LIMIT;

  public LoadOptions() {}

  /** The richest instruction set to use, such as "neon-dot". */
  public LoadOptions isa(String name) {
    isa = name;
    return this;
  }

  /**
   * Replaces an input's shape, in the file's own order of axes. A number pins a dimension, and
   * {@link TensorInfo#DYNAMIC} frees one.
   */
  public LoadOptions shape(String input, long... shape) {
    shapes.put(input, shape.clone());
    return this;
  }

  /** Fixes an input to a constant, which is copied at load. It is then no input. */
  public LoadOptions constant(String input, Tensor value) {
    constants.put(input, value);
    return this;
  }

  /** Chooses the outputs. Any tensor may be one. */
  public LoadOptions outputs(String... names) {
    outputs = names.clone();
    return this;
  }

  /** The layout in which the app passes or receives an image of rank 4. */
  public LoadOptions layout(String name, ImageLayout layout) {
    layouts.put(name, layout);
    return this;
  }

  /** Takes float32 in place of each quantized input. */
  public LoadOptions floatInputs(boolean enabled) {
    floatInputs = enabled;
    return this;
  }

  /** Returns float32 in place of each quantized output. */
  public LoadOptions floatOutputs(boolean enabled) {
    floatOutputs = enabled;
    return this;
  }

  /** Lets float products multiply in fp16, on Arm CPUs that can. It costs accuracy and range. */
  public LoadOptions fp16Arithmetic(boolean enabled) {
    fp16Arithmetic = enabled;
    return this;
  }

  /** How many threads may pack weights. */
  public LoadOptions threads(int count) {
    threads = count;
    return this;
  }

  /**
   * A folder of the app's own. The model is kept there as a .wbm, and from its second load starts
   * as quickly as one.
   */
  public LoadOptions cacheDir(String path) {
    cacheDir = path;
    return this;
  }

  /** For the packed weights, and again for each executor's buffers together. */
  public LoadOptions maxMemoryBytes(long bytes) {
    maxMemoryBytes = checkLimit("maxMemoryBytes", bytes);
    return this;
  }

  /** For constants that are computed or expanded at load. */
  public LoadOptions maxFoldedBytes(long bytes) {
    maxFoldedBytes = checkLimit("maxFoldedBytes", bytes);
    return this;
  }

  public LoadOptions maxNodes(int count) {
    maxNodes = (int) checkLimit("maxNodes", count);
    return this;
  }

  /** Of If and While, and other calls of subgraphs. */
  public LoadOptions maxNesting(int depth) {
    maxNesting = (int) checkLimit("maxNesting", depth);
    return this;
  }

  private static long checkLimit(String name, long limit) {
    if (limit < 0) {
      throw WeebillException.invalid(name + " is " + limit + ", but must not be negative");
    }
    return limit;
  }
}
