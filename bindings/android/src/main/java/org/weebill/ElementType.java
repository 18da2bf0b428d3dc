package org.weebill;

/** The type of a tensor's elements. In the order of the C API's numbers. */
public enum ElementType {
  FLOAT32(4),
  FLOAT16(2),
  FLOAT64(8),
  INT8(1),
  UINT8(1),
  INT16(2),
  UINT16(2),
  INT32(4),
  UINT32(4),
  INT64(8),
  UINT64(8),
  BOOL(1),
  COMPLEX64(8);

  private final int size;

  ElementType(int size) {
    this.size = size;
  }

  /** In bytes. */
  public int getSize() {
    return size;
  }
}
