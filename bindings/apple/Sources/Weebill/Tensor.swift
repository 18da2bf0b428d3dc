import CWeebill
import Foundation

/// The type of a tensor's elements. The raw values are the C API's.
public enum ElementType: Int32, CaseIterable, CustomStringConvertible, Sendable {
  case float32, float16, float64, int8, uint8, int16, uint16, int32, uint32, int64, uint64, bool
  case complex64

  /// In bytes.
  public var size: Int { weebill_element_size(rawValue) }
  public var description: String { String(cString: weebill_element_type_name(rawValue)) }
}

/// A Swift type that is laid out as one of the element types is.
public protocol TensorElement {
  static var elementType: ElementType { get }
}

extension Float: TensorElement { public static var elementType: ElementType { .float32 } }
extension Double: TensorElement { public static var elementType: ElementType { .float64 } }
extension Int8: TensorElement { public static var elementType: ElementType { .int8 } }
extension UInt8: TensorElement { public static var elementType: ElementType { .uint8 } }
extension Int16: TensorElement { public static var elementType: ElementType { .int16 } }
extension UInt16: TensorElement { public static var elementType: ElementType { .uint16 } }
extension Int32: TensorElement { public static var elementType: ElementType { .int32 } }
extension UInt32: TensorElement { public static var elementType: ElementType { .uint32 } }
extension Int64: TensorElement { public static var elementType: ElementType { .int64 } }
extension UInt64: TensorElement { public static var elementType: ElementType { .uint64 } }
extension Bool: TensorElement { public static var elementType: ElementType { .bool } }
// Intel Macs lack it.
#if arch(arm64) || os(Linux)
  extension Float16: TensorElement { public static var elementType: ElementType { .float16 } }
#endif

/// A row-major tensor. It is a class, so that its memory stays where an executor has bound it.
public final class Tensor: CustomStringConvertible {
  public let type: ElementType
  public let shape: [Int]
  let bytes: UnsafeMutableRawBufferPointer
  private let release: () -> Void

  /// Shares the caller's memory, which may be longer than the shape needs. Unless this throws,
  /// `release` is called once no one uses the tensor.
  public init(
    wrapping memory: UnsafeMutableRawBufferPointer, type: ElementType, shape: [Int],
    release: @escaping () -> Void = {}
  ) throws {
    let count = try Tensor.byteCount(type, shape)
    guard count <= memory.count else {
      throw WeebillError.invalid("\(type)\(shape) needs \(count) bytes, but has \(memory.count)")
    }
    let alignment = type == .complex64 ? 4 : type.size
    guard Int(bitPattern: memory.baseAddress).isMultiple(of: alignment) else {
      throw WeebillError.invalid("the memory for \(type) is not aligned to \(alignment) bytes")
    }
    self.type = type
    self.shape = shape
    self.bytes = UnsafeMutableRawBufferPointer(start: memory.baseAddress, count: count)
    self.release = release
  }

  /// A tensor of zeros.
  public convenience init(type: ElementType, shape: [Int]) throws {
    let count = try Tensor.byteCount(type, shape)
    // Swift's own allocation would end the app if it failed.
    guard let memory = calloc(max(count, 1), 1) else {
      throw WeebillError(code: .resourceExhausted, message: "no memory for \(type)\(shape)")
    }
    try self.init(wrapping: .init(start: memory, count: count), type: type, shape: shape) {
      free(memory)
    }
  }

  /// Copies the values.
  public convenience init<Element: TensorElement>(_ values: [Element], shape: [Int]) throws {
    let type = Element.elementType
    let count = try Tensor.byteCount(type, shape) / type.size
    guard values.count == count else {
      throw WeebillError.invalid(
        "\(type)\(shape) has \(count) elements, but the array has \(values.count)")
    }
    try self.init(type: type, shape: shape)
    values.withUnsafeBytes { bytes.copyMemory(from: $0) }
  }

  convenience init(copying view: weebill_tensor) throws {
    try self.init(type: ElementType(rawValue: view.type)!, shape: view.shape.array)
    bytes.copyMemory(from: UnsafeRawBufferPointer(start: view.data, count: bytes.count))
  }

  deinit { release() }

  public var elementCount: Int { bytes.count / type.size }
  public var description: String { "\(type)\(shape)" }

  /// A copy of the elements, which must be of this type.
  public func array<Element: TensorElement>(of _: Element.Type = Element.self) throws -> [Element] {
    guard type == Element.elementType else {
      throw WeebillError.invalid("the tensor is \(self), not \(Element.elementType)")
    }
    return withUnsafeMutableBytes { $0.withMemoryRebound(to: Element.self) { Array($0) } }
  }

  /// The elements, to read or write while no run is using them.
  public func withUnsafeMutableBytes<Result>(
    _ body: (UnsafeMutableRawBufferPointer) throws -> Result
  ) rethrows -> Result {
    try withExtendedLifetime(self) { try body(bytes) }
  }

  var view: weebill_tensor {
    weebill_tensor(
      type: type.rawValue, shape: weebill_shape(shape), data: bytes.baseAddress, bytes: bytes.count)
  }

  private static func byteCount(_ type: ElementType, _ shape: [Int]) throws -> Int {
    if shape.contains(where: { $0 < 0 }) {
      throw WeebillError.invalid("\(type)\(shape) has a negative extent")
    }
    if shape.contains(0) { return 0 }
    return try shape.reduce(type.size) { count, extent in
      let (product, overflow) = count.multipliedReportingOverflow(by: extent)
      if overflow {
        throw WeebillError(code: .resourceExhausted, message: "\(type)\(shape) is too large")
      }
      return product
    }
  }
}
