import Foundation
import Weebill
import XCTest

final class ModelTests: XCTestCase {
  func testDescribesItself() throws {
    let model = try load("fashion_int8.tflite", LoadOptions(isa: "portable"))
    let image = model.inputs[0]
    XCTAssertEqual(image.name, "image")
    XCTAssertEqual(image.type, .int8)
    XCTAssertEqual(image.layout, .nhwc)
    XCTAssertEqual(image.shape, [TensorInfo.dynamic, 28, 28, 1])
    XCTAssertEqual(image.expressions.suffix(3), ["28", "28", "1"])
    XCTAssertEqual(model.outputs[0].quantization.scales, [Float(1) / 256])
    XCTAssertEqual(model.outputs[0].quantization.zeroPoints, [-128])
    XCTAssertEqual(model.isa, "portable")
    XCTAssertGreaterThan(model.weightBytes, 10_000)
    XCTAssertNil(model.cacheStatus)
    XCTAssertEqual(Weebill.version().split(separator: ".").count, 3)
  }

  func testGivesMetadata() throws {
    let model = try load("picture.tflite")
    XCTAssertEqual(model.inputs[0].mean, [1, 2, 3])
    XCTAssertEqual(model.inputs[0].deviation, [4, 5, 6])
    XCTAssertEqual(model.outputs[0].labels, ["red", "green", "blue"])
  }

  func testHasTheElementTypesOfTheLibrary() throws {
    let model = try load("every_type.onnx")
    XCTAssertEqual(
      model.inputs.map(\.type),
      [
        .float32, .float16, .float64, .int8, .uint8, .int16, .uint16, .int32, .uint32, .int64,
        .uint64, .bool, .complex64,
      ])
    let scalars: [any TensorElement.Type] = [
      Float.self, Double.self, Int8.self, UInt8.self, Int16.self, UInt16.self, Int32.self,
      UInt32.self, Int64.self, UInt64.self, Bool.self,
    ]
    for scalar in scalars {
      let name = ["Float": "float32", "Double": "float64"]["\(scalar)"] ?? "\(scalar)".lowercased()
      XCTAssertEqual(scalar.elementType.description, name)
    }
  }

  func testLoadsBytesAndDescriptors() throws {
    let bytes = try Data(contentsOf: file(fashion))
    try assertClassifies(Model.load(bytes).newExecutor(), 1)

    let archive = try file("app.apk")
    let place = try XCTUnwrap(Data(contentsOf: archive).range(of: bytes))
    let handle = try FileHandle(forReadingFrom: archive)
    let model = try Model.load(
      descriptor: handle.fileDescriptor, offset: Int64(place.lowerBound),
      length: Int64(place.count))
    try handle.close()
    try assertClassifies(model.newExecutor(), 2)
  }

  func testTakesOptions() throws {
    let options = LoadOptions(
      shapes: ["image": [2, 28, 28, 1]], layouts: ["image": .nchw], floatInputs: true, threads: 2)
    let model = try load("fashion_int8.tflite", options)
    XCTAssertEqual(model.inputs[0].description, "image: float32[2, 1, 28, 28]")
    XCTAssertEqual(model.inputs[0].layout, .nchw)
    XCTAssertEqual(model.outputs[0].type, .int8)

    let fixed = try LoadOptions(constants: ["total": pair(10, 20)], outputs: ["x", "sum"])
    let executor = try load("total.onnx", fixed).newExecutor()
    try executor.setInput(0, pair(1, 2))
    try executor.run()
    try assertHolds(executor.output(0), [1, 2])
    try assertHolds(executor.output(1), [11, 22])

    let name = "größe🐦"
    XCTAssertEqual(try load("odd_name.onnx", LoadOptions(shapes: [name: [3]])).inputs[0].name, name)
  }

  func testKeepsToLimits() {
    assertFails(try load(fashion, LoadOptions(limits: Limits(maxNodes: 2))), .resourceExhausted)
    assertFails(
      try load(fashion, LoadOptions(limits: Limits(maxMemoryBytes: 9))), .resourceExhausted)
    assertFails(
      try load("counter.onnx", LoadOptions(limits: Limits(maxNesting: 0))), .resourceExhausted)
    assertFails(try load(fashion, LoadOptions(limits: Limits(maxFoldedBytes: -1))), saying: "-1")
  }

  func testSaysWhyItCannotCache() throws {
    let status = try load(fashion, LoadOptions(cacheDir: file("app.apk").path)).cacheStatus
    XCTAssertEqual(status?.message.contains("app.apk"), true)
  }

  func testLogs() throws {
    let heard = expectation(description: "the instruction set, once")
    setLogCallback { level, message in
      if level == .info && message.contains("portable") { heard.fulfill() }
    }
    _ = try load(fashion, LoadOptions(isa: "portable"))
    setLogCallback(nil)
    _ = try load(fashion, LoadOptions(isa: "portable"))
    wait(for: [heard], timeout: 0)
  }

  func testRefusesBadArguments() {
    assertFails(try load("absent.tflite"), .notFound, saying: "absent.tflite")
    assertFails(try Model.load(Data()))
    assertFails(try Model.load(Data(contentsOf: file(fashion)).prefix(1000)))
    assertFails(try Model.load(URL(string: "data:,model")!), saying: "not a file")
    assertFails(try Model.load("a\0b"), saying: "null character")
    assertFails(try Model.load(descriptor: -1, offset: 0, length: 100))
    assertFails(try load(fashion, LoadOptions(isa: "z80")), saying: "z80")
    assertFails(try load(fashion, LoadOptions(shapes: ["image": Array(1...9)])), saying: "9")
    assertFails(try load(fashion, LoadOptions(threads: .max)))
  }
}
