package org.weebill.android;

import android.graphics.Bitmap;
import android.graphics.ImageFormat;
import android.graphics.PixelFormat;
import android.media.Image;
import java.nio.ByteBuffer;
import org.weebill.Picture;

/** Makes pictures of Android's images. */
public final class Pictures {
  private Pictures() {}

  /**
   * Shares the pixels of a YUV_420_888 or RGBA_8888 image, which must stay open until {@code
   * setPicture} has returned. Its crop rectangle is not applied.
   */
  public static Picture of(Image image) {
    Picture.PixelFormat format = formatOf(image);
    Image.Plane[] source = image.getPlanes();
    Picture.Plane[] planes = new Picture.Plane[source.length];
    for (int i = 0; i < planes.length; ++i) {
      // Another reader may have moved the position.
      ByteBuffer pixels = source[i].getBuffer().duplicate();
      pixels.rewind();
      planes[i] = new Picture.Plane(pixels, source[i].getRowStride(), source[i].getPixelStride());
    }
    return new Picture(format, image.getWidth(), image.getHeight(), planes);
  }

  /** Copies the pixels of a bitmap. */
  public static Picture of(Bitmap bitmap) {
    if (bitmap.getConfig() == Bitmap.Config.ARGB_8888) {
      return copyOf(bitmap);
    }
    Bitmap converted = bitmap.copy(Bitmap.Config.ARGB_8888, false);
    if (converted == null) {
      throw new IllegalArgumentException(
          "a bitmap in " + bitmap.getConfig() + " cannot be converted to ARGB_8888");
    }
    try {
      return copyOf(converted);
    } finally {
      converted.recycle();
    }
  }

  private static Picture.PixelFormat formatOf(Image image) {
    switch (image.getFormat()) {
      case ImageFormat.YUV_420_888:
        return Picture.PixelFormat.YUV420;
      case PixelFormat.RGBA_8888:
      case PixelFormat.RGBX_8888:
        return Picture.PixelFormat.RGBA;
      default:
        throw new IllegalArgumentException(
            "the image's format is " + image.getFormat()
                + ", but must be YUV_420_888, RGBA_8888 or RGBX_8888");
    }
  }

  // In spite of its name, ARGB_8888 lies in memory as RGBA.
  private static Picture copyOf(Bitmap bitmap) {
    ByteBuffer pixels = ByteBuffer.allocateDirect(bitmap.getByteCount());
    bitmap.copyPixelsToBuffer(pixels.duplicate());
    return new Picture(
        Picture.PixelFormat.RGBA,
        bitmap.getWidth(),
        bitmap.getHeight(),
        new Picture.Plane(pixels, bitmap.getRowBytes(), 0));
  }
}
