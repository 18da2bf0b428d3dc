package android.os;

import java.io.File;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.IOException;
import java.lang.reflect.Field;

/** A stand-in, over a real descriptor. It needs --add-opens for java.io. */
public final class ParcelFileDescriptor extends FileInputStream {
  private final long size;

  public ParcelFileDescriptor(String path) throws IOException {
    super(path);
    size = new File(path).length();
  }

  public long getStatSize() {
    return size;
  }

  public int getFd() {
    try {
      Field number = FileDescriptor.class.getDeclaredField("fd");
      number.setAccessible(true);
      return number.getInt(getFD());
    } catch (IOException | ReflectiveOperationException e) {
      throw new AssertionError(e);
    }
  }
}
