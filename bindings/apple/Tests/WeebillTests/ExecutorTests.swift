import Foundation
import Weebill
import XCTest

final class ExecutorTests: XCTestCase {
  func testFollowsTheShape() throws {
    let executor = try load(fashion).newExecutor(ExecutorOptions(threads: 2))
    try assertClassifies(executor, 2)
    let kept = try executor.output(0)
    for count in [1, 8, 0] { try assertClassifies(executor, count) }
    try assertScores(kept, 2)
  }

  func testKeepsAndUsesTensorsInPlace() throws {
    let memory = UnsafeMutableBufferPointer<Float>.allocate(capacity: 2)
    defer { memory.deallocate() }
    var isReleased = false
    let executor = try load("total.onnx").newExecutor()
    try executor.setInput(
      "x", Tensor(wrapping: .init(memory), type: .float32, shape: [2]) { isReleased = true })
    try executor.setInput("total", pair(10, 20))
    let sum = try pair(0, 0)
    try executor.setOutput("sum", sum)
    memory.initialize(repeating: 1)
    try executor.run()
    try assertHolds(sum, [11, 21])

    try executor.setOutput("sum", nil)
    try executor.setInput("x", pair(2, 2))
    XCTAssertFalse(isReleased)
    try executor.run()
    XCTAssertTrue(isReleased)
    try assertHolds(sum, [11, 21])
    try assertHolds(executor.output(0), [12, 22])
  }

  func testSelectsEntryPoints() throws {
    let executor = try load("adder.tflite").newExecutor(ExecutorOptions(entryPoint: "negate"))
    XCTAssertEqual(executor.entryPoint.name, "negate")
    try executor.setInput("x", pair(5, 6))
    try executor.selectEntryPoint("add")
    try executor.setInput("a", pair(1, 2))
    try executor.setInput("second", pair(3, 4))
    try executor.run()
    try assertHolds(executor.output("sum"), [4, 6])
    try executor.selectEntryPoint(1)
    try executor.run()
    try assertHolds(executor.output(0), [-5, -6])
    assertFails(try executor.selectEntryPoint("other"), .notFound, saying: "negate")
  }

  func testFollowsTheBufferPolicy() throws {
    let eager = BufferPolicy(growthFactor: 4, shrinkThreshold: 0.4, shrinkAfter: 2)
    let executor = try load(fashion).newExecutor(ExecutorOptions(bufferPolicy: eager))
    func arenaAfter(_ counts: Int...) throws -> Int {
      for count in counts { try assertClassifies(executor, count) }
      return try executor.memoryUsage().arenaBytes
    }
    let first = try arenaAfter(4)
    XCTAssertEqual(try arenaAfter(8, 4), 4 * first)
    XCTAssertEqual(try arenaAfter(4), first)
    XCTAssertEqual(try executor.memoryUsage().growths, 2)
    XCTAssertEqual(try executor.memoryUsage().shrinks, 1)
    try executor.setBufferPolicy(BufferPolicy(shrinkThreshold: 0, shrinkAfter: 1))
    XCTAssertEqual(try arenaAfter(1, 1, 1), first)
    assertFails(try executor.setBufferPolicy(BufferPolicy(growthFactor: 5)), saying: "5")

    XCTAssertEqual(try BufferPolicy.default(), BufferPolicy())
    try BufferPolicy.setDefault(eager)
    XCTAssertEqual(try BufferPolicy.default(), eager)
    try BufferPolicy.setDefault(BufferPolicy())
  }

  func testReservesAndTrims() throws {
    let options = ExecutorOptions(largestShapes: ["image": [4, 28, 28, 1]])
    let executor = try load(fashion).newExecutor(options)
    let reserved = try executor.memoryUsage().arenaBytes
    try assertClassifies(executor, 4)
    XCTAssertEqual(try executor.memoryUsage().arenaBytes, reserved)
    try executor.reserve(["image": [8, 28, 28, 1]])
    XCTAssertGreaterThan(try executor.memoryUsage().arenaBytes, reserved)
    try assertClassifies(executor, 2)
    executor.trim()
    XCTAssertEqual(try executor.memoryUsage().arenaBytes, 0)
    try assertScores(executor.output(0), 2)
    try executor.bindShapes()
    XCTAssertGreaterThan(try executor.memoryUsage().arenaBytes, 0)
  }

  func testCarriesSavesAndResetsState() throws {
    func add(_ x: Float, to executor: Executor) throws -> Float {
      try executor.setInput("x", pair(x, 0))
      try executor.run()
      return try executor.output("sum").array()[0]
    }
    let options = ExecutorOptions(carry: [Carry(output: "sum", input: "total")])
    let executor = try load("total.onnx").newExecutor(options)
    let other = try load("total.onnx").newExecutor(options)
    XCTAssertEqual(try add(1, to: executor), 1)
    XCTAssertEqual(try add(2, to: executor), 3)
    let state = try executor.saveState()
    try other.loadState(state)
    assertFails(try other.loadState(state.dropLast()), saying: "state")
    assertFails(try other.loadState(Data()), saying: "state")
    XCTAssertEqual(try add(4, to: other), 7)
    try executor.resetState()
    XCTAssertEqual(try add(5, to: executor), 5)
  }

  func testIsBusyUntilCancelled() throws {
    let executor = try endless(ExecutorOptions())
    let running = DispatchGroup()
    DispatchQueue.global().async(group: running) {
      var ending: StatusCode?
      repeat {
        ending = nil
        do { try executor.run() } catch { ending = (error as? WeebillError)?.code }
      } while ending == .busy
      XCTAssertEqual(ending, .cancelled)
    }
    while (try? executor.memoryUsage()) != nil { Thread.sleep(forTimeInterval: 0.001) }
    assertFails(try executor.run(), .busy)
    executor.trim()
    repeat { executor.cancel() } while running.wait(timeout: .now() + 0.001) == .timedOut

    try executor.setInput(0, Tensor([Int64(7)], shape: []))
    try executor.run()
    XCTAssertEqual(try executor.output(0).array(of: Int64.self), [7])
  }

  func testTimesOut() {
    assertFails(try endless(ExecutorOptions(timeout: 0.005)).run(), .timedOut)
    assertFails(try endless(ExecutorOptions(timeout: .nan)), saying: "nan")
    XCTAssertNoThrow(try endless(ExecutorOptions(timeout: .infinity)))
  }

  func testRefusesBadArgumentsAndGoesOn() throws {
    let executor = try load(fashion).newExecutor()
    assertFails(try executor.run(), saying: "has not been set")
    assertFails(try executor.output(0), saying: "no outputs")
    assertFails(try executor.setInput("other", images(1)), .notFound, saying: "image")
    assertFails(try executor.setInput(1, images(1)), .notFound)
    assertFails(try executor.setOutput(1, images(1)), .notFound)
    assertFails(try executor.output(-1), .notFound, saying: "-1")
    assertFails(try executor.setInput(0, pair(1, 2)), saying: "[2]")
    assertFails(try executor.setOutput(0, Tensor(type: .int8, shape: [80])), saying: "float32")
    try executor.setOutput(0, pair(0, 0))
    assertFails(try assertClassifies(executor, 2), saying: "80")
    try executor.setOutput(0, nil)
    try assertClassifies(executor, 2)
  }

  func testChecksTensors() throws {
    assertFails(try Tensor([true], shape: [2]), saying: "array has 1")
    assertFails(try Tensor(type: .int8, shape: [-1, -1]), saying: "negative")
    assertFails(try Tensor(type: .int8, shape: [1 << 32, 1 << 32]), .resourceExhausted)
    assertFails(try Tensor(type: .int8, shape: [1 << 62]), .resourceExhausted)
    assertFails(try pair(1, 2).array(of: Int32.self), saying: "not int32")
    try pair(1, 2).withUnsafeMutableBytes { bytes in
      assertFails(try Tensor(wrapping: bytes, type: .int32, shape: [3]), saying: "needs 12")
      let odd = UnsafeMutableRawBufferPointer(rebasing: bytes[1...])
      assertFails(try Tensor(wrapping: odd, type: .int32, shape: [1]), saying: "aligned")
    }
  }

  private func endless(_ options: ExecutorOptions) throws -> Executor {
    let executor = try load("counter.onnx").newExecutor(options)
    try executor.setInput("steps", Tensor([Int64.max], shape: []))
    return executor
  }
}
