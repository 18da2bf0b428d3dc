import CWeebill

/// Holds what the arguments of one C call point to.
final class Arguments {
  private var blocks: [UnsafeRawPointer] = []

  /// Its pointers are valid until `body` returns.
  static func with<Result>(_ body: (Arguments) throws -> Result) rethrows -> Result {
    let arguments = Arguments()
    defer { arguments.blocks.forEach { $0.deallocate() } }
    return try body(arguments)
  }

  func array<Element>(_ elements: [Element]) -> UnsafePointer<Element> {
    let block = UnsafeMutablePointer<Element>.allocate(capacity: elements.count)
    block.initialize(from: elements, count: elements.count)
    blocks.append(block)
    return UnsafePointer(block)
  }

  func pointer<Value>(to value: Value?) -> UnsafePointer<Value>? {
    value.map { array([$0]) }
  }

  func text(_ string: String?) throws -> UnsafePointer<CChar>? {
    guard let string else { return nil }
    if string.utf8.contains(0) {
      throw WeebillError.invalid("\(string.debugDescription) has a null character")
    }
    return array(Array(string.utf8CString))
  }

  func shapes(_ shapes: [String: [Int]]) throws -> UnsafePointer<weebill_named_shape> {
    try array(shapes.map { weebill_named_shape(name: try text($0), shape: weebill_shape($1)) })
  }
}

/// One of the structs that may grow, with its size and its defaults.
func initialized<Struct>(
  _ empty: Struct, by initialize: (UnsafeMutablePointer<Struct>?, Int) -> Void
) -> Struct {
  var value = empty
  initialize(&value, MemoryLayout<Struct>.stride)
  return value
}

/// The library refuses all numbers near the ends of the range, or treats them alike.
func int32(_ value: Int) -> Int32 { Int32(clamping: value) }

extension weebill_shape {
  /// The library refuses a rank that is too high before it reads any extent.
  init(_ shape: [Int]) {
    self.init()
    rank = int32(shape.count)
    withUnsafeMutableBytes(of: &extents) { bytes in
      _ = bytes.bindMemory(to: Int64.self).update(from: shape.lazy.map { Int64($0) })
    }
  }

  var array: [Int] {
    withUnsafeBytes(of: extents) { $0.bindMemory(to: Int64.self).prefix(Int(rank)).map { Int($0) } }
  }
}
