package org.weebill.test;

import static org.junit.Assert.*;
import static org.weebill.test.Fixtures.*;

import java.nio.ByteBuffer;
import org.junit.After;
import org.junit.Test;
import org.weebill.*;
import org.weebill.Picture.PixelFormat;
import org.weebill.Picture.Plane;
import org.weebill.Picture.YuvEncoding;
import org.weebill.PictureOptions.ChannelOrder;
import org.weebill.PictureOptions.Fit;

/** That each argument reaches the library, in pictures so small that the result is plain. */
public final class PictureTest {
  private final Executor executor = executor("picture.tflite");
  private final Picture pair = new Picture(PixelFormat.RGB, 2, 1, buffer(10, 20, 30, 50, 60, 70));

  @After
  public void close() {
    executor.close();
  }

  @Test
  public void readsEachFormat() {
    float[] color = {1, 2, 3};
    assertFills(color, new Picture(PixelFormat.RGB, 1, 1, buffer(1, 2, 3)), raw());
    assertFills(color, new Picture(PixelFormat.BGR, 1, 1, buffer(3, 2, 1)), raw());
    assertFills(color, new Picture(PixelFormat.RGBA, 1, 1, buffer(1, 2, 3, 9)), raw());
    assertFills(color, new Picture(PixelFormat.BGRA, 1, 1, buffer(3, 2, 1, 9)), raw());
    assertFills(new float[] {7, 7, 7}, new Picture(PixelFormat.GREY, 1, 1, buffer(7)), raw());

    // Y is 100, U 128 and V 178.
    float[] bt601 = {170.1f, 64.3f, 100};
    Picture nv12 = new Picture(PixelFormat.NV12, 1, 1, plane(100), plane(128, 178));
    assertFills(bt601, nv12, raw());
    assertFills(bt601, new Picture(PixelFormat.NV21, 1, 1, plane(100), plane(178, 128)), raw());
    assertFills(
        bt601, new Picture(PixelFormat.YUV420, 1, 1, plane(100), plane(128), plane(178)), raw());
    assertFills(new float[] {177.6f, 57.2f, 97.8f}, nv12.encoding(YuvEncoding.BT601_VIDEO), raw());
    assertFills(new float[] {178.7f, 76.6f, 100}, nv12.encoding(YuvEncoding.BT709_FULL), raw());
    assertFills(new float[] {187.4f, 71.2f, 97.8f}, nv12.encoding(YuvEncoding.BT709_VIDEO), raw());
  }

  @Test
  public void followsStridesFromThePosition() {
    ByteBuffer pixels = direct(9).put(buffer(0, 10, 0, 20, 0, 0, 30, 0, 40));
    pixels.position(1);
    assertFills(
        new float[] {10, 10, 10, 20, 20, 20, 30, 30, 30, 40, 40, 40},
        new Picture(PixelFormat.GREY, 2, 2, new Plane(pixels, 5, 2)),
        raw());
  }

  @Test
  public void takesEachOption() {
    assertFills(new float[] {50, 60, 70, 10, 20, 30}, pair, raw().mirror(true));
    assertFills(new float[] {30, 20, 10, 70, 60, 50}, pair, raw().channelOrder(ChannelOrder.BGR));
    assertFills(new float[] {30, 40, 50}, pair, raw().width(1).height(1));
    assertFills(new float[] {50, 60, 70}, pair, raw().region(1.5f, 0.5f, 1, 1, 0));
    assertFills(new float[] {50, 60, 70, 10, 20, 30}, pair, raw().region(1, 0.5f, 2, 1, 180));
    assertFills(
        new float[] {0, 0, 0, 40, 20, 10},
        pair,
        raw().normalization(new float[] {10, 20, 30}, new float[] {1, 2, 4}));

    PictureOptions outside = raw().region(5.5f, 0.5f, 1, 1, 0).padding(0xff030609);
    assertFills(new float[] {3, 6, 9}, pair, outside);
    assertFills(new float[] {50, 60, 70}, pair, outside.repeatEdges(true));

    Picture spike = new Picture(PixelFormat.GREY, 3, 1, buffer(0, 90, 0));
    assertFills(new float[] {90, 90, 90}, spike, raw().width(1).height(1));
    // What Pillow gives.
    assertFills(
        new float[] {38.6f, 38.6f, 38.6f}, spike, raw().width(1).height(1).antialias(true));
    assertFills(
        new float[] {90, 90, 90}, spike, raw().width(1).height(1).antialias(true).fit(Fit.CROP));
  }

  @Test
  public void takesBoxesBackToTheFrame() {
    PictureTransform transform = executor.setPicture(0, pair, raw().rotation(90));
    assertEquals(1, transform.getWidth());
    assertEquals(2, transform.getHeight());
    assertArrayEquals(new float[] {0, 1, 0, -1, 0, 1}, transform.getMatrix(), 1e-6f);
    assertArrayEquals(new float[] {2, 1}, transform.toFrame(0, 2), 1e-6f);
    assertArrayEquals(new float[] {1, 0, 2, 1}, transform.toFrame(0, 1, 1, 2), 1e-6f);

    transform = executor.setPicture("image", pair, raw().width(2).height(3).fit(Fit.LETTERBOX));
    assertArrayEquals(new float[] {0, -1, 2, 2}, transform.toFrame(0, 0, 2, 3), 1e-6f);
    assertEquals(2, executor.setPicture("image", pair).getWidth());
  }

  @Test
  public void refusesBadPictures() {
    assertInvalid("5", () -> executor.setPicture(0, new Picture(PixelFormat.RGB, 2, 1, direct(5))));
    assertInvalid("-2", () -> executor.setPicture(0, new Picture(PixelFormat.RGB, -2, 1, plane())));
    assertInvalid("45", () -> executor.setPicture(0, pair, raw().rotation(45)));
    assertInvalid("", () -> executor.setPicture(0, pair, raw().region(Float.NaN, 0, 1, 1, 0)));
    assertInvalid("not 4", () -> new Picture(PixelFormat.RGB, 1, 1, new Plane[4]));
    assertInvalid("2 means", () -> raw().normalization(new float[2], new float[3]));
    assertThrows(
        NullPointerException.class, () -> new Picture(PixelFormat.RGB, 1, 1, new Plane[1]));
    assertThrows(NullPointerException.class, () -> executor.setPicture(0, null));
    assertFills(new float[] {10, 20, 30, 50, 60, 70}, pair, raw());
  }

  // Within one of the 256 levels.
  private void assertFills(float[] expected, Picture picture, PictureOptions options) {
    executor.setPicture(0, picture, options);
    executor.run();
    assertArrayEquals(expected, executor.output(0).toFloatArray(), 1);
  }

  private static PictureOptions raw() {
    return new PictureOptions().normalizationToRange(0, 255);
  }

  private static Plane plane(int... samples) {
    return new Plane(buffer(samples), 0, 0);
  }

  private static ByteBuffer buffer(int... samples) {
    ByteBuffer buffer = ByteBuffer.allocate(samples.length);
    for (int i = 0; i < samples.length; ++i) {
      buffer.put(i, (byte) samples[i]);
    }
    return buffer;
  }
}
