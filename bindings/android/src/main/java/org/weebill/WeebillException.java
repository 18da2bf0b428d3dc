package org.weebill;

/** A call failed. The message names the offending value, and what would be accepted. */
public final class WeebillException extends RuntimeException {
  private static final long serialVersionUID = 1;

  /** In the order of the C API's numbers, from 1. */
  public enum Code {
    /** A damaged model, or a wrong input or option. */
    INVALID_ARGUMENT,
    /** No such file, tensor or entry point. */
    NOT_FOUND,
    /** It needs something that Weebill lacks. */
    UNSUPPORTED,
    /** Past a limit, or out of memory. */
    RESOURCE_EXHAUSTED,
    CANCELLED,
    TIMED_OUT,
    /** Another thread is using the executor. */
    BUSY,
    INTERNAL
  }

  private final Code code;

  WeebillException(Code code, String message) {
    super(message);
    this.code = code;
  }

  static WeebillException invalid(String message) {
    return new WeebillException(Code.INVALID_ARGUMENT, message);
  }

  public Code getCode() {
    return code;
  }
}
