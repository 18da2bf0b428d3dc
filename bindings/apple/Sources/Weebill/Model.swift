import CWeebill
import Foundation

/// A loaded .tflite, .onnx, .tosa or .wbm model. It is immutable, and threads may share it.
public final class Model: @unchecked Sendable {
  /// There is at least one.
  public let entryPoints: [EntryPoint]
  /// The instruction set in use, such as "neon-dot".
  public let isa: String
  /// Whether it was asked for, and this CPU has it.
  public let fp16Arithmetic: Bool
  /// Packed weights, and constants that are used where they lie.
  public let weightBytes: Int
  /// Why the model could not be kept in `cacheDir`, if so. It has loaded all the same.
  public let cacheStatus: WeebillError?

  let handle: OpaquePointer?
  /// The file's bytes, if the library borrows them.
  private let borrowed: Tensor?

  /// Those of the first entry point.
  public var inputs: [TensorInfo] { entryPoints[0].inputs }
  public var outputs: [TensorInfo] { entryPoints[0].outputs }

  /// Maps the file, which must not change while the model is in use.
  public static func load(_ path: String, options: LoadOptions = LoadOptions()) throws -> Model {
    try Arguments.with { arguments in
      let text = try arguments.text(path)
      return try Model(options) { weebill_model_load(text, $0, $1) }
    }
  }

  /// The same for a file's URL, such as a bundle gives.
  public static func load(_ url: URL, options: LoadOptions = LoadOptions()) throws -> Model {
    guard url.isFileURL else { throw WeebillError.invalid("\(url) is not a file's URL") }
    return try load(url.path, options: options)
  }

  /// Keeps a copy of the bytes.
  public static func load(_ bytes: Data, options: LoadOptions = LoadOptions()) throws -> Model {
    let copy = try Tensor(type: .uint8, shape: [bytes.count])
    bytes.withUnsafeBytes { copy.bytes.copyMemory(from: $0) }
    return try Model(options, borrowing: copy) {
      weebill_model_load_bytes(copy.bytes.baseAddress, copy.bytes.count, $0, $1)
    }
  }

  /// Maps part of an open file. The descriptor may then be closed.
  public static func load(
    descriptor: Int32, offset: Int64, length: Int64, options: LoadOptions = LoadOptions()
  ) throws -> Model {
    try Model(options) { weebill_model_load_descriptor(descriptor, offset, length, $0, $1) }
  }

  /// It keeps the model alive.
  public func newExecutor(_ options: ExecutorOptions = ExecutorOptions()) throws -> Executor {
    try Executor(self, options)
  }

  private init(
    _ options: LoadOptions, borrowing bytes: Tensor? = nil,
    load: (UnsafePointer<weebill_load_options>, UnsafeMutablePointer<OpaquePointer?>) -> Int32
  ) throws {
    var model: OpaquePointer?
    try withExtendedLifetime(options) {
      try Arguments.with { try check(load([options.converted($0)], &model)) }
    }
    handle = model
    borrowed = bytes
    entryPoints = (0..<weebill_model_entry_point_count(model)).map {
      EntryPoint(weebill_model_entry_point(model, $0).pointee)
    }
    isa = String(cString: weebill_model_isa(model))
    fp16Arithmetic = weebill_model_fp16_arithmetic(model)
    weightBytes = weebill_model_weight_bytes(model)
    cacheStatus = WeebillError(status: weebill_model_cache_status(model))
  }

  deinit { weebill_model_free(handle) }
}
