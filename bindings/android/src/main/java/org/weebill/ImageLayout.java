package org.weebill;

/** The order of the axes of a batch of images. */
public enum ImageLayout {
  NHWC,
  NCHW
}
