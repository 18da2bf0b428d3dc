package org.weebill.test;

import static org.junit.Assert.*;
import static org.weebill.test.Fixtures.*;

import java.io.File;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;
import org.weebill.*;

public final class ModelTest {
  @Rule public final TemporaryFolder folder = new TemporaryFolder();

  @Test
  public void describesItself() {
    try (Model model = Model.load("fashion_int8.tflite", new LoadOptions().isa("portable"))) {
      TensorInfo image = model.getInputs().get(0);
      assertEquals("image", image.getName());
      assertEquals(ElementType.INT8, image.getType());
      assertEquals(ImageLayout.NHWC, image.getLayout());
      assertArrayEquals(new long[] {TensorInfo.DYNAMIC, 28, 28, 1}, image.getShape());
      assertEquals(Arrays.asList("28", "28", "1"), image.getExpressions().subList(1, 4));
      TensorInfo scores = model.getOutputs().get(0);
      assertArrayEquals(new float[] {1 / 256f}, scores.getScales(), 0);
      assertArrayEquals(new int[] {-128}, scores.getZeroPoints());
      assertEquals("portable", model.getIsa());
      assertFalse(model.isFp16Arithmetic());
      assertTrue(model.getWeightBytes() > 10_000);
      assertNull(model.getCacheStatus());
    }
    assertTrue(Weebill.version().matches("\\d+\\.\\d+\\.\\d+"));
  }

  @Test
  public void givesMetadata() {
    try (Model model = Model.load("picture.tflite")) {
      assertArrayEquals(new float[] {1, 2, 3}, model.getInputs().get(0).getMean(), 0);
      assertArrayEquals(new float[] {4, 5, 6}, model.getInputs().get(0).getDeviation(), 0);
      assertEquals(Arrays.asList("red", "green", "blue"), model.getOutputs().get(0).getLabels());
    }
  }

  @Test
  public void hasTheElementTypesOfTheLibrary() {
    try (Model model = Model.load("every_type.onnx");
        Executor executor = model.newExecutor()) {
      assertEquals(ElementType.values().length, model.getInputs().size());
      for (TensorInfo input : model.getInputs()) {
        ElementType type = input.getType();
        assertEquals(type.name(), input.getName());
        executor.setInput(type.name(), Tensor.of(ones(2 * type.getSize()), type, 2));
      }
      executor.run();
      for (int i = 0; i < model.getOutputs().size(); ++i) {
        Tensor output = executor.output(i);
        assertEquals(model.getInputs().get(i).getType(), output.getType());
        assertArrayEquals(ones(2 * output.getType().getSize()), output.toByteArray());
      }
    }
  }

  @Test
  public void keepsTheBytesThatItWasLoadedFrom() {
    byte[] file = bytes(FASHION);
    for (int offset : new int[] {0, 1}) {
      ByteBuffer buffer = direct(offset + file.length);
      buffer.position(offset);
      buffer.duplicate().put(file);
      Executor executor;
      try (Model model = Model.load(buffer, new LoadOptions().isa("reference"))) {
        executor = model.newExecutor();
      }
      assertEquals(offset, buffer.position());
      WeakReference<ByteBuffer> kept = new WeakReference<>(buffer);
      buffer = null;
      System.gc();
      assertNotNull(kept.get());
      assertClassifies(executor, 1);
      executor.close();
      System.gc();
      assertNull(kept.get());
    }
    try (Model model = Model.load(ByteBuffer.wrap(file));
        Executor executor = model.newExecutor()) {
      assertClassifies(executor, 1);
    }
  }

  @Test
  public void takesShapesLayoutsAndTypes() {
    LoadOptions options =
        new LoadOptions()
            .shape("image", 2, 28, 28, 1)
            .layout("image", ImageLayout.NCHW)
            .floatInputs(true)
            .threads(2);
    try (Model model = Model.load("fashion_int8.tflite", options)) {
      assertArrayEquals(new long[] {2, 1, 28, 28}, model.getInputs().get(0).getShape());
      assertEquals(ImageLayout.NCHW, model.getInputs().get(0).getLayout());
      assertEquals(ElementType.FLOAT32, model.getInputs().get(0).getType());
      assertEquals(ElementType.INT8, model.getOutputs().get(0).getType());
    }
    try (Model model = Model.load("fashion_int8.tflite", new LoadOptions().floatOutputs(true))) {
      assertEquals(ElementType.FLOAT32, model.getOutputs().get(0).getType());
    }
  }

  @Test
  public void takesConstantsAndOutputs() {
    LoadOptions options =
        new LoadOptions().constant("total", Tensor.of(new float[] {10, 20}, 2)).outputs("x", "sum");
    try (Model model = Model.load("total.onnx", options);
        Executor executor = model.newExecutor()) {
      assertEquals(1, model.getInputs().size());
      executor.setInput(0, Tensor.of(new float[] {1, 2}, 2));
      executor.run();
      assertArrayEquals(new float[] {1, 2}, executor.output(0).toFloatArray(), 0);
      assertArrayEquals(new float[] {11, 22}, executor.output(1).toFloatArray(), 0);
    }
  }

  @Test
  public void keepsToLimits() {
    StatusCode exhausted = StatusCode.RESOURCE_EXHAUSTED;
    assertFails(exhausted, "", () -> Model.load(FASHION, new LoadOptions().maxNodes(2)));
    assertFails(exhausted, "", () -> Model.load(FASHION, new LoadOptions().maxMemoryBytes(9)));
    assertFails(exhausted, "", () -> Model.load("counter.onnx", new LoadOptions().maxNesting(0)));
    assertInvalid("maxNodes is -1", () -> new LoadOptions().maxNodes(-1));
  }

  @Test
  public void cachesOrSaysWhyNot() throws IOException {
    File cache = folder.newFolder();
    try (Model model = Model.load(FASHION, new LoadOptions().cacheDir(cache.getPath()))) {
      assertNull(model.getCacheStatus());
      assertEquals(1, cache.list((parent, name) -> name.endsWith(".wbm")).length);
    }
    String file = folder.newFile().getPath();
    try (Model model = Model.load(FASHION, new LoadOptions().cacheDir(file))) {
      assertTrue(model.getCacheStatus().getMessage().contains(file));
    }
  }

  @Test
  public void spellsNamesAsUtf8() {
    String name = "gr\u00f6\u00dfe\ud83d\udc26";
    try (Model model = Model.load("odd_name.onnx", new LoadOptions().shape(name, 3))) {
      assertEquals(name, model.getInputs().get(0).getName());
      assertArrayEquals(new long[] {3}, model.getInputs().get(0).getShape());
    }
    assertInvalid("null character", () -> Model.load(FASHION + "\0.txt"));
    assertInvalid("surrogate", () -> Model.load("\ud83d"));
  }

  @Test
  public void describesMoreTensorsThanJniHasReferences() {
    try (Model model = Model.load("many_inputs.onnx")) {
      LoadOptions options = new LoadOptions();
      for (TensorInfo input : model.getInputs()) {
        options.shape(input.getName(), 7);
      }
      try (Model pinned = Model.load("many_inputs.onnx", options)) {
        assertArrayEquals(new long[] {7}, pinned.getInputs().get(599).getShape());
      }
    }
  }

  @Test
  public void logs() {
    List<String> heard = new ArrayList<>();
    Weebill.setLogCallback(
        (level, message) -> {
          heard.add(level + " " + message);
          throw new IllegalStateException("dropped");
        });
    Model.load(FASHION, new LoadOptions().isa("portable")).close();
    Weebill.setLogCallback(null);
    assertTrue(heard.toString(), heard.get(0).matches("INFO .*portable.*"));
    heard.clear();
    Model.load(FASHION).close();
    assertTrue(heard.isEmpty());
  }

  @Test
  public void refusesBadArguments() {
    assertFails(StatusCode.NOT_FOUND, "absent.tflite", () -> Model.load("absent.tflite"));
    assertInvalid("", () -> Model.load(ByteBuffer.wrap(bytes(FASHION), 0, 1000)));
    assertInvalid("", () -> Model.load(direct(0)));
    assertInvalid("", () -> Model.load(-1, 0, 100, new LoadOptions()));
    assertInvalid("z80", () -> Model.load(FASHION, new LoadOptions().isa("z80")));
    assertInvalid("9", () -> Model.load(FASHION, new LoadOptions().shape("image", new long[9])));
    assertInvalid("null", () -> Model.load(FASHION, new LoadOptions().outputs((String) null)));
    for (LoadOptions options :
        new LoadOptions[] {
          null,
          new LoadOptions().shape(null, 1),
          new LoadOptions().layout("image", null),
          new LoadOptions().constant("image", null)
        }) {
      assertThrows(NullPointerException.class, () -> Model.load(FASHION, options));
    }
    Model model = Model.load(FASHION);
    model.close();
    model.close();
    assertThrows(IllegalStateException.class, model::newExecutor);
  }

  private static byte[] ones(int count) {
    byte[] bytes = new byte[count];
    Arrays.fill(bytes, (byte) 1);
    return bytes;
  }
}
