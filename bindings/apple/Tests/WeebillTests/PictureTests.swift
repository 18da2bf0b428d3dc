import Foundation
import Weebill
import XCTest

/// That each argument reaches the library, in pictures so small that the result is plain.
final class PictureTests: XCTestCase {
  private var executor: Executor!
  private var blocks: [UnsafeMutableRawBufferPointer] = []
  private var twoPixels: Picture { row(.rgb, width: 2, [10, 20, 30, 50, 60, 70]) }

  override func setUpWithError() throws { executor = try load("picture.tflite").newExecutor() }
  override func tearDown() { blocks.forEach { $0.deallocate() } }

  func testReadsEachFormat() throws {
    try assertFills([1, 2, 3], row(.rgb, [1, 2, 3]))
    try assertFills([1, 2, 3], row(.bgr, [3, 2, 1]))
    try assertFills([1, 2, 3], row(.rgba, [1, 2, 3, 9]))
    try assertFills([1, 2, 3], row(.bgra, [3, 2, 1, 9]))
    try assertFills([7, 7, 7], row(.grey, [7]))
    try assertFills([170.1, 64.3, 100], row(.nv21, [100], [178, 128]))
    try assertFills([170.1, 64.3, 100], row(.yuv420, [100], [128], [178]))
    let colors: [YuvEncoding: [Float]] = [
      .bt601Full: [170.1, 64.3, 100], .bt601Video: [177.6, 57.2, 97.8],
      .bt709Full: [178.7, 76.6, 100], .bt709Video: [187.4, 71.2, 97.8],
    ]
    for (encoding, color) in colors {
      var picture = row(.nv12, [100], [128, 178])
      picture.encoding = encoding
      try assertFills(color, picture)
    }
  }

  func testFollowsStrides() throws {
    let plane = Plane(keep([10, 0, 20, 0, 0, 30, 0, 40]), rowStride: 5, pixelStride: 2)
    try assertFills(
      [10, 10, 10, 20, 20, 20, 30, 30, 30, 40, 40, 40],
      Picture(format: .grey, width: 2, height: 2, planes: [plane]))
  }

  func testTakesEachOption() throws {
    try assertFills([50, 60, 70, 10, 20, 30], twoPixels, .init(mirror: true))
    try assertFills([30, 20, 10, 70, 60, 50], twoPixels, .init(channelOrder: .bgr))
    let turned = Region(centerX: 1, centerY: 0.5, width: 2, height: 1, angle: 180)
    try assertFills([50, 60, 70, 10, 20, 30], twoPixels, .init(region: turned))
    let each = Normalization(mean: [10, 20, 30], deviation: [1, 2, 4])
    try assertFills([0, 0, 0, 40, 20, 10], twoPixels, .init(normalization: each))

    let outside = Region(centerX: 5.5, centerY: 0.5, width: 1, height: 1)
    try assertFills([3, 6, 9], twoPixels, .init(region: outside, padding: [3, 6, 9]))
    try assertFills([50, 60, 70], twoPixels, .init(region: outside, repeatEdges: true))

    let spike = row(.grey, width: 3, [0, 90, 0])
    try assertFills([90, 90, 90], spike, .init(width: 1, height: 1))
    // What Pillow gives.
    try assertFills([38.6, 38.6, 38.6], spike, .init(width: 1, height: 1, antialias: true))
    try assertFills([90, 90, 90], spike, .init(width: 1, height: 1, fit: .crop, antialias: true))
  }

  func testTakesBoxesBackToTheFrame() throws {
    let turned = try executor.setPicture(0, twoPixels, options: .init(rotation: 90))
    XCTAssertEqual([turned.width, turned.height], [1, 2])
    XCTAssertEqual(turned.toFrame(CGPoint(x: 0, y: 2)), CGPoint(x: 2, y: 1))
    XCTAssertEqual(
      turned.toFrame(CGRect(x: 0, y: 1, width: 1, height: 1)),
      CGRect(x: 1, y: 0, width: 1, height: 1))
    let boxed = try executor.setPicture(
      "image", twoPixels, options: .init(width: 2, height: 3, fit: .letterbox))
    XCTAssertEqual(boxed.matrix, [1, 0, 0, 0, 1, -1])
  }

  func testRefusesBadPictures() throws {
    assertFails(try executor.setPicture(0, row(.rgb, width: 2, [1, 2, 3, 4, 5])), saying: "5")
    assertFails(try executor.setPicture(0, row(.grey, width: 1 << 32 + 1, [1])))
    assertFails(try executor.setPicture(0, row(.grey)), saying: "not 0")
    assertFails(try executor.setPicture(0, twoPixels, options: .init(rotation: 45)), saying: "45")
    try assertFills([10, 20, 30, 50, 60, 70], twoPixels)
  }

  /// Within one of the 256 levels.
  private func assertFills(
    _ expected: [Float], _ picture: Picture, _ options: PictureOptions = .init(), line: UInt = #line
  ) throws {
    var options = options
    options.normalization = options.normalization ?? .toRange(black: 0, white: 255)
    try executor.setPicture(0, picture, options: options)
    try executor.run()
    try assertHolds(executor.output(0), expected, accuracy: 1, line: line)
  }

  private func row(_ format: PixelFormat, width: Int = 1, _ planes: [UInt8]...) -> Picture {
    Picture(format: format, width: width, height: 1, planes: planes.map { Plane(keep($0)) })
  }

  private func keep(_ samples: [UInt8]) -> UnsafeRawBufferPointer {
    let block = UnsafeMutableRawBufferPointer.allocate(byteCount: samples.count, alignment: 1)
    block.copyBytes(from: samples)
    blocks.append(block)
    return UnsafeRawBufferPointer(block)
  }
}
