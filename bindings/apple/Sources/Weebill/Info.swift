import CWeebill

/// The order of the axes of a batch of images.
public enum ImageLayout: Int32, Sendable {
  case nhwc, nchw
}

/// real = scale * (stored - zero point). Without scales, a tensor holds plain numbers. With
/// several, there is one for each index along `axis`, or for each block along the last axis.
public struct Quantization: Sendable {
  public let scales: [Float]
  public let zeroPoints: [Int32]
  public let axis: Int
  public let blockSize: Int
}

/// Describes an input or an output.
public struct TensorInfo: CustomStringConvertible, Sendable {
  /// In place of an extent: any size.
  public static let dynamic = -1

  /// Its name in the signature, if it has one.
  public let name: String
  public let tensorName: String
  public let type: ElementType
  /// Meaningful at rank 4.
  public let layout: ImageLayout
  /// With `dynamic` where a size may vary.
  public let shape: [Int]
  /// For each axis, such as "224" or "(h+1)/2", where division rounds down.
  public let expressions: [String]
  public let quantization: Quantization
  /// From the model's metadata, if any: input = (pixel - mean) / deviation.
  public let mean: [Float]
  public let deviation: [Float]
  /// From the model's metadata, if any: the names of an output's classes.
  public let labels: [String]

  public var description: String { "\(name): \(type)[\(expressions.joined(separator: ", "))]" }

  init(_ info: weebill_tensor_info) {
    name = String(cString: info.name)
    tensorName = String(cString: info.tensor_name)
    type = ElementType(rawValue: info.type)!
    layout = ImageLayout(rawValue: info.layout)!
    shape = info.shape.array
    expressions = copy(info.expressions, shape.count).map { String(cString: $0!) }
    quantization = Quantization(
      scales: copy(info.scales, info.scale_count),
      zeroPoints: copy(info.zero_points, info.zero_point_count),
      axis: Int(info.quantization_axis), blockSize: Int(info.quantization_block_size))
    mean = copy(info.mean, info.mean_count)
    deviation = copy(info.deviation, info.deviation_count)
    labels = copy(info.labels, info.label_count).map { String(cString: $0!) }
  }
}

/// A signature: one function that a model offers.
public struct EntryPoint: Sendable {
  public let name: String
  public let inputs: [TensorInfo]
  public let outputs: [TensorInfo]

  init(_ entry: weebill_entry_point) {
    name = String(cString: entry.name)
    inputs = copy(entry.inputs, entry.input_count).map { TensorInfo($0!.pointee) }
    outputs = copy(entry.outputs, entry.output_count).map { TensorInfo($0!.pointee) }
  }
}

/// The bytes that an executor holds, by purpose.
public struct MemoryUsage: Sendable {
  /// The model's, shared by all its executors.
  public let weightBytes: Int
  /// Activations and scratch.
  public let arenaBytes: Int
  public let outputBytes: Int
  /// Variables, carried inputs, and pictures.
  public let stateBytes: Int
  /// Values that live across control flow, or a shape that comes from data.
  public let crossingBytes: Int
  /// How often the arena has grown. Its first allocation counts.
  public let growths: Int
  public let shrinks: Int

  init(_ usage: weebill_memory_usage) {
    weightBytes = usage.weight_bytes
    arenaBytes = usage.arena_bytes
    outputBytes = usage.output_bytes
    stateBytes = usage.state_bytes
    crossingBytes = usage.crossing_bytes
    growths = Int(usage.growths)
    shrinks = Int(usage.shrinks)
  }
}

private func copy<Element>(_ start: UnsafePointer<Element>?, _ count: Int) -> [Element] {
  Array(UnsafeBufferPointer(start: start, count: count))
}
