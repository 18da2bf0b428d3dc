package org.weebill;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;

/**
 * A row-major tensor in a direct buffer. The garbage collector owns the memory, so a tensor stays
 * valid whatever becomes of the executor.
 */
public final class Tensor {
  private final ElementType type;
  private final long[] shape;
  private final ByteBuffer buffer;

  private Tensor(ElementType type, long[] shape, ByteBuffer buffer) {
    this.type = type;
    this.shape = shape.clone();
    this.buffer = buffer;
  }

  /** A tensor of zeros. */
  public static Tensor allocate(ElementType type, long... shape) {
    return new Tensor(type, shape, Buffers.allocate(byteCount(type, shape)));
  }

  /**
   * Shares a direct buffer from its position on, which may be longer than the shape needs. It must
   * be in the CPU's byte order, which a new buffer is not: call {@code
   * order(ByteOrder.nativeOrder())}.
   */
  public static Tensor wrap(ByteBuffer buffer, ElementType type, long... shape) {
    ByteBuffer shared = Buffers.share(buffer);
    int bytes = byteCount(type, shape);
    if (shared.capacity() < bytes) {
      throw WeebillException.invalid(
          describe(type, shape) + " needs " + bytes + " bytes, but " + shared.capacity()
              + " remain in the buffer");
    }
    if (type.getSize() > 1 && buffer.order() != ByteOrder.nativeOrder()) {
      throw WeebillException.invalid(
          "the buffer is " + buffer.order() + ": call order(ByteOrder.nativeOrder()) first");
    }
    shared.limit(bytes);
    return new Tensor(type, shape, Buffers.share(shared));
  }

  /** Copies the values. */
  public static Tensor of(float[] values, long... shape) {
    Tensor tensor = holding(values.length, ElementType.FLOAT32, shape);
    tensor.buffer.asFloatBuffer().put(values);
    return tensor;
  }

  public static Tensor of(int[] values, long... shape) {
    Tensor tensor = holding(values.length, ElementType.INT32, shape);
    tensor.buffer.asIntBuffer().put(values);
    return tensor;
  }

  public static Tensor of(long[] values, long... shape) {
    Tensor tensor = holding(values.length, ElementType.INT64, shape);
    tensor.buffer.asLongBuffer().put(values);
    return tensor;
  }

  /** Copies the bytes of elements of any type, such as {@code INT8} or {@code BOOL}. */
  public static Tensor of(byte[] bytes, ElementType type, long... shape) {
    Tensor tensor = allocate(type, shape);
    tensor.requireLength(bytes.length, tensor.buffer.capacity(), "bytes");
    tensor.getBuffer().put(bytes);
    return tensor;
  }

  public ElementType getType() {
    return type;
  }

  public long[] getShape() {
    return shape.clone();
  }

  public int getElementCount() {
    return buffer.capacity() / type.getSize();
  }

  /** A new view of the elements, to read or write, at position 0 and in the CPU's byte order. */
  public ByteBuffer getBuffer() {
    return Buffers.share(buffer);
  }

  /** A copy of the elements, which must be {@code FLOAT32}. */
  public float[] toFloatArray() {
    float[] values = new float[countOf(ElementType.FLOAT32)];
    buffer.asFloatBuffer().get(values);
    return values;
  }

  public int[] toIntArray() {
    int[] values = new int[countOf(ElementType.INT32)];
    buffer.asIntBuffer().get(values);
    return values;
  }

  public long[] toLongArray() {
    long[] values = new long[countOf(ElementType.INT64)];
    buffer.asLongBuffer().get(values);
    return values;
  }

  /** A copy of the bytes of elements of any type. */
  public byte[] toByteArray() {
    byte[] bytes = new byte[buffer.capacity()];
    getBuffer().get(bytes);
    return bytes;
  }

  @Override
  public String toString() {
    return describe(type, shape);
  }

  private static Tensor holding(int count, ElementType type, long[] shape) {
    Tensor tensor = allocate(type, shape);
    tensor.requireLength(count, tensor.getElementCount(), "elements");
    return tensor;
  }

  private void requireLength(int given, int needed, String unit) {
    if (given != needed) {
      throw WeebillException.invalid(
          this + " has " + needed + " " + unit + ", but the array has " + given);
    }
  }

  private int countOf(ElementType wanted) {
    if (type != wanted) {
      throw WeebillException.invalid("the tensor is " + this + ", not " + wanted);
    }
    return getElementCount();
  }

  private static int byteCount(ElementType type, long[] shape) {
    // A double is exact in the range that matters, and does not wrap beyond it.
    double bytes = type.getSize();
    for (long extent : shape) {
      if (extent < 0) {
        throw WeebillException.invalid(describe(type, shape) + " has a negative extent");
      }
      bytes *= extent;
    }
    if (bytes > Integer.MAX_VALUE) {
      throw new WeebillException(
          StatusCode.RESOURCE_EXHAUSTED,
          describe(type, shape) + " is more than the 2 GiB that a Java buffer holds");
    }
    return (int) bytes;
  }

  private static String describe(ElementType type, long[] shape) {
    return type + Arrays.toString(shape);
  }
}
