// A stand-in for the parts of Apple's CoreVideo that the package uses.

@_exported import Foundation

public let kCVReturnSuccess: Int32 = 0
public let kCVPixelFormatType_420YpCbCr8BiPlanarFullRange: UInt32 = 0x3432_3066
public let kCVPixelFormatType_420YpCbCr8BiPlanarVideoRange: UInt32 = 0x3432_3076
public let kCVPixelFormatType_32BGRA: UInt32 = 0x4247_5241
public let kCVPixelFormatType_OneComponent8: UInt32 = 0x4c30_3038
public let kCVImageBufferYCbCrMatrixKey = "CVImageBufferYCbCrMatrix"
public let kCVImageBufferYCbCrMatrix_ITU_R_709_2 = "ITU_R_709_2"

public enum CVPixelBufferLockFlags { case readOnly }

public final class CVPixelBuffer {
  let format: UInt32
  let width: Int
  let heights: [Int]
  let rowStride: Int
  let matrix: String?
  let memory: UnsafeMutableRawBufferPointer
  public fileprivate(set) var locks = 0

  /// `planes` holds rows, which get padding.
  public init(_ format: UInt32, width: Int, planes: [[[UInt8]]], matrix: String? = nil) {
    self.format = format
    self.width = width
    self.matrix = matrix
    heights = planes.map(\.count)
    rowStride = planes[0][0].count + 24
    memory = .allocate(byteCount: heights.reduce(0, +) * rowStride, alignment: 16)
    memory.copyBytes(from: planes.joined().flatMap { $0 + [UInt8](repeating: 255, count: 24) })
  }

  deinit { memory.deallocate() }
}

public func CVPixelBufferLockBaseAddress(_ b: CVPixelBuffer, _: CVPixelBufferLockFlags) -> Int32 {
  b.locks += 1
  return kCVReturnSuccess
}
public func CVPixelBufferUnlockBaseAddress(_ b: CVPixelBuffer, _: CVPixelBufferLockFlags) -> Int32 {
  b.locks -= 1
  return kCVReturnSuccess
}
public func CVBufferCopyAttachment(_ b: CVPixelBuffer, _: String, _: UnsafeRawPointer?) -> Any? {
  b.matrix
}
public func CVPixelBufferGetPixelFormatType(_ b: CVPixelBuffer) -> UInt32 { b.format }
public func CVPixelBufferGetWidth(_ b: CVPixelBuffer) -> Int { b.width }
public func CVPixelBufferGetHeight(_ b: CVPixelBuffer) -> Int { b.heights[0] }
public func CVPixelBufferGetBytesPerRow(_ b: CVPixelBuffer) -> Int { b.rowStride }
public func CVPixelBufferGetBaseAddress(_ b: CVPixelBuffer) -> UnsafeMutableRawPointer? {
  b.locks > 0 ? b.memory.baseAddress : nil
}
public func CVPixelBufferGetPlaneCount(_ b: CVPixelBuffer) -> Int {
  b.heights.count > 1 ? b.heights.count : 0
}
public func CVPixelBufferGetHeightOfPlane(_ b: CVPixelBuffer, _ i: Int) -> Int { b.heights[i] }
public func CVPixelBufferGetBytesPerRowOfPlane(_ b: CVPixelBuffer, _: Int) -> Int { b.rowStride }
public func CVPixelBufferGetBaseAddressOfPlane(
  _ b: CVPixelBuffer, _ i: Int
) -> UnsafeMutableRawPointer? {
  CVPixelBufferGetBaseAddress(b)?.advanced(by: b.heights[..<i].reduce(0, +) * b.rowStride)
}
