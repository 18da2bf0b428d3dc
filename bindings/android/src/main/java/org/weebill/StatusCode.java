package org.weebill;

/** Why a call failed. In the order of the C API's numbers, from 1. */
public enum StatusCode {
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
