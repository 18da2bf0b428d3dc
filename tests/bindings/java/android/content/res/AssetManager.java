package android.content.res;

import java.io.ByteArrayInputStream;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/** A stand-in, which reads a zip file. */
public final class AssetManager {
  private final String apk;
  public int streamsOpened;

  public AssetManager(String apk) {
    this.apk = apk;
  }

  public AssetFileDescriptor openFd(String name) throws IOException {
    try (ZipFile zip = new ZipFile(apk)) {
      ZipEntry entry = zip.getEntry(name);
      if (entry == null || entry.getMethod() != ZipEntry.STORED) {
        throw new FileNotFoundException(name);
      }
      // Its data follows the first mention of its name.
      String whole = new String(Files.readAllBytes(Paths.get(apk)), "ISO-8859-1");
      return new AssetFileDescriptor(apk, whole.indexOf(name) + name.length(), entry.getSize());
    }
  }

  public InputStream open(String name) throws IOException {
    try (ZipFile zip = new ZipFile(apk)) {
      ZipEntry entry = zip.getEntry(name);
      if (entry == null) {
        throw new FileNotFoundException(name);
      }
      ++streamsOpened;
      return new ByteArrayInputStream(zip.getInputStream(entry).readAllBytes());
    }
  }
}
