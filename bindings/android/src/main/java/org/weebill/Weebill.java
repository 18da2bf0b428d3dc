package org.weebill;

/** What belongs to the whole process. */
public final class Weebill {
  /** How much a message matters. */
  public enum LogLevel {
    /** What was chosen, such as the instruction set. */
    INFO,
    /** It works, but more slowly than it could. */
    WARNING
  }

  /** Hears messages one at a time, on the thread that loads a model. What it throws is dropped. */
  public interface LogCallback {
    void log(LogLevel level, String message);
  }

  private static volatile LogCallback logCallback;

  private Weebill() {}

  /** The library's release, such as "0.1.0". */
  public static String version() {
    return Native.version();
  }

  /** Null, the default, is silence. Once this returns, the earlier one is no longer in use. */
  public static void setLogCallback(LogCallback callback) {
    logCallback = callback;
    // It waits for a message in progress. A lock of ours could deadlock with that message's
    // callback, so the forwarding stays on even for null.
    Native.forwardLog();
  }

  static void log(LogLevel level, String message) {
    LogCallback callback = logCallback;
    if (callback != null) {
      callback.log(level, message);
    }
  }
}
