import CWeebill
import Foundation

/// Runs a model, and owns the memory and state for it. One thread uses it at a time, and a second
/// gets `busy`; only `cancel` and `trim` may be called alongside. A call that fails leaves it
/// usable, with the state that it had.
public final class Executor: @unchecked Sendable {
  /// The tensors that the library points to, for one entry point.
  private struct Bindings {
    var inputs: [Int: Tensor] = [:]
    var outputs: [Int: Tensor] = [:]
  }

  private let model: Model
  private let handle: OpaquePointer?
  // It covers a call into the library and the change to the fields below together.
  private let turn = NSLock()
  private var bound: [Bindings]
  // The last outputs may lie in memory that has since been replaced.
  private var ofLastRun: [Bindings]

  init(_ model: Model, _ options: ExecutorOptions) throws {
    var executor: OpaquePointer?
    try Arguments.with {
      try check(weebill_model_new_executor(model.handle, [options.converted($0)], &executor))
    }
    self.model = model
    handle = executor
    bound = model.entryPoints.map { _ in Bindings() }
    ofLastRun = bound
  }

  deinit { weebill_executor_free(handle) }

  public var entryPoint: EntryPoint { model.entryPoints[selected] }

  /// The other calls then speak of this entry point. Each keeps its own inputs and outputs, and all
  /// share the variables.
  public func selectEntryPoint(_ key: Key) throws {
    try inTurn {
      let index = try key.resolve { weebill_model_find_entry_point(model.handle, $0, $1) }
      try check(weebill_executor_select_entry_point(handle, index))
    }
  }

  /// Binds a tensor, in any shape that the model admits, until it is replaced. Each run reads it
  /// anew, and none writes to it.
  public func setInput(_ key: Key, _ tensor: Tensor) throws {
    try inTurn {
      let index = try findInput(key)
      try check(weebill_executor_set_input(handle, index, [tensor.view]))
      bound[selected].inputs[index] = tensor
    }
  }

  /// Fills an image input from a picture, which is read only during the call.
  @discardableResult
  public func setPicture(
    _ key: Key, _ picture: Picture, options: PictureOptions = PictureOptions()
  ) throws -> PictureTransform {
    try inTurn {
      let index = try findInput(key)
      var transform = weebill_picture_transform()
      try Arguments.with {
        try check(
          weebill_executor_set_picture(
            handle, index, [picture.converted()], [options.converted($0)], &transform))
      }
      bound[selected].inputs[index] = nil
      return PictureTransform(transform)
    }
  }

  /// Has runs write an output straight to the start of a tensor, which must be of its type and no
  /// input. Nil goes back to the executor's own memory.
  public func setOutput(_ key: Key, _ tensor: Tensor?) throws {
    try inTurn {
      let index = try findOutput(key)
      let outputs = entryPoint.outputs
      if let tensor, outputs.indices.contains(index), tensor.type != outputs[index].type {
        throw WeebillError.invalid("the tensor is \(tensor), but the output is \(outputs[index])")
      }
      try check(
        weebill_executor_set_output(
          handle, index, tensor?.bytes.baseAddress, tensor?.bytes.count ?? 0))
      bound[selected].outputs[index] = tensor
    }
  }

  public func run() throws {
    try inTurn {
      try check(weebill_executor_run(handle))
      ofLastRun[selected] = bound[selected]
    }
  }

  /// A copy of a result of the last run, if it succeeded. `setOutput` needs no copy.
  public func output(_ key: Key) throws -> Tensor {
    try inTurn {
      var view = weebill_tensor()
      try check(weebill_executor_output(handle, findOutput(key), &view))
      return try Tensor(copying: view)
    }
  }

  /// Ends any run in progress with `cancelled`. From any thread.
  public func cancel() {
    withExtendedLifetime(self) { weebill_executor_cancel(handle) }
  }

  /// Frees all but state and the last outputs: now, or when the call in progress ends. From any
  /// thread, so it suits a memory warning.
  public func trim() {
    withExtendedLifetime(self) { weebill_executor_trim(handle) }
  }

  /// Zeroes the variables, reruns the model's initialisers, and returns carried inputs to their
  /// start.
  public func resetState() throws {
    try inTurn { try check(weebill_executor_reset_state(handle)) }
  }

  /// The variables and carried inputs, for an executor of the same model and options.
  public func saveState() throws -> Data {
    try inTurn {
      var data: UnsafeMutableRawPointer?
      var count = 0
      try check(weebill_executor_save_state(handle, &data, &count))
      defer { weebill_free(data) }
      return Data(UnsafeRawBufferPointer(start: data, count: count))
    }
  }

  public func loadState(_ state: Data) throws {
    try inTurn {
      try check(
        state.withUnsafeBytes { weebill_executor_load_state(handle, $0.baseAddress, $0.count) })
    }
  }

  /// Checks the bound inputs' shapes and sizes the buffers for them, as a run does by itself.
  public func bindShapes() throws {
    try inTurn { try check(weebill_executor_bind_shapes(handle)) }
  }

  /// Allocates for these input shapes now, and keeps the policy from shrinking below. Inputs with
  /// no dynamic dimension may be left out.
  public func reserve(_ largest: [String: [Int]]) throws {
    try inTurn {
      try Arguments.with {
        try check(weebill_executor_reserve(handle, $0.shapes(largest), largest.count))
      }
    }
  }

  public func setBufferPolicy(_ policy: BufferPolicy) throws {
    try inTurn { try check(weebill_executor_set_buffer_policy(handle, [policy.converted])) }
  }

  public func memoryUsage() throws -> MemoryUsage {
    try inTurn {
      var usage = initialized(weebill_memory_usage(), by: weebill_memory_usage_init)
      try check(weebill_executor_memory_usage(handle, &usage))
      return MemoryUsage(usage)
    }
  }

  private var selected: Int { weebill_executor_entry_point(handle).pointee.index }

  private func findInput(_ key: Key) throws -> Int {
    try key.resolve { weebill_entry_point_find_input(weebill_executor_entry_point(handle), $0, $1) }
  }

  private func findOutput(_ key: Key) throws -> Int {
    try key.resolve {
      weebill_entry_point_find_output(weebill_executor_entry_point(handle), $0, $1)
    }
  }

  private func inTurn<Result>(_ body: () throws -> Result) throws -> Result {
    guard turn.try() else {
      throw WeebillError(code: .busy, message: "another thread is using the executor")
    }
    defer { turn.unlock() }
    return try withExtendedLifetime(self, body)
  }
}
