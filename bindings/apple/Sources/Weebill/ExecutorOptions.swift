import CWeebill
import Foundation

/// After each run, the output becomes the input, without a copy. The input starts from what it was
/// set to, or from zeros.
public struct Carry: Sendable {
  public var output: String
  public var input: String

  public init(output: String, input: String) {
    self.output = output
    self.input = input
  }
}

/// How to run a model.
public struct ExecutorOptions: Sendable {
  /// Counts the caller. From 1 to 256. Results do not depend on it.
  public var threads: Int
  /// By default the first. The other options speak of its tensors.
  public var entryPoint: String?
  /// By default the process's.
  public var bufferPolicy: BufferPolicy?
  public var carry: [Carry]
  /// In seconds. If not zero, a run that takes longer ends with `timedOut`.
  public var timeout: TimeInterval
  /// If there are any, `Executor.reserve` is called with these.
  public var largestShapes: [String: [Int]]

  public init(
    threads: Int = 1, entryPoint: String? = nil, bufferPolicy: BufferPolicy? = nil,
    carry: [Carry] = [], timeout: TimeInterval = 0, largestShapes: [String: [Int]] = [:]
  ) {
    self.threads = threads
    self.entryPoint = entryPoint
    self.bufferPolicy = bufferPolicy
    self.carry = carry
    self.timeout = timeout
    self.largestShapes = largestShapes
  }

  func converted(_ arguments: Arguments) throws -> weebill_executor_options {
    guard timeout >= 0 else {
      throw WeebillError.invalid("the timeout is \(timeout), but must be 0 or more")
    }
    var options = initialized(weebill_executor_options(), by: weebill_executor_options_init)
    options.threads = int32(threads)
    options.entry_point = try arguments.text(entryPoint)
    options.buffer_policy = arguments.pointer(to: bufferPolicy?.converted)
    options.carry = try arguments.array(
      carry.map {
        try weebill_carry(output: arguments.text($0.output), input: arguments.text($0.input))
      })
    options.carry_count = carry.count
    options.largest_shapes = try arguments.shapes(largestShapes)
    options.largest_shape_count = largestShapes.count
    // One too long to count is none.
    options.timeout_nanoseconds = Int64(exactly: (timeout * 1e9).rounded(.up)) ?? 0
    return options
  }
}
