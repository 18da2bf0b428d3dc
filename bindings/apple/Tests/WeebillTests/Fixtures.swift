import Foundation
import Weebill
import XCTest

/// One of the files that tests/support/app_files.py writes.
func file(_ name: String) throws -> URL {
  let folder = try XCTUnwrap(
    ProcessInfo.processInfo.environment["WEEBILL_APP_FILES"], "run these through pytest")
  return URL(fileURLWithPath: folder).appendingPathComponent(name)
}

let fashion = "fashion_f32.tflite"

func load(_ name: String, _ options: LoadOptions = LoadOptions()) throws -> Model {
  try Model.load(file(name), options: options)
}

func floats(_ name: String, count: Int) throws -> [Float] {
  try Data(contentsOf: file(name)).withUnsafeBytes {
    Array($0.bindMemory(to: Float.self).prefix(count))
  }
}

func images(_ count: Int) throws -> Tensor {
  try Tensor(floats("images.f32", count: count * 28 * 28), shape: [count, 28, 28, 1])
}

func pair(_ first: Float, _ second: Float) throws -> Tensor {
  try Tensor([first, second], shape: [2])
}

func assertHolds(
  _ tensor: Tensor, _ expected: [Float], accuracy: Float = 0, file: StaticString = #filePath,
  line: UInt = #line
) throws {
  let values: [Float] = try tensor.array()
  XCTAssertEqual(values.count, expected.count, file: file, line: line)
  XCTAssert(
    zip(values, expected).allSatisfy { abs($0 - $1) <= accuracy }, "\(values) is not \(expected)",
    file: file, line: line)
}

/// The fashion model's, which must agree with LiteRT.
func assertScores(_ scores: Tensor, _ count: Int) throws {
  XCTAssertEqual(scores.shape, [count, 10])
  try assertHolds(scores, floats("scores.f32", count: count * 10), accuracy: 1e-5)
}

func assertClassifies(_ executor: Executor, _ count: Int) throws {
  try executor.setInput("image", images(count))
  try executor.run()
  try assertScores(executor.output("scores"), count)
}

func assertFails<Result>(
  _ call: @autoclosure () throws -> Result, _ code: StatusCode = .invalidArgument,
  saying text: String? = nil, file: StaticString = #filePath, line: UInt = #line
) {
  XCTAssertThrowsError(try call(), file: file, line: line) { error in
    XCTAssertEqual((error as? WeebillError)?.code, code, "\(error)", file: file, line: line)
    if let text { XCTAssert("\(error)".contains(text), "\(error)", file: file, line: line) }
  }
}
