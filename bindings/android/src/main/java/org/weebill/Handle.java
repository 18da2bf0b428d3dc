package org.weebill;

import java.lang.ref.PhantomReference;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.util.Collections;
import java.util.HashSet;
import java.util.Set;
import java.util.function.LongConsumer;

/**
 * Owns a native object, and frees it once no call is using it. Every use lies between {@link
 * #enter} and {@link #leave}, which also keeps the handle from being collected meanwhile.
 */
final class Handle {
  /** What it takes to free the object, even after its handle has been collected. */
  private static final class Disposal extends PhantomReference<Handle> {
    private final long address;
    private final LongConsumer free;
    private Object borrowed;

    Disposal(Handle handle, long address, LongConsumer free, Object borrowed) {
      super(handle, forgotten);
      this.address = address;
      this.free = free;
      this.borrowed = borrowed;
    }

    void dispose() {
      if (pending.remove(this)) {
        free.accept(address);
        borrowed = null;
      }
    }
  }

  private static final ReferenceQueue<Handle> forgotten = new ReferenceQueue<>();
  private static final Set<Disposal> pending = Collections.synchronizedSet(new HashSet<>());

  private final String what;
  private final Disposal disposal;
  private int calls;
  private boolean closed;

  /** {@code borrowed} is the Java memory that the object reads, which is kept as long as it. */
  Handle(String what, long address, LongConsumer free, Object borrowed) {
    this.what = what;
    disposal = new Disposal(this, address, free, borrowed);
    pending.add(disposal);
    // Android has no Cleaner before version 13, so each new handle clears up after lost ones.
    for (Reference<?> lost; (lost = forgotten.poll()) != null; ) {
      ((Disposal) lost).dispose();
    }
  }

  /** Returns the object's address, or 0 if it is closed. Only then is there no need to leave. */
  synchronized long tryEnter() {
    if (closed) {
      return 0;
    }
    ++calls;
    return disposal.address;
  }

  long enter() {
    long address = tryEnter();
    if (address == 0) {
      throw new IllegalStateException("the " + what + " is closed");
    }
    return address;
  }

  synchronized void leave() {
    if (--calls == 0 && closed) {
      notifyAll();
    }
  }

  /** Only between {@link #enter} and {@link #leave}. */
  Object borrowed() {
    return disposal.borrowed;
  }

  /**
   * Refuses further calls, waits for those in progress, and frees the object. {@code hurry} is
   * called again and again meanwhile, since a run that has not yet begun would miss it.
   */
  synchronized void close(LongConsumer hurry) {
    closed = true;
    boolean interrupted = false;
    while (calls > 0) {
      hurry.accept(disposal.address);
      try {
        wait(1);
      } catch (InterruptedException e) {
        interrupted = true;
      }
    }
    disposal.dispose();
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }
}
