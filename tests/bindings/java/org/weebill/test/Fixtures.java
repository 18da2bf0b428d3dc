package org.weebill.test;

import static org.junit.Assert.assertArrayEquals;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.Arrays;
import org.junit.function.ThrowingRunnable;
import org.weebill.Executor;
import org.weebill.ExecutorOptions;
import org.weebill.Model;
import org.weebill.StatusCode;
import org.weebill.Tensor;
import org.weebill.WeebillException;

/** The files that tests/support/app_files.py has put in the working folder. */
final class Fixtures {
  static final String FASHION = "fashion_f32.tflite";

  private Fixtures() {}

  static byte[] bytes(String name) {
    try {
      return Files.readAllBytes(Paths.get(name));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static float[] floats(String name) {
    byte[] bytes = bytes(name);
    float[] values = new float[bytes.length / 4];
    ByteBuffer.wrap(bytes).order(ByteOrder.nativeOrder()).asFloatBuffer().get(values);
    return values;
  }

  static ByteBuffer direct(int bytes) {
    return ByteBuffer.allocateDirect(bytes).order(ByteOrder.nativeOrder());
  }

  /** It outlives its model. */
  static Executor executor(String path, ExecutorOptions options) {
    try (Model model = Model.load(path)) {
      return model.newExecutor(options);
    }
  }

  static Executor executor(String path) {
    return executor(path, new ExecutorOptions());
  }

  static Tensor images(int count) {
    return Tensor.of(Arrays.copyOf(floats("images.f32"), count * 28 * 28), count, 28, 28, 1);
  }

  /** Runs the fashion model, which must agree with LiteRT. */
  static void assertClassifies(Executor executor, int count) {
    executor.setInput("image", images(count));
    executor.run();
    assertScores(executor.output("scores").toFloatArray(), count);
  }

  static void assertScores(float[] scores, int count) {
    assertArrayEquals(Arrays.copyOf(floats("scores.f32"), count * 10), scores, 1e-5f);
  }

  static void assertFails(StatusCode code, String text, ThrowingRunnable call) {
    WeebillException error = assertThrows(WeebillException.class, call);
    assertEquals(error.getMessage(), code, error.getCode());
    assertTrue(error.getMessage(), error.getMessage().contains(text));
  }

  static void assertInvalid(String text, ThrowingRunnable call) {
    assertFails(StatusCode.INVALID_ARGUMENT, text, call);
  }
}
