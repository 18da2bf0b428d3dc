import CWeebill

/// A rectangle in a frame, turned about its centre. It may reach outside.
public struct Region: Sendable {
  public var centerX: Float
  public var centerY: Float
  public var width: Float
  public var height: Float
  /// The input's rows run in this direction.
  public var angle: Float

  public init(centerX: Float, centerY: Float, width: Float, height: Float, angle: Float = 0) {
    self.centerX = centerX
    self.centerY = centerY
    self.width = width
    self.height = height
    self.angle = angle
  }
}

/// What to do when the region's proportions are not the input's.
public enum Fit: Int32, Sendable {
  case stretch
  /// All of it, centred between bars of the padding.
  case letterbox
  /// As much of its middle as fills the input.
  case crop
}

public enum ChannelOrder: Int32, Sendable {
  case rgb, bgr
}

/// value = (pixel - mean) / deviation, for pixels in 0..255, in the input's order of channels.
public struct Normalization: Sendable {
  public var mean: SIMD3<Float>
  public var deviation: SIMD3<Float>

  public init(mean: SIMD3<Float>, deviation: SIMD3<Float>) {
    self.mean = mean
    self.deviation = deviation
  }

  /// The same for each channel.
  public init(mean: Float, deviation: Float) {
    self.init(mean: SIMD3(repeating: mean), deviation: SIMD3(repeating: deviation))
  }

  /// Takes 0 to `black` and 255 to `white`.
  public static func toRange(black: Float, white: Float) -> Normalization {
    let step = 255 / (white - black)
    return Normalization(mean: -black * step, deviation: step)
  }
}

/// How a picture becomes an input. The steps happen in the order of these properties. Coordinates
/// are in pixels of the frame as it is stored, with x to the right and y down. Angles are in
/// degrees, clockwise.
public struct PictureOptions: Sendable {
  /// By default the whole frame.
  public var region: Region?
  /// Turns it upright, by a multiple of 90.
  public var rotation: Int
  /// Exchanges left and right.
  public var mirror: Bool
  /// For an input whose size is dynamic. If both are 0 it takes the region's size, and if one is,
  /// the region's proportions.
  public var width: Int
  public var height: Int
  public var fit: Fit
  /// Averages all the pixels that it shrinks. It is slower, and is meant for photos.
  public var antialias: Bool
  /// Red, green and blue of the bars, and of all that lies outside the frame.
  public var padding: SIMD3<UInt8>
  /// Repeats the frame's edge outside it, in place of the padding.
  public var repeatEdges: Bool
  public var channelOrder: ChannelOrder
  /// The result is then quantized. By default it comes from the model's metadata. With none there,
  /// pixels become -1..1 in float32, 0..255 in uint8 and -128..127 in int8.
  public var normalization: Normalization?

  public init(
    region: Region? = nil, rotation: Int = 0, mirror: Bool = false, width: Int = 0, height: Int = 0,
    fit: Fit = .stretch, antialias: Bool = false, padding: SIMD3<UInt8> = .zero,
    repeatEdges: Bool = false, channelOrder: ChannelOrder = .rgb,
    normalization: Normalization? = nil
  ) {
    self.region = region
    self.rotation = rotation
    self.mirror = mirror
    self.width = width
    self.height = height
    self.fit = fit
    self.antialias = antialias
    self.padding = padding
    self.repeatEdges = repeatEdges
    self.channelOrder = channelOrder
    self.normalization = normalization
  }

  func converted(_ arguments: Arguments) -> weebill_picture_options {
    var options = initialized(weebill_picture_options(), by: weebill_picture_options_init)
    options.region = arguments.pointer(
      to: region.map {
        weebill_region(
          center_x: $0.centerX, center_y: $0.centerY, width: $0.width, height: $0.height,
          angle: $0.angle)
      })
    options.rotation = int32(rotation)
    options.mirror = mirror
    options.width = int32(width)
    options.height = int32(height)
    options.fit = fit.rawValue
    options.antialias = antialias
    options.padding = tuple(padding)
    options.repeat_edges = repeatEdges
    options.channel_order = channelOrder.rawValue
    options.normalization = arguments.pointer(
      to: normalization.map {
        weebill_normalization(mean: tuple($0.mean), deviation: tuple($0.deviation))
      })
    return options
  }
}

private func tuple<Scalar>(_ vector: SIMD3<Scalar>) -> (Scalar, Scalar, Scalar) {
  (vector.x, vector.y, vector.z)
}
