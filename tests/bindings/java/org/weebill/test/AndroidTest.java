package org.weebill.test;

import static org.junit.Assert.*;
import static org.weebill.test.Fixtures.*;

import android.content.res.AssetFileDescriptor;
import android.content.res.AssetManager;
import android.graphics.Bitmap;
import android.media.Image;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.Arrays;
import org.junit.Test;
import org.weebill.*;
import org.weebill.android.Assets;
import org.weebill.android.Pictures;

/** The package org.weebill.android, on the stand-ins for Android's classes. */
public final class AndroidTest {
  private final AssetManager assets = new AssetManager("app.apk");

  @Test
  public void mapsAStoredAsset() throws IOException {
    try (Model model = Assets.loadModel(assets, FASHION);
        Executor executor = model.newExecutor()) {
      assertEquals(0, assets.streamsOpened);
      assertClassifies(executor, 2);
    }
  }

  @Test
  public void copiesACompressedAsset() throws IOException {
    try (Model model = Assets.loadModel(assets, "compressed.tflite");
        Executor executor = model.newExecutor()) {
      assertEquals(1, assets.streamsOpened);
      assertClassifies(executor, 2);
    }
    assertThrows(FileNotFoundException.class, () -> Assets.loadModel(assets, "absent.tflite"));
  }

  @Test
  public void mapsAFileOfUnknownLength() throws IOException {
    long unknown = AssetFileDescriptor.UNKNOWN_LENGTH;
    try (AssetFileDescriptor file = new AssetFileDescriptor(FASHION, 0, unknown);
        Model model = Assets.loadModel(file, new LoadOptions());
        Executor executor = model.newExecutor()) {
      assertClassifies(executor, 1);
      int descriptor = file.getParcelFileDescriptor().getFd();
      assertInvalid("", () -> Model.load(descriptor, 0, 1L << 40, new LoadOptions()));
      assertInvalid("", () -> Model.load(descriptor, -1, 100, new LoadOptions()));
    }
  }

  @Test
  public void classifiesACameraFrame() {
    Picture frame = Pictures.of(Image.ofNv12(bytes("frame.nv12"), 160, 112));
    try (Executor executor = executor(FASHION)) {
      executor.setPicture(0, frame, new PictureOptions().rotation(90).fit(PictureOptions.Fit.CROP));
      executor.run();
      assertTrue(executor.output(0).toFloatArray()[0] > 0.5);
      executor.setPicture(0, frame, new PictureOptions().fit(PictureOptions.Fit.CROP));
      executor.run();
      assertTrue(executor.output(0).toFloatArray()[0] < 0.5);
    }
  }

  @Test
  public void readsTheColorsOfImagesAndBitmaps() {
    byte[] yuv = {100, 100, 100, 100, (byte) 128, (byte) 178};
    assertFirstPixel(new float[] {170.1f, 64.3f, 100}, Pictures.of(Image.ofNv12(yuv, 2, 2)));
    byte[] rgba = {10, 20, 30, -1};
    for (Bitmap.Config config : Bitmap.Config.values()) {
      assertFirstPixel(new float[] {10, 20, 30}, Pictures.of(new Bitmap(rgba, 1, 1, config)));
    }
  }

  private static void assertFirstPixel(float[] expected, Picture picture) {
    try (Executor executor = executor("picture.tflite")) {
      executor.setPicture(0, picture, new PictureOptions().normalization(0, 1));
      executor.run();
      assertArrayEquals(expected, Arrays.copyOf(executor.output(0).toFloatArray(), 3), 1);
    }
  }
}
