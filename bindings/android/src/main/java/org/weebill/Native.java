package org.weebill;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * The calls into the JNI library, and its calls back. It reads and fills the private fields of this
 * package's classes by name. Buffers are direct, and are taken whole.
 */
final class Native {
  static {
    System.loadLibrary("weebill_jni");
  }

  private Native() {}

  static native String version();

  static native void forwardLog();

  static native void defaultBufferPolicy(BufferPolicy result);

  static native void setDefaultBufferPolicy(BufferPolicy policy);

  static native long loadPath(String path, LoadOptions options);

  static native long loadBytes(ByteBuffer bytes, LoadOptions options);

  static native long loadDescriptor(int descriptor, long offset, long length, LoadOptions options);

  static native void describeModel(long model, Model result);

  static native void freeModel(long model);

  static native long newExecutor(long model, ExecutorOptions options);

  static native void freeExecutor(long executor);

  static native int selectedEntryPoint(long executor);

  static native void selectEntryPoint(long executor, int index);

  static native void setInput(long executor, int index, Tensor tensor);

  static native void setPicture(
      long executor, int index, Picture picture, PictureOptions options, PictureTransform result);

  static native void setOutput(long executor, int index, ByteBuffer buffer);

  static native void run(long executor);

  static native Tensor output(long executor, int index);

  static native void cancel(long executor);

  static native void trim(long executor);

  static native void resetState(long executor);

  static native byte[] saveState(long executor);

  static native void loadState(long executor, ByteBuffer state);

  static native void bindShapes(long executor);

  static native void reserve(long executor, Map<String, long[]> largest);

  static native void setBufferPolicy(long executor, BufferPolicy policy);

  static native void memoryUsage(long executor, MemoryUsage result);

  // JNI's own strings are in modified UTF-8, which spells some characters differently, and a
  // model's names need not be UTF-8 at all.
  private static byte[] encode(String text) {
    if (text.indexOf('\0') >= 0) {
      throw WeebillException.invalid("'" + text.replace("\0", "\\0") + "' has a null character");
    }
    try {
      ByteBuffer encoded = UTF_8.newEncoder().encode(CharBuffer.wrap(text));
      byte[] bytes = new byte[encoded.remaining()];
      encoded.get(bytes);
      return bytes;
    } catch (CharacterCodingException e) {
      throw WeebillException.invalid("'" + text + "' has half of a surrogate pair");
    }
  }

  private static String decode(byte[] bytes) {
    return new String(bytes, UTF_8);
  }

  // Keys and values by turns.
  private static Object[] flatten(Map<String, ?> map) {
    List<Object> items = new ArrayList<>();
    for (Map.Entry<String, ?> entry : map.entrySet()) {
      String name = requireNonNull(entry.getKey(), "a name is null");
      items.add(name);
      items.add(requireNonNull(entry.getValue(), "the value for '" + name + "' is null"));
    }
    return items.toArray();
  }

  private static int ordinal(Enum<?> value) {
    return value.ordinal();
  }

  private static Tensor allocateTensor(int type, long[] shape) {
    return Tensor.allocate(ElementType.values()[type], shape);
  }

  private static void fail(int status, String message) {
    throw WeebillException.of(status, message);
  }

  private static void log(int level, String message) {
    Weebill.log(Weebill.LogLevel.values()[level], message);
  }
}
