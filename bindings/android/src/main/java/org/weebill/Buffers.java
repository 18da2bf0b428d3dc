package org.weebill;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Makes buffers for native code, which takes all of their capacity. */
final class Buffers {
  private Buffers() {}

  static ByteBuffer allocate(int bytes) {
    return ByteBuffer.allocateDirect(bytes).order(ByteOrder.nativeOrder());
  }

  /** Shares the bytes from position to limit. */
  static ByteBuffer share(ByteBuffer buffer) {
    if (!buffer.isDirect()) {
      throw WeebillException.invalid(
          "the buffer is on the Java heap: make it with ByteBuffer.allocateDirect");
    }
    return buffer.slice().order(ByteOrder.nativeOrder());
  }

  /** The same, but copies a buffer that is not direct. */
  static ByteBuffer shareOrCopy(ByteBuffer buffer) {
    if (buffer.isDirect()) {
      return share(buffer);
    }
    ByteBuffer copy = allocate(buffer.remaining());
    copy.duplicate().put(buffer.duplicate());
    return copy;
  }
}
