package android.media;

import android.graphics.ImageFormat;
import java.nio.ByteBuffer;

/** A stand-in, laid out as cameras do: rows are padded but for the last, and chroma has gaps. */
public final class Image {
  public static final class Plane {
    private final ByteBuffer buffer;
    private final int rowStride;
    private final int pixelStride;

    Plane(byte[] nv12, int start, int rows, int width, int pixelStride) {
      rowStride = width + 24;
      this.pixelStride = pixelStride;
      int rowBytes = width - pixelStride + 1;
      buffer = ByteBuffer.allocateDirect((rows - 1) * rowStride + rowBytes);
      for (int row = 0; row < rows; ++row) {
        buffer.position(row * rowStride).put(nv12, start + row * width, rowBytes);
      }
    }

    public ByteBuffer getBuffer() {
      return buffer;
    }

    public int getRowStride() {
      return rowStride;
    }

    public int getPixelStride() {
      return pixelStride;
    }
  }

  private int width;
  private int height;
  private Plane[] planes;

  public static Image ofNv12(byte[] nv12, int width, int height) {
    Image image = new Image();
    image.width = width;
    image.height = height;
    image.planes =
        new Plane[] {
          new Plane(nv12, 0, height, width, 1),
          new Plane(nv12, width * height, height / 2, width, 2),
          new Plane(nv12, width * height + 1, height / 2, width, 2)
        };
    return image;
  }

  public int getFormat() {
    return ImageFormat.YUV_420_888;
  }

  public int getWidth() {
    return width;
  }

  public int getHeight() {
    return height;
  }

  public Plane[] getPlanes() {
    return planes;
  }
}
