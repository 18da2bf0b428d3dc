package android.graphics;

import java.nio.Buffer;
import java.nio.ByteBuffer;

/** A stand-in. It holds RGBA, and gives that out only as ARGB_8888. */
public final class Bitmap {
  public enum Config {
    RGB_565,
    ARGB_8888
  }

  private final byte[] rgba;
  private final int width;
  private final int height;
  private final Config config;

  public Bitmap(byte[] rgba, int width, int height, Config config) {
    this.rgba = rgba;
    this.width = width;
    this.height = height;
    this.config = config;
  }

  public Config getConfig() {
    return config;
  }

  public int getWidth() {
    return width;
  }

  public int getHeight() {
    return height;
  }

  public int getRowBytes() {
    return 4 * width;
  }

  public int getByteCount() {
    return rgba.length;
  }

  public Bitmap copy(Config config, boolean mutable) {
    return new Bitmap(rgba, width, height, config);
  }

  public void copyPixelsToBuffer(Buffer buffer) {
    ((ByteBuffer) buffer).put(config == Config.ARGB_8888 ? rgba : new byte[rgba.length]);
  }

  public void recycle() {}
}
