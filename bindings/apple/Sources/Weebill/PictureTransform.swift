import CWeebill
import Foundation

#if canImport(CoreGraphics)
  import CoreGraphics
#endif

/// Takes coordinates in an input back to the frame that filled it.
public struct PictureTransform: Sendable {
  /// frame x = m[0] * x + m[1] * y + m[2], and frame y = m[3] * x + m[4] * y + m[5].
  public let matrix: [Float]
  /// The input's size. Multiply by it first, if a model gives fractions.
  public let width: Int
  public let height: Int

  init(_ transform: weebill_picture_transform) {
    matrix = withUnsafeBytes(of: transform.matrix) { Array($0.bindMemory(to: Float.self)) }
    width = Int(transform.width)
    height = Int(transform.height)
  }

  public func toFrame(_ point: CGPoint) -> CGPoint {
    CGPoint(x: coordinate(of: point, row: 0), y: coordinate(of: point, row: 1))
  }

  /// The smallest upright box that holds the four corners.
  public func toFrame(_ box: CGRect) -> CGRect {
    let corners = [
      CGPoint(x: box.minX, y: box.minY), CGPoint(x: box.maxX, y: box.minY),
      CGPoint(x: box.minX, y: box.maxY), CGPoint(x: box.maxX, y: box.maxY),
    ]
    return corners.reduce(CGRect.null) { $0.union(CGRect(origin: toFrame($1), size: .zero)) }
  }

  private func coordinate(of point: CGPoint, row: Int) -> CGFloat {
    let across = CGFloat(matrix[3 * row]) * point.x
    let down = CGFloat(matrix[3 * row + 1]) * point.y
    return across + down + CGFloat(matrix[3 * row + 2])
  }
}
