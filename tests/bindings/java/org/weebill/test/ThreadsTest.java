package org.weebill.test;

import static org.junit.Assert.*;
import static org.weebill.test.Fixtures.*;

import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.Timeout;
import org.weebill.*;

public final class ThreadsTest {
  @Rule public final Timeout hang = Timeout.seconds(120);

  @Test
  public void isBusyUntilCancelled() throws Exception {
    try (Executor executor = endless(new ExecutorOptions())) {
      CompletableFuture<RuntimeException> run = startRun(executor);
      awaitBusy(executor);
      assertFails(StatusCode.BUSY, "", executor::run);
      executor.trim();
      while (!run.isDone()) {
        executor.cancel();
        Thread.sleep(1);
      }
      assertEquals(StatusCode.CANCELLED, ((WeebillException) run.get()).getCode());
      assertCounts(executor);
    }
  }

  @Test
  public void timesOut() {
    try (Executor executor = endless(new ExecutorOptions().timeout(5, TimeUnit.MILLISECONDS))) {
      assertFails(StatusCode.TIMED_OUT, "", executor::run);
    }
  }

  @Test
  public void closesDuringARun() throws Exception {
    Executor executor = endless(new ExecutorOptions().threads(2));
    CompletableFuture<RuntimeException> run = startRun(executor);
    awaitBusy(executor);
    executor.close();
    assertEquals(StatusCode.CANCELLED, ((WeebillException) run.get()).getCode());
    assertThrows(IllegalStateException.class, executor::run);
    assertThrows(IllegalStateException.class, () -> executor.output(0));
    executor.cancel();
    executor.trim();
    executor.close();
  }

  @Test
  public void closesFromTwoThreadsAsARunBegins() throws Exception {
    for (int i = 0; i < 100; ++i) {
      Executor executor = endless(new ExecutorOptions());
      CompletableFuture<RuntimeException> run = startRun(executor);
      Thread closer = new Thread(executor::close);
      closer.start();
      executor.close();
      closer.join();
      if (!(run.get() instanceof IllegalStateException)) {
        assertEquals(StatusCode.CANCELLED, ((WeebillException) run.get()).getCode());
      }
    }
  }

  @Test
  public void trimsFromAnotherThread() {
    try (Executor executor = executor(FASHION)) {
      CompletableFuture<Void> runs =
          CompletableFuture.runAsync(
              () -> {
                for (int i = 0; i < 50; ++i) {
                  assertClassifies(executor, 1 + i % 3);
                }
              });
      while (!runs.isDone()) {
        executor.trim();
        Thread.yield();
      }
      runs.join();
    }
  }

  @Test
  public void freesWhatWasNeverClosed() throws Exception {
    ByteBuffer file = direct(bytes(FASHION).length);
    file.duplicate().put(bytes(FASHION));
    assertClassifies(Model.load(file).newExecutor(), 1);
    // The native objects keep the file's bytes until they are freed.
    WeakReference<ByteBuffer> kept = new WeakReference<>(file);
    file = null;
    for (int i = 0; i < 100 && kept.get() != null; ++i) {
      Model.load("total.onnx").close();
      System.gc();
      Thread.sleep(10);
    }
    assertNull(kept.get());
  }

  private static Executor endless(ExecutorOptions options) {
    Executor executor = executor("counter.onnx", options);
    executor.setInput("steps", Tensor.of(new long[] {Long.MAX_VALUE}));
    return executor;
  }

  private static void assertCounts(Executor executor) {
    executor.setInput("steps", Tensor.of(new long[] {7}));
    executor.run();
    assertArrayEquals(new long[] {7}, executor.output(0).toLongArray());
  }

  /** Gives what ended the run. It tries again if `awaitBusy` was in its way. */
  private static CompletableFuture<RuntimeException> startRun(Executor executor) {
    return CompletableFuture.supplyAsync(
        () -> {
          RuntimeException error;
          do {
            error = assertThrows(RuntimeException.class, executor::run);
          } while (isBusy(error));
          return error;
        },
        task -> new Thread(task).start());
  }

  private static void awaitBusy(Executor executor) throws InterruptedException {
    try {
      for (; ; Thread.sleep(1)) {
        executor.memoryUsage();
      }
    } catch (WeebillException error) {
      assertTrue(isBusy(error));
    }
  }

  private static boolean isBusy(RuntimeException error) {
    return error instanceof WeebillException
        && ((WeebillException) error).getCode() == StatusCode.BUSY;
  }
}
