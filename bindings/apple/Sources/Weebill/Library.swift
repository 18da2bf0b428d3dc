import CWeebill
import Foundation

/// The library's release, such as "0.1.0".
public func version() -> String { String(cString: weebill_version()) }

public enum LogLevel: Int32, Sendable {
  /// What was chosen, such as the instruction set.
  case info
  /// It works, but more slowly than it could.
  case warning
}

public typealias LogCallback = @Sendable (LogLevel, String) -> Void

/// Sends the process's messages to `callback`, one at a time, on the thread that loads a model.
/// Nil, the default, is silence. Once this returns, the earlier one is no longer in use.
public func setLogCallback(_ callback: LogCallback?) {
  LogSink.shared.callback = callback
  // This waits for a message in progress, whose callback may be calling us. So no lock of ours is
  // held, and the forwarding stays on even for nil.
  weebill_set_log_callback(
    { _, level, message in
      LogSink.shared.callback?(LogLevel(rawValue: level) ?? .warning, String(cString: message!))
    }, nil)
}

private final class LogSink: @unchecked Sendable {
  static let shared = LogSink()

  private let lock = NSLock()
  private var stored: LogCallback?

  var callback: LogCallback? {
    get { lock.withLock { stored } }
    set { lock.withLock { stored = newValue } }
  }
}
