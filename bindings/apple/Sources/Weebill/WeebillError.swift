import CWeebill
import Foundation

/// Why a call failed. The raw values are the C API's.
public enum StatusCode: Int32, Sendable {
  /// A damaged model, or a wrong input or option.
  case invalidArgument = 1
  /// No such file, tensor or entry point.
  case notFound
  /// It needs something that Weebill lacks.
  case unsupported
  /// Past a limit, or out of memory.
  case resourceExhausted
  case cancelled
  case timedOut
  /// Another thread is using the executor.
  case busy
  case `internal`
}

/// All that this package throws. The message names the offending value, and what would be accepted.
public struct WeebillError: LocalizedError, CustomStringConvertible, Sendable {
  public let code: StatusCode
  public let message: String

  public var description: String { message }
  public var errorDescription: String? { message }
}

extension WeebillError {
  /// What this thread's last call reported, if it failed.
  init?(status: weebill_status) {
    if status == WEEBILL_OK { return nil }
    self.init(
      code: StatusCode(rawValue: status) ?? .internal,
      message: String(cString: weebill_last_error()))
  }

  static func invalid(_ message: String) -> WeebillError {
    WeebillError(code: .invalidArgument, message: message)
  }
}

func check(_ status: weebill_status) throws {
  if let error = WeebillError(status: status) { throw error }
}
