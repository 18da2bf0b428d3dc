package android.graphics;

/** A stand-in. */
public final class PixelFormat {
  public static final int RGBA_8888 = 1;
  public static final int RGBX_8888 = 2;
}
