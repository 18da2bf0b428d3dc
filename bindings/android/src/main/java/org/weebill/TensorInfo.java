package org.weebill;

import java.util.Arrays;
import java.util.Collections;
import java.util.List;

/** Describes an input or an output. */
public final class TensorInfo {
  /** In place of an extent: any size. */
  public static final long DYNAMIC = -1;

  // Native code fills these in.
  private String name;
  private String tensorName;
  private int type;
  private int layout;
  private long[] shape;
  private String[] expressions;
  private float[] scales;
  private int[] zeroPoints;
  private int quantizationAxis;
  private int quantizationBlockSize;
  private float[] mean;
  private float[] deviation;
  private String[] labels;

  TensorInfo() {}

  /** Its name in the signature, if it has one. */
  public String getName() {
    return name;
  }

  public String getTensorName() {
    return tensorName;
  }

  public ElementType getType() {
    return ElementType.values()[type];
  }

  /** Meaningful at rank 4. */
  public ImageLayout getLayout() {
    return ImageLayout.values()[layout];
  }

  /** With {@link #DYNAMIC} where a size may vary. */
  public long[] getShape() {
    return shape.clone();
  }

  /** For each axis, such as "224" or "(h+1)/2", where division rounds down. */
  public List<String> getExpressions() {
    return Collections.unmodifiableList(Arrays.asList(expressions));
  }

  /**
   * real = scale * (stored - zero point). Without scales, the tensor holds plain numbers. With
   * several, there is one for each index along the quantization axis, or for each block of elements
   * along the last axis.
   */
  public float[] getScales() {
    return scales.clone();
  }

  public int[] getZeroPoints() {
    return zeroPoints.clone();
  }

  public int getQuantizationAxis() {
    return quantizationAxis;
  }

  public int getQuantizationBlockSize() {
    return quantizationBlockSize;
  }

  /** From the model's metadata, if any: input = (pixel - mean) / deviation. */
  public float[] getMean() {
    return mean.clone();
  }

  public float[] getDeviation() {
    return deviation.clone();
  }

  /** From the model's metadata, if any: the names of an output's classes. */
  public List<String> getLabels() {
    return Collections.unmodifiableList(Arrays.asList(labels));
  }

  @Override
  public String toString() {
    return name + ": " + getType() + Arrays.toString(expressions);
  }
}
