package android.content.res;

import android.os.ParcelFileDescriptor;
import java.io.Closeable;
import java.io.IOException;

/** A stand-in. */
public final class AssetFileDescriptor implements Closeable {
  public static final long UNKNOWN_LENGTH = -1;

  private final ParcelFileDescriptor file;
  private final long offset;
  private final long length;

  public AssetFileDescriptor(String path, long offset, long length) throws IOException {
    file = new ParcelFileDescriptor(path);
    this.offset = offset;
    this.length = length;
  }

  public ParcelFileDescriptor getParcelFileDescriptor() {
    return file;
  }

  public long getStartOffset() {
    return offset;
  }

  public long getDeclaredLength() {
    return length;
  }

  @Override
  public void close() throws IOException {
    file.close();
  }
}
