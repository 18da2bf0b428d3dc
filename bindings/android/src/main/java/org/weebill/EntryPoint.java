package org.weebill;

import java.util.Arrays;
import java.util.Collections;
import java.util.List;

/** A signature: one function that a model offers. */
public final class EntryPoint {
  // Native code fills these in.
  private String name;
  private TensorInfo[] inputs;
  private TensorInfo[] outputs;

  EntryPoint() {}

  public String getName() {
    return name;
  }

  public List<TensorInfo> getInputs() {
    return Collections.unmodifiableList(Arrays.asList(inputs));
  }

  public List<TensorInfo> getOutputs() {
    return Collections.unmodifiableList(Arrays.asList(outputs));
  }

  @Override
  public String toString() {
    return "'" + name + "' " + getInputs() + " -> " + getOutputs();
  }
}
