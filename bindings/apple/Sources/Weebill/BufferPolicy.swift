import CWeebill

/// When a buffer grows and shrinks. Asked for n bytes at capacity c, it grows to
/// max(n, c * growthFactor) if n is above c. If n is below c * shrinkThreshold for shrinkAfter runs
/// in a row, it shrinks to the largest of those requests. The values are checked when it is used.
public struct BufferPolicy: Equatable, Sendable {
  /// From 1 to 4.
  public var growthFactor: Double
  /// From 0, which is never, to 1.
  public var shrinkThreshold: Double
  /// 1 or more.
  public var shrinkAfter: Int

  public init(growthFactor: Double = 1.25, shrinkThreshold: Double = 0.25, shrinkAfter: Int = 64) {
    self.growthFactor = growthFactor
    self.shrinkThreshold = shrinkThreshold
    self.shrinkAfter = shrinkAfter
  }

  /// The policy of executors that are given none.
  public static func `default`() throws -> BufferPolicy {
    var policy = BufferPolicy().converted
    try check(weebill_buffer_policy_default(&policy))
    return BufferPolicy(
      growthFactor: policy.growth_factor, shrinkThreshold: policy.shrink_threshold,
      shrinkAfter: Int(policy.shrink_after))
  }

  public static func setDefault(_ policy: BufferPolicy) throws {
    try check(weebill_buffer_policy_set_default([policy.converted]))
  }

  var converted: weebill_buffer_policy {
    var policy = initialized(weebill_buffer_policy(), by: weebill_buffer_policy_init)
    policy.growth_factor = growthFactor
    policy.shrink_threshold = shrinkThreshold
    policy.shrink_after = int32(shrinkAfter)
    return policy
  }
}
