/// Names an input, an output or an entry point. Write `0` or `"image"`. A tensor goes by its
/// signature name or its tensor name.
public enum Key: ExpressibleByIntegerLiteral, ExpressibleByStringInterpolation, Sendable {
  case index(Int)
  case name(String)

  public init(integerLiteral index: Int) { self = .index(index) }
  public init(stringLiteral name: String) { self = .name(name) }

  /// The library checks the upper end of an index.
  func resolve(by find: (UnsafePointer<CChar>?, UnsafeMutablePointer<Int>) -> Int32) throws -> Int {
    switch self {
    case .index(let index):
      if index < 0 {
        throw WeebillError(code: .notFound, message: "the index \(index) is negative")
      }
      return index
    case .name(let name):
      var index = 0
      try Arguments.with { try check(find($0.text(name), &index)) }
      return index
    }
  }
}
