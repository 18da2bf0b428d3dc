package org.weebill.test;

import static java.util.Collections.singletonMap;
import static org.junit.Assert.*;
import static org.weebill.test.Fixtures.*;

import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.junit.Test;
import org.weebill.*;

public final class ExecutorTest {
  @Test
  public void followsTheShape() {
    try (Executor executor = executor(FASHION, new ExecutorOptions().threads(2))) {
      for (int count : new int[] {1, 8, 2, 0}) {
        assertClassifies(executor, count);
        assertArrayEquals(new long[] {count, 10}, executor.output(0).getShape());
      }
    }
  }

  @Test
  public void readsAndWritesDirectBuffersInPlace() {
    ByteBuffer memory = direct(32);
    memory.position(8);
    try (Executor executor = executor("total.onnx")) {
      executor.setInput("x", Tensor.wrap(memory, ElementType.FLOAT32, 2));
      executor.setInput("total", Tensor.of(new float[] {10, 20}, 2));
      memory.position(24);
      executor.setOutput("sum", memory);
      memory.putFloat(8, 1).putFloat(12, 2);
      executor.run();
      assertEquals(11, memory.getFloat(24), 0);
      assertEquals(22, memory.getFloat(28), 0);

      executor.setOutput("sum", null);
      memory.putFloat(8, 5);
      executor.run();
      assertEquals(11, memory.getFloat(24), 0);
      assertArrayEquals(new float[] {15, 22}, executor.output(0).toFloatArray(), 0);
    }
  }

  @Test
  public void keepsWhatIsBoundFromTheCollector() {
    try (Executor executor = executor(FASHION)) {
      Tensor images = images(2);
      ByteBuffer scores = direct(80);
      executor.setInput(0, images);
      executor.setOutput(0, scores);
      executor.run();
      WeakReference<Object> input = new WeakReference<>(images);
      WeakReference<Object> output = new WeakReference<>(scores);
      images = null;
      scores = null;
      executor.setOutput(0, null);
      System.gc();
      assertNotNull(input.get());
      assertNotNull(output.get());
      assertScores(executor.output(0).toFloatArray(), 2);

      assertClassifies(executor, 1);
      System.gc();
      assertNull(input.get());
      assertNull(output.get());
    }
  }

  @Test
  public void givesOutputsThatOutliveIt() {
    Tensor scores;
    try (Executor executor = executor(FASHION)) {
      assertClassifies(executor, 2);
      scores = executor.output(0);
      assertClassifies(executor, 8);
    }
    assertScores(scores.toFloatArray(), 2);
  }

  @Test
  public void selectsEntryPoints() {
    try (Executor executor = executor("adder.tflite", new ExecutorOptions().entryPoint("negate"))) {
      assertEquals("negate", executor.getEntryPoint().getName());
      executor.setInput("x", Tensor.of(new float[] {1, 2, 3}, 3));
      executor.selectEntryPoint("add");
      executor.setInput("a", Tensor.of(new float[] {1, 2}, 2));
      executor.setInput("second", Tensor.of(new float[] {3, 4}, 2));
      executor.run();
      assertArrayEquals(new float[] {4, 6}, executor.output("sum").toFloatArray(), 0);
      executor.selectEntryPoint(1);
      executor.run();
      assertArrayEquals(new float[] {-1, -2, -3}, executor.output(0).toFloatArray(), 0);
      assertFails(StatusCode.NOT_FOUND, "negate", () -> executor.selectEntryPoint("other"));
      assertFails(StatusCode.NOT_FOUND, "-1", () -> executor.selectEntryPoint(-1));
    }
  }

  @Test
  public void followsTheBufferPolicy() {
    BufferPolicy eager = new BufferPolicy().growthFactor(4).shrinkThreshold(0.4).shrinkAfter(2);
    try (Executor executor = executor(FASHION, new ExecutorOptions().bufferPolicy(eager))) {
      assertClassifies(executor, 4);
      long first = executor.memoryUsage().getArenaBytes();
      assertClassifies(executor, 8);
      assertEquals(4 * first, executor.memoryUsage().getArenaBytes());
      assertEquals(2, executor.memoryUsage().getGrowths());
      assertClassifies(executor, 4);
      assertEquals(0, executor.memoryUsage().getShrinks());
      assertClassifies(executor, 4);
      assertEquals(1, executor.memoryUsage().getShrinks());
      assertEquals(first, executor.memoryUsage().getArenaBytes());

      executor.setBufferPolicy(eager.shrinkThreshold(0));
      for (int i = 0; i < 3; ++i) {
        assertClassifies(executor, 1);
      }
      assertEquals(first, executor.memoryUsage().getArenaBytes());
      assertInvalid("5", () -> executor.setBufferPolicy(new BufferPolicy().growthFactor(5)));
    }
  }

  @Test
  public void setsTheDefaultPolicy() {
    BufferPolicy before = BufferPolicy.getDefault();
    assertArrayEquals(fieldsOf(new BufferPolicy()), fieldsOf(before), 0);
    BufferPolicy.setDefault(new BufferPolicy().growthFactor(2).shrinkThreshold(0.5).shrinkAfter(3));
    assertArrayEquals(new double[] {2, 0.5, 3}, fieldsOf(BufferPolicy.getDefault()), 0);
    BufferPolicy.setDefault(before);
    assertInvalid("0", () -> BufferPolicy.setDefault(new BufferPolicy().shrinkAfter(0)));
  }

  @Test
  public void reservesAndTrims() {
    ExecutorOptions options = new ExecutorOptions().largestShape("image", 4, 28, 28, 1);
    try (Executor executor = executor(FASHION, options)) {
      long reserved = executor.memoryUsage().getArenaBytes();
      assertClassifies(executor, 4);
      assertEquals(reserved, executor.memoryUsage().getArenaBytes());
      executor.reserve(singletonMap("image", new long[] {8, 28, 28, 1}));
      assertTrue(executor.memoryUsage().getArenaBytes() > reserved);
      assertClassifies(executor, 2);

      executor.trim();
      assertEquals(0, executor.memoryUsage().getArenaBytes());
      assertScores(executor.output(0).toFloatArray(), 2);
      executor.bindShapes();
      MemoryUsage usage = executor.memoryUsage();
      assertTrue(usage.getArenaBytes() > 0);
      assertTrue(usage.getOutputBytes() >= 80);
      assertTrue(usage.getWeightBytes() > 10_000);
      assertClassifies(executor, 2);
    }
  }

  @Test
  public void carriesSavesAndResetsState() {
    ExecutorOptions options = new ExecutorOptions().carry("sum", "total");
    assertInvalid("twice", () -> options.carry("other", "total"));
    try (Executor executor = executor("total.onnx", options);
        Executor other = executor("total.onnx", options)) {
      assertEquals(1, add(executor, 1), 0);
      assertEquals(3, add(executor, 2), 0);
      byte[] state = executor.saveState();
      other.loadState(state);
      assertEquals(7, add(other, 4), 0);
      assertInvalid("state", () -> other.loadState(Arrays.copyOf(state, state.length - 1)));
      assertInvalid("state", () -> other.loadState(new byte[0]));
      assertEquals(8, add(other, 1), 0);
      executor.resetState();
      assertEquals(5, add(executor, 5), 0);
    }
  }

  @Test
  public void refusesBadArgumentsAndGoesOn() {
    assertInvalid("0", () -> executor(FASHION, new ExecutorOptions().threads(0)));
    try (Executor executor = executor(FASHION)) {
      assertInvalid("has not been set", executor::run);
      assertInvalid("no outputs", () -> executor.output(0));
      assertFails(StatusCode.NOT_FOUND, "image", () -> executor.setInput("other", images(1)));
      assertFails(StatusCode.NOT_FOUND, "input 1", () -> executor.setInput(1, images(1)));
      assertFails(StatusCode.NOT_FOUND, "output -1", () -> executor.output(-1));
      assertInvalid("int32", () -> executor.setInput(0, Tensor.of(new int[784], 1, 28, 28, 1)));
      assertInvalid("[784]", () -> executor.setInput(0, Tensor.of(new float[784], 784)));
      assertInvalid("9", () -> executor.setInput(0, Tensor.of(new float[0], new long[9])));
      assertInvalid("heap", () -> executor.setOutput(0, ByteBuffer.allocate(40)));
      assertInvalid("read-only", () -> executor.setOutput(0, direct(40).asReadOnlyBuffer()));
      ByteBuffer odd = direct(4000);
      odd.position(1);
      Tensor unaligned = Tensor.wrap(odd, ElementType.FLOAT32, 1, 28, 28, 1);
      assertInvalid("aligned", () -> executor.setInput(0, unaligned));
      assertInvalid("aligned", () -> executor.setOutput(0, odd));
      assertThrows(NullPointerException.class, () -> executor.setInput(0, null));
      assertThrows(NullPointerException.class, () -> executor.reserve(singletonMap("image", null)));

      executor.setInput(0, images(2));
      for (int bytes : new int[] {0, 40}) {
        executor.setOutput(0, direct(bytes));
        assertInvalid("80", executor::run);
      }
      executor.setOutput(0, null);
      assertClassifies(executor, 2);
    }
  }

  @Test
  public void checksTensors() {
    assertArrayEquals(new int[] {1, -2}, Tensor.of(new int[] {1, -2}, 2).toIntArray());
    assertInvalid("array has 3", () -> Tensor.of(new float[3], 2, 2));
    assertInvalid("negative", () -> Tensor.allocate(ElementType.INT8, -1, -1));
    assertInvalid("needs 8", () -> Tensor.wrap(direct(7), ElementType.INT32, 2));
    assertInvalid("nativeOrder", () -> Tensor.wrap(direct(8).slice(), ElementType.INT32, 2));
    assertInvalid("not FLOAT32", () -> Tensor.of(new long[1]).toFloatArray());
    assertFails(
        StatusCode.RESOURCE_EXHAUSTED,
        "2 GiB",
        () -> Tensor.allocate(ElementType.INT8, 1L << 32, 1L << 32));
  }

  private static float add(Executor executor, float x) {
    executor.setInput("x", Tensor.of(new float[] {x, 0}, 2));
    executor.run();
    return executor.output("sum").toFloatArray()[0];
  }

  private static double[] fieldsOf(BufferPolicy policy) {
    return new double[] {
      policy.getGrowthFactor(), policy.getShrinkThreshold(), policy.getShrinkAfter()
    };
  }
}
