package org.weebill;

import static java.util.Objects.requireNonNull;

/**
 * How a picture becomes an input. The steps happen in the order of these methods. Coordinates are
 * in pixels of the frame as it is stored, with x to the right and y down. Angles are in degrees,
 * clockwise.
 */
public final class PictureOptions {
  /** What to do when the region's proportions are not the input's. */
  public enum Fit {
    STRETCH,
    /** All of it, centred between bars of the padding. */
    LETTERBOX,
    /** As much of its middle as fills the input. */
    CROP
  }

  public enum ChannelOrder {
    RGB,
    BGR
  }

  private float[] region;
  private int rotation;
  private boolean mirror;
  private int width;
  private int height;
  private Fit fit = Fit.STRETCH;
  private boolean antialias;
  private int padding;
  private boolean repeatEdges;
  private ChannelOrder channelOrder = ChannelOrder.RGB;
  // Three means, and three deviations.
  private float[] normalization;

  public PictureOptions() {}

  /** A rectangle, turned about its centre, in place of the whole frame. It may reach outside. */
  public PictureOptions region(
      float centerX, float centerY, float width, float height, float angle) {
    region = new float[] {centerX, centerY, width, height, angle};
    return this;
  }

  /** Turns it upright, by a multiple of 90: CameraX's {@code rotationDegrees}. */
  public PictureOptions rotation(int degrees) {
    rotation = degrees;
    return this;
  }

  /** Exchanges left and right. */
  public PictureOptions mirror(boolean enabled) {
    mirror = enabled;
    return this;
  }

  /**
   * For an input whose size is dynamic. If this and the height are 0 it takes the region's size,
   * and if one is, the region's proportions.
   */
  public PictureOptions width(int pixels) {
    width = pixels;
    return this;
  }

  public PictureOptions height(int pixels) {
    height = pixels;
    return this;
  }

  public PictureOptions fit(Fit fit) {
    this.fit = requireNonNull(fit, "fit");
    return this;
  }

  /** Averages all the pixels that it shrinks. It is slower, and is meant for photos. */
  public PictureOptions antialias(boolean enabled) {
    antialias = enabled;
    return this;
  }

  /** The colour of the bars and of all outside the frame, as 0xRRGGBB. Alpha is not read. */
  public PictureOptions padding(int color) {
    padding = color;
    return this;
  }

  /** Repeats the frame's edge outside it, in place of the padding. */
  public PictureOptions repeatEdges(boolean enabled) {
    repeatEdges = enabled;
    return this;
  }

  public PictureOptions channelOrder(ChannelOrder order) {
    channelOrder = requireNonNull(order, "order");
    return this;
  }

  /**
   * value = (pixel - mean) / deviation, for pixels in 0..255, which is then quantized. By default
   * it comes from the model's metadata. With none there, pixels become -1..1 in float32, 0..255 in
   * uint8 and -128..127 in int8.
   */
  public PictureOptions normalization(float mean, float deviation) {
    normalization = new float[] {mean, mean, mean, deviation, deviation, deviation};
    return this;
  }

  /** A normalization that takes 0 to {@code black} and 255 to {@code white}. */
  public PictureOptions normalizationToRange(float black, float white) {
    float step = 255 / (white - black);
    return normalization(-black * step, step);
  }

  /** A mean and a deviation for each of three channels, in the input's order. */
  public PictureOptions normalization(float[] mean, float[] deviation) {
    if (mean.length != 3 || deviation.length != 3) {
      throw WeebillException.invalid(
          "there are " + mean.length + " means and " + deviation.length
              + " deviations, but there must be 3 of each");
    }
    normalization =
        new float[] {mean[0], mean[1], mean[2], deviation[0], deviation[1], deviation[2]};
    return this;
  }
}
