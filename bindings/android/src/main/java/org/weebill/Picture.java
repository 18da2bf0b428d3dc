package org.weebill;

import static java.util.Objects.requireNonNull;

import java.nio.ByteBuffer;

/** A camera frame or a photo, for {@link Executor#setPicture}. */
public final class Picture {
  /**
   * Each sample is a byte, and names give their order in memory. Alpha is not read. Chroma has half
   * the width and height, rounded up. In the order of the C API's numbers.
   */
  public enum PixelFormat {
    RGB,
    BGR,
    RGBA,
    BGRA,
    GREY,
    /** Two planes: Y, and pairs of U and V. */
    NV12,
    /** Two planes: Y, and pairs of V and U. */
    NV21,
    /** Three planes: Y, U and V. I420, and Android's YUV_420_888. */
    YUV420
  }

  /** In full range Y runs from 0 to 255, and in video range from 16 to 235. */
  public enum YuvEncoding {
    /** JPEG, and Android's cameras. */
    BT601_FULL,
    BT601_VIDEO,
    BT709_FULL,
    BT709_VIDEO
  }

  /** The bytes of a buffer from its position to its limit. One that is not direct is copied. */
  public static final class Plane {
    private final ByteBuffer buffer;
    private final int rowStride;
    private final int pixelStride;

    /** Strides are in bytes, from one row or pixel to the next. 0 means that there is no gap. */
    public Plane(ByteBuffer buffer, int rowStride, int pixelStride) {
      this.buffer = Buffers.shareOrCopy(buffer);
      this.rowStride = rowStride;
      this.pixelStride = pixelStride;
    }
  }

  private final PixelFormat format;
  private final int width;
  private final int height;
  private final Plane[] planes;
  private YuvEncoding encoding = YuvEncoding.BT601_FULL;

  /** A frame in one block without gaps. The chroma of YUV follows the last row of Y. */
  public Picture(PixelFormat format, int width, int height, ByteBuffer pixels) {
    this(format, width, height, new Plane(pixels, 0, 0));
  }

  public Picture(PixelFormat format, int width, int height, Plane... planes) {
    if (planes.length < 1 || planes.length > 3) {
      throw WeebillException.invalid("a picture has 1 to 3 planes, not " + planes.length);
    }
    this.format = requireNonNull(format, "format");
    this.width = width;
    this.height = height;
    this.planes = planes.clone();
    for (Plane plane : this.planes) {
      requireNonNull(plane, "plane");
    }
  }

  /** {@code BT601_FULL} by default. */
  public Picture encoding(YuvEncoding encoding) {
    this.encoding = requireNonNull(encoding, "encoding");
    return this;
  }

  public int getWidth() {
    return width;
  }

  public int getHeight() {
    return height;
  }

  // Android frees a closed image's buffers. A read from Java then throws, but a native one would
  // not.
  void checkAccessible() {
    for (Plane plane : planes) {
      if (plane.buffer.hasRemaining()) {
        plane.buffer.get(0);
      }
    }
  }
}
