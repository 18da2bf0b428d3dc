import CWeebill

/// A model or an input past a limit is refused. Nil is the library's default.
public struct Limits: Sendable {
  /// For the packed weights, and again for each executor's buffers together.
  public var maxMemoryBytes: Int?
  /// For constants that are computed or expanded at load.
  public var maxFoldedBytes: Int?
  public var maxNodes: Int?
  /// Of If and While, and other calls of subgraphs.
  public var maxNesting: Int?

  public init(
    maxMemoryBytes: Int? = nil, maxFoldedBytes: Int? = nil, maxNodes: Int? = nil,
    maxNesting: Int? = nil
  ) {
    self.maxMemoryBytes = maxMemoryBytes
    self.maxFoldedBytes = maxFoldedBytes
    self.maxNodes = maxNodes
    self.maxNesting = maxNesting
  }

  fileprivate func apply(to options: inout weebill_load_options) throws {
    for case let limit? in [maxMemoryBytes, maxFoldedBytes, maxNodes, maxNesting] where limit < 0 {
      throw WeebillError.invalid("a limit is \(limit), but must not be negative")
    }
    if let maxMemoryBytes { options.max_memory_bytes = maxMemoryBytes }
    if let maxFoldedBytes { options.max_folded_bytes = maxFoldedBytes }
    if let maxNodes { options.max_nodes = int32(maxNodes) }
    if let maxNesting { options.max_nesting = int32(maxNesting) }
  }
}

/// How to load a model. A name is a signature name or a tensor name. It applies in each entry point
/// that has it, and one that none has is an error.
public struct LoadOptions {
  /// The richest instruction set to use, such as "neon-dot".
  public var isa: String?
  /// Replaces inputs' shapes, in the file's own order of axes. A number pins a dimension, and
  /// `TensorInfo.dynamic` frees one.
  public var shapes: [String: [Int]]
  /// Fixes inputs to constants, which are copied at load. They are then no inputs.
  public var constants: [String: Tensor]
  /// If there are any, the outputs. Any tensor may be one.
  public var outputs: [String]
  /// The layout in which the app passes or receives an image of rank 4.
  public var layouts: [String: ImageLayout]
  /// Takes float32 in place of each quantized input.
  public var floatInputs: Bool
  /// Returns float32 in place of each quantized output.
  public var floatOutputs: Bool
  /// Lets float products multiply in fp16, on Arm CPUs that can. It costs accuracy and range.
  public var fp16Arithmetic: Bool
  public var limits: Limits
  /// How many threads may pack weights.
  public var threads: Int
  /// A folder of the app's own. The model is kept there as a .wbm, and from its second load starts
  /// as quickly as one.
  public var cacheDir: String?

  public init(
    isa: String? = nil, shapes: [String: [Int]] = [:], constants: [String: Tensor] = [:],
    outputs: [String] = [], layouts: [String: ImageLayout] = [:], floatInputs: Bool = false,
    floatOutputs: Bool = false, fp16Arithmetic: Bool = false, limits: Limits = Limits(),
    threads: Int = 1, cacheDir: String? = nil
  ) {
    self.isa = isa
    self.shapes = shapes
    self.constants = constants
    self.outputs = outputs
    self.layouts = layouts
    self.floatInputs = floatInputs
    self.floatOutputs = floatOutputs
    self.fp16Arithmetic = fp16Arithmetic
    self.limits = limits
    self.threads = threads
    self.cacheDir = cacheDir
  }

  /// It points into the constants, which the caller must keep alive.
  func converted(_ arguments: Arguments) throws -> weebill_load_options {
    var options = initialized(weebill_load_options(), by: weebill_load_options_init)
    options.isa = try arguments.text(isa)
    options.shapes = try arguments.shapes(shapes)
    options.shape_count = shapes.count
    options.constants = try arguments.array(
      constants.map { weebill_named_tensor(name: try arguments.text($0), tensor: $1.view) })
    options.constant_count = constants.count
    options.outputs = try arguments.array(outputs.map(arguments.text))
    options.output_count = outputs.count
    options.layouts = try arguments.array(
      layouts.map { weebill_named_layout(name: try arguments.text($0), layout: $1.rawValue) })
    options.layout_count = layouts.count
    options.float_inputs = floatInputs
    options.float_outputs = floatOutputs
    options.fp16_arithmetic = fp16Arithmetic
    options.threads = int32(threads)
    options.cache_dir = try arguments.text(cacheDir)
    try limits.apply(to: &options)
    return options
  }
}
