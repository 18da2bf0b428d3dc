package org.weebill.android;

import android.content.res.AssetFileDescriptor;
import android.content.res.AssetManager;
import java.io.ByteArrayOutputStream;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import org.weebill.LoadOptions;
import org.weebill.Model;

/** Loads models that come with the app. */
public final class Assets {
  private Assets() {}

  public static Model loadModel(AssetManager assets, String name) throws IOException {
    return loadModel(assets, name, new LoadOptions());
  }

  /**
   * Maps an asset where it lies in the APK. One that is compressed has to be copied into memory
   * instead, so list its ending in {@code noCompress}.
   */
  public static Model loadModel(AssetManager assets, String name, LoadOptions options)
      throws IOException {
    try (AssetFileDescriptor file = assets.openFd(name)) {
      return loadModel(file, options);
    } catch (FileNotFoundException compressedOrMissing) {
      try (InputStream stream = assets.open(name)) {
        return Model.load(readAll(stream), options);
      }
    }
  }

  /** Maps an asset, a raw resource or a content provider's file, which may then be closed. */
  public static Model loadModel(AssetFileDescriptor file, LoadOptions options) {
    long offset = file.getStartOffset();
    long length = file.getDeclaredLength();
    if (length == AssetFileDescriptor.UNKNOWN_LENGTH) {
      length = file.getParcelFileDescriptor().getStatSize() - offset;
    }
    return Model.load(file.getParcelFileDescriptor().getFd(), offset, length, options);
  }

  private static ByteBuffer readAll(InputStream stream) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream(stream.available());
    byte[] chunk = new byte[1 << 16];
    for (int count; (count = stream.read(chunk)) >= 0; ) {
      bytes.write(chunk, 0, count);
    }
    return ByteBuffer.wrap(bytes.toByteArray());
  }
}
