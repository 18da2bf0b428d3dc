package android.graphics;

/** A stand-in. */
public final class ImageFormat {
  public static final int YUV_420_888 = 35;
}
