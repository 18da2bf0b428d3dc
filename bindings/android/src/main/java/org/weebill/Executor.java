package org.weebill;

import static java.util.Objects.requireNonNull;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.LongConsumer;
import java.util.function.LongFunction;

/**
 * Runs a model, and owns the memory and state for it. One thread uses it at a time, and a second
 * gets {@code BUSY}; only {@link #cancel}, {@link #trim} and {@link #close} may be called
 * alongside. A call that fails throws {@link WeebillException}, and leaves it usable, with the
 * state that it had. Inputs and outputs go by index, signature name or tensor name.
 */
public final class Executor implements AutoCloseable {
  /** The Java memory that one entry point's native side points to. */
  private static final class Bindings {
    final int inputCount;
    // Inputs, and then outputs.
    final Object[] bound;
    // The last outputs may lie in memory that has since been replaced.
    final Object[] ofLastRun;

    Bindings(EntryPoint entryPoint) {
      inputCount = entryPoint.getInputs().size();
      bound = new Object[inputCount + entryPoint.getOutputs().size()];
      ofLastRun = new Object[bound.length];
    }
  }

  private final Handle handle;
  private final List<EntryPoint> entryPoints;
  // It covers a native call and the change to `bindings` together.
  private final AtomicBoolean busy = new AtomicBoolean();
  private volatile Bindings[] bindings;
  private volatile int selected;

  Executor(long address, List<EntryPoint> entryPoints, Object modelBytes) {
    Bindings[] all = new Bindings[entryPoints.size()];
    for (int i = 0; i < all.length; ++i) {
      all[i] = new Bindings(entryPoints.get(i));
    }
    selected = Native.selectedEntryPoint(address);
    handle = new Handle("executor", address, Native::freeExecutor, new Object[] {modelBytes, all});
    this.entryPoints = entryPoints;
    bindings = all;
  }

  /**
   * The other calls then speak of this entry point. Each keeps its own inputs and outputs, and all
   * share the variables.
   */
  public void selectEntryPoint(int index) {
    use(
        address -> {
          Native.selectEntryPoint(address, checkIndex(index, entryPoints, "entry point"));
          selected = index;
        });
  }

  public void selectEntryPoint(String name) {
    List<String> names = new ArrayList<>();
    for (EntryPoint entryPoint : entryPoints) {
      names.add(entryPoint.getName());
    }
    if (!names.contains(name)) {
      throw notFound("entry point '" + name + "'", names);
    }
    selectEntryPoint(names.indexOf(name));
  }

  public EntryPoint getEntryPoint() {
    return entryPoints.get(selected);
  }

  /**
   * Binds a tensor, in any shape that the model admits, until it is replaced. Each run reads it
   * anew, and none writes to it.
   */
  public void setInput(int index, Tensor tensor) {
    requireNonNull(tensor, "tensor");
    use(
        address -> {
          Native.setInput(address, checkInput(index), tensor);
          bindings[selected].bound[index] = tensor;
        });
  }

  public void setInput(String name, Tensor tensor) {
    setInput(findInput(name), tensor);
  }

  /** Fills an image input from a picture, which is read only during the call. */
  public PictureTransform setPicture(int index, Picture picture, PictureOptions options) {
    requireNonNull(options, "options");
    picture.checkAccessible();
    return call(
        address -> {
          PictureTransform transform = new PictureTransform();
          Native.setPicture(address, checkInput(index), picture, options, transform);
          bindings[selected].bound[index] = null;
          return transform;
        });
  }

  public PictureTransform setPicture(String name, Picture picture, PictureOptions options) {
    return setPicture(findInput(name), picture, options);
  }

  public PictureTransform setPicture(int index, Picture picture) {
    return setPicture(index, picture, new PictureOptions());
  }

  public PictureTransform setPicture(String name, Picture picture) {
    return setPicture(findInput(name), picture);
  }

  /**
   * Has runs write an output straight to a direct buffer, from its position on and in the CPU's
   * byte order. It must overlap no input. Null goes back to the executor's own memory.
   */
  public void setOutput(int index, ByteBuffer buffer) {
    if (buffer != null && buffer.isReadOnly()) {
      throw WeebillException.invalid("the buffer for an output is read-only");
    }
    ByteBuffer shared = buffer == null ? null : Buffers.share(buffer);
    use(
        address -> {
          Native.setOutput(address, checkOutput(index), shared);
          Bindings current = bindings[selected];
          current.bound[current.inputCount + index] = shared;
        });
  }

  public void setOutput(String name, ByteBuffer buffer) {
    setOutput(findOutput(name), buffer);
  }

  public void run() {
    use(
        address -> {
          Native.run(address);
          Bindings current = bindings[selected];
          System.arraycopy(current.bound, 0, current.ofLastRun, 0, current.bound.length);
        });
  }

  /** A copy of a result of the last run, if it succeeded. {@link #setOutput} needs no copy. */
  public Tensor output(int index) {
    return call(address -> Native.output(address, checkOutput(index)));
  }

  public Tensor output(String name) {
    return output(findOutput(name));
  }

  /** Ends any run in progress with {@code CANCELLED}. From any thread, even once closed. */
  public void cancel() {
    useAlongside(Native::cancel);
  }

  /**
   * Frees all but state and the last outputs: now, or when the call in progress ends. From any
   * thread, even once closed, so it suits {@code onTrimMemory}.
   */
  public void trim() {
    useAlongside(Native::trim);
  }

  /**
   * Zeroes the variables, reruns the model's initialisers, and returns carried inputs to their
   * start.
   */
  public void resetState() {
    use(Native::resetState);
  }

  /** The variables and carried inputs, for an executor of the same model and options. */
  public byte[] saveState() {
    return call(Native::saveState);
  }

  public void loadState(byte[] state) {
    ByteBuffer copy = Buffers.shareOrCopy(ByteBuffer.wrap(state));
    use(address -> Native.loadState(address, copy));
  }

  /** Checks the bound inputs' shapes and sizes the buffers for them, as a run does by itself. */
  public void bindShapes() {
    use(Native::bindShapes);
  }

  /**
   * Allocates for these input shapes now, and keeps the policy from shrinking below. Inputs with no
   * dynamic dimension may be left out.
   */
  public void reserve(Map<String, long[]> largest) {
    requireNonNull(largest, "largest");
    use(address -> Native.reserve(address, largest));
  }

  public void setBufferPolicy(BufferPolicy policy) {
    requireNonNull(policy, "policy");
    use(address -> Native.setBufferPolicy(address, policy));
  }

  public MemoryUsage memoryUsage() {
    MemoryUsage usage = new MemoryUsage();
    use(address -> Native.memoryUsage(address, usage));
    return usage;
  }

  /**
   * Cancels the run in progress, if any, waits for it to end, and frees the executor. From any
   * thread. Later calls throw {@link IllegalStateException}.
   */
  @Override
  public void close() {
    handle.close(Native::cancel);
    bindings = null;
  }

  private <T> T call(LongFunction<T> body) {
    long address = handle.enter();
    boolean acquired = busy.compareAndSet(false, true);
    try {
      if (!acquired) {
        throw new WeebillException(StatusCode.BUSY, "another thread is using the executor");
      }
      return body.apply(address);
    } finally {
      if (acquired) {
        busy.set(false);
      }
      handle.leave();
    }
  }

  private void use(LongConsumer body) {
    call(
        address -> {
          body.accept(address);
          return null;
        });
  }

  private void useAlongside(LongConsumer body) {
    long address = handle.tryEnter();
    if (address != 0) {
      try {
        body.accept(address);
      } finally {
        handle.leave();
      }
    }
  }

  private int findInput(String name) {
    return find(name, getEntryPoint().getInputs(), "input");
  }

  private int findOutput(String name) {
    return find(name, getEntryPoint().getOutputs(), "output");
  }

  private int checkInput(int index) {
    return checkIndex(index, getEntryPoint().getInputs(), "input");
  }

  private int checkOutput(int index) {
    return checkIndex(index, getEntryPoint().getOutputs(), "output");
  }

  private static int find(String name, List<TensorInfo> tensors, String kind) {
    int byTensorName = -1;
    for (int i = 0; i < tensors.size(); ++i) {
      if (name.equals(tensors.get(i).getName())) {
        return i;
      }
      if (byTensorName < 0 && name.equals(tensors.get(i).getTensorName())) {
        byTensorName = i;
      }
    }
    if (byTensorName < 0) {
      throw notFound(kind + " '" + name + "'", tensors);
    }
    return byTensorName;
  }

  private static int checkIndex(int index, List<?> choices, String kind) {
    if (index < 0 || index >= choices.size()) {
      throw notFound(kind + " " + index, choices);
    }
    return index;
  }

  private static WeebillException notFound(String what, List<?> choices) {
    return new WeebillException(StatusCode.NOT_FOUND, "there is no " + what + " among " + choices);
  }
}
