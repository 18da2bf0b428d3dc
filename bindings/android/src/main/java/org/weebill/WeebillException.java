package org.weebill;

/** A call failed. The message names the offending value, and what would be accepted. */
public final class WeebillException extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final StatusCode code;

  WeebillException(StatusCode code, String message) {
    super(message);
    this.code = code;
  }

  /** From one of the C API's numbers. */
  static WeebillException of(int status, String message) {
    StatusCode[] codes = StatusCode.values();
    return new WeebillException(codes[Math.min(status, codes.length) - 1], message);
  }

  static WeebillException invalid(String message) {
    return new WeebillException(StatusCode.INVALID_ARGUMENT, message);
  }

  public StatusCode getCode() {
    return code;
  }
}
