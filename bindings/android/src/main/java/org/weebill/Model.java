package org.weebill;

import static java.util.Objects.requireNonNull;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;

/**
 * A loaded .tflite, .onnx, .tosa or .wbm model. It is immutable, and safe to share between threads.
 * A call that fails throws {@link WeebillException}.
 */
public final class Model implements AutoCloseable {
  private final Handle handle;
  private final List<EntryPoint> entryPoints;

  // Native code fills these in.
  private EntryPoint[] entryPointArray;
  private String isa;
  private boolean fp16Arithmetic;
  private long weightBytes;
  private int cacheCode;
  private String cacheMessage;

  private Model(long address, ByteBuffer bytes) {
    handle = new Handle("model", address, Native::freeModel, bytes);
    Native.describeModel(address, this);
    entryPoints = Collections.unmodifiableList(Arrays.asList(entryPointArray));
  }

  public static Model load(String path) {
    return load(path, new LoadOptions());
  }

  /** Maps the file, which must not change while the model is in use. */
  public static Model load(String path, LoadOptions options) {
    requireNonNull(path, "path");
    return new Model(Native.loadPath(path, requireNonNull(options, "options")), null);
  }

  public static Model load(ByteBuffer bytes) {
    return load(bytes, new LoadOptions());
  }

  /**
   * Reads from the position to the limit. A direct buffer is kept, and must not change while the
   * model is in use. Any other is copied.
   */
  public static Model load(ByteBuffer bytes, LoadOptions options) {
    ByteBuffer kept = Buffers.shareOrCopy(bytes);
    return new Model(Native.loadBytes(kept, requireNonNull(options, "options")), kept);
  }

  /** Maps part of an open file, as in an APK. The descriptor may then be closed. */
  public static Model load(int descriptor, long offset, long length, LoadOptions options) {
    requireNonNull(options, "options");
    return new Model(Native.loadDescriptor(descriptor, offset, length, options), null);
  }

  public Executor newExecutor() {
    return newExecutor(new ExecutorOptions());
  }

  public Executor newExecutor(ExecutorOptions options) {
    requireNonNull(options, "options");
    long address = handle.enter();
    try {
      return new Executor(Native.newExecutor(address, options), entryPoints, handle.borrowed());
    } finally {
      handle.leave();
    }
  }

  /** There is at least one. */
  public List<EntryPoint> getEntryPoints() {
    return entryPoints;
  }

  /** Those of the first entry point. */
  public List<TensorInfo> getInputs() {
    return entryPoints.get(0).getInputs();
  }

  public List<TensorInfo> getOutputs() {
    return entryPoints.get(0).getOutputs();
  }

  /** The instruction set in use, such as "neon-dot". */
  public String getIsa() {
    return isa;
  }

  /** Whether it was asked for, and this CPU has it. */
  public boolean isFp16Arithmetic() {
    return fp16Arithmetic;
  }

  /** Packed weights, and constants that are used where they lie. */
  public long getWeightBytes() {
    return weightBytes;
  }

  /** Why the model could not be kept in {@code cacheDir}, or null. It has loaded all the same. */
  public WeebillException getCacheStatus() {
    return cacheCode == 0 ? null : WeebillException.of(cacheCode, cacheMessage);
  }

  /** Its executors go on working, and the last of them to close frees the weights. */
  @Override
  public void close() {
    handle.close(address -> {});
  }
}
