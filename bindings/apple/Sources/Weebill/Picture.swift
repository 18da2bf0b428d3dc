import CWeebill

/// Each sample is a byte, and names give their order in memory. Alpha is not read. Chroma has half
/// the width and height, rounded up. The raw values are the C API's.
public enum PixelFormat: Int32, Sendable {
  case rgb, bgr, rgba, bgra, grey
  /// Two planes: Y, and pairs of U and V. Apple's bi-planar formats.
  case nv12
  /// Two planes: Y, and pairs of V and U.
  case nv21
  /// Three planes: Y, U and V.
  case yuv420
}

/// In full range Y runs from 0 to 255, and in video range from 16 to 235.
public enum YuvEncoding: Int32, Sendable {
  case bt601Full, bt601Video, bt709Full, bt709Video
}

public struct Plane {
  /// Nothing beyond these is read. The last row may end with its last pixel.
  public var bytes: UnsafeRawBufferPointer
  /// In bytes, from one row or pixel to the next. 0 means that there is no gap.
  public var rowStride: Int
  public var pixelStride: Int

  public init(_ bytes: UnsafeRawBufferPointer, rowStride: Int = 0, pixelStride: Int = 0) {
    self.bytes = bytes
    self.rowStride = rowStride
    self.pixelStride = pixelStride
  }
}

/// A frame in memory that someone else owns, and keeps until `Executor.setPicture` has returned.
public struct Picture {
  public var format: PixelFormat
  public var width: Int
  public var height: Int
  /// A YUV frame that is one block may give the first alone.
  public var planes: [Plane]
  public var encoding: YuvEncoding

  public init(
    format: PixelFormat, width: Int, height: Int, planes: [Plane],
    encoding: YuvEncoding = .bt601Full
  ) {
    self.format = format
    self.width = width
    self.height = height
    self.planes = planes
    self.encoding = encoding
  }

  func converted() throws -> weebill_picture {
    guard (1...3).contains(planes.count) else {
      throw WeebillError.invalid("a picture has 1 to 3 planes, not \(planes.count)")
    }
    var all = planes.map {
      weebill_plane(
        data: $0.bytes.baseAddress, bytes: $0.bytes.count, row_stride: int32($0.rowStride),
        pixel_stride: int32($0.pixelStride))
    }
    all += [weebill_plane(), weebill_plane()]
    return weebill_picture(
      format: format.rawValue, encoding: encoding.rawValue, width: int32(width),
      height: int32(height), planes: (all[0], all[1], all[2]))
  }
}
