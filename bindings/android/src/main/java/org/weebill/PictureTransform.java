package org.weebill;

/** Takes coordinates in an input back to the frame that filled it. */
public final class PictureTransform {
  // Native code fills these in.
  private float[] matrix;
  private int width;
  private int height;

  PictureTransform() {}

  /** frame x = m[0] * x + m[1] * y + m[2], and frame y = m[3] * x + m[4] * y + m[5]. */
  public float[] getMatrix() {
    return matrix.clone();
  }

  /** The input's size. Multiply by it first, if a model gives fractions. */
  public int getWidth() {
    return width;
  }

  public int getHeight() {
    return height;
  }

  /** A point's x and y. */
  public float[] toFrame(float x, float y) {
    return new float[] {
      matrix[0] * x + matrix[1] * y + matrix[2], matrix[3] * x + matrix[4] * y + matrix[5]
    };
  }

  /** Left, top, right and bottom of the smallest upright box that holds the four corners. */
  public float[] toFrame(float left, float top, float right, float bottom) {
    float[] center = toFrame((left + right) / 2, (top + bottom) / 2);
    float across = (right - left) / 2;
    float down = (bottom - top) / 2;
    float x = Math.abs(matrix[0] * across) + Math.abs(matrix[1] * down);
    float y = Math.abs(matrix[3] * across) + Math.abs(matrix[4] * down);
    return new float[] {center[0] - x, center[1] - y, center[0] + x, center[1] + y};
  }
}
