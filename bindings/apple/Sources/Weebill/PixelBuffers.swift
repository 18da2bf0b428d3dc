#if canImport(CoreVideo)
  import CoreVideo

  extension Executor {
    /// Fills an image input from a camera's frame, in 8-bit bi-planar YUV, BGRA or grey.
    @discardableResult
    public func setPicture(
      _ key: Key, _ frame: CVPixelBuffer, options: PictureOptions = PictureOptions()
    ) throws -> PictureTransform {
      guard CVPixelBufferLockBaseAddress(frame, .readOnly) == kCVReturnSuccess else {
        throw WeebillError.invalid("the pixel buffer cannot be locked")
      }
      defer { _ = CVPixelBufferUnlockBaseAddress(frame, .readOnly) }
      return try setPicture(key, Picture(locked: frame), options: options)
    }
  }

  extension Picture {
    fileprivate init(locked frame: CVPixelBuffer) throws {
      let matrix = CVBufferCopyAttachment(frame, kCVImageBufferYCbCrMatrixKey, nil) as? String
      let isBt709 = matrix == kCVImageBufferYCbCrMatrix_ITU_R_709_2 as String
      switch CVPixelBufferGetPixelFormatType(frame) {
      case kCVPixelFormatType_420YpCbCr8BiPlanarFullRange:
        try self.init(locked: frame, .nv12, isBt709 ? .bt709Full : .bt601Full)
      case kCVPixelFormatType_420YpCbCr8BiPlanarVideoRange:
        try self.init(locked: frame, .nv12, isBt709 ? .bt709Video : .bt601Video)
      case kCVPixelFormatType_32BGRA:
        try self.init(locked: frame, .bgra)
      case kCVPixelFormatType_OneComponent8:
        try self.init(locked: frame, .grey)
      case let other:
        throw WeebillError(
          code: .unsupported,
          message: "the pixel format is 0x\(String(other, radix: 16)), but must be 420f, 420v, "
            + "BGRA or L008")
      }
    }

    private init(
      locked frame: CVPixelBuffer, _ format: PixelFormat, _ encoding: YuvEncoding = .bt601Full
    ) throws {
      func plane(_ start: UnsafeMutableRawPointer?, rows: Int, rowStride: Int) throws -> Plane {
        guard let start else { throw WeebillError.invalid("the pixel buffer has no memory") }
        return Plane(.init(start: start, count: rows * rowStride), rowStride: rowStride)
      }
      let height = CVPixelBufferGetHeight(frame)
      var planes = try (0..<CVPixelBufferGetPlaneCount(frame)).map {
        try plane(
          CVPixelBufferGetBaseAddressOfPlane(frame, $0),
          rows: CVPixelBufferGetHeightOfPlane(frame, $0),
          rowStride: CVPixelBufferGetBytesPerRowOfPlane(frame, $0))
      }
      if planes.isEmpty {
        let rowStride = CVPixelBufferGetBytesPerRow(frame)
        planes = [try plane(CVPixelBufferGetBaseAddress(frame), rows: height, rowStride: rowStride)]
      }
      self.init(
        format: format, width: CVPixelBufferGetWidth(frame), height: height, planes: planes,
        encoding: encoding)
    }
  }
#endif
