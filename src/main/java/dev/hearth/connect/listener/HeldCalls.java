package dev.hearth.connect.listener;

import com.google.common.util.concurrent.ThreadFactoryBuilder;
import com.google.common.util.concurrent.Uninterruptibles;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;
import org.sparkproject.connect.grpc.HandlerRegistry;
import org.sparkproject.connect.grpc.ServerMethodDefinition;
import org.sparkproject.connect.grpc.ServerServiceDefinition;
import org.sparkproject.connect.grpc.Status;
import org.sparkproject.connect.grpc.util.MutableHandlerRegistry;

/**
 * Blocks calls, unread, until Spark has started. A refused client would back off until long after
 * that. If the start fails, the process exits and the connections drop.
 */
final class HeldCalls extends HandlerRegistry implements Executor {
  /** A cap, since each held call takes a thread and has not been authenticated yet. */
  private static final int MAX_HELD = 1000;

  private final MutableHandlerRegistry services = new MutableHandlerRegistry();
  private final CountDownLatch ready = new CountDownLatch(1);
  private final Semaphore room = new Semaphore(MAX_HELD);
  private final Executor threads =
      Executors.newCachedThreadPool(
          new ThreadFactoryBuilder().setNameFormat("hearth-call-%d").setDaemon(true).build());
  private final Runnable onHold;
  private volatile ClassLoader loader = HeldCalls.class.getClassLoader();

  HeldCalls(Runnable onHold) {
    this.onHold = onHold;
  }

  /** Lets the calls through. They get this thread's class loader, which has the operator's jars. */
  void release(ServerServiceDefinition... served) {
    loader = Thread.currentThread().getContextClassLoader();
    List.of(served).forEach(services::addService);
    ready.countDown();
  }

  @Override
  public @Nullable ServerMethodDefinition<?, ?> lookupMethod(
      String method, @Nullable String authority) {
    if (ready.getCount() > 0) {
      if (!room.tryAcquire()) {
        throw Status.UNAVAILABLE.withDescription("The server is starting.").asRuntimeException();
      }
      onHold.run();
    }
    Uninterruptibles.awaitUninterruptibly(ready);
    Thread.currentThread().setContextClassLoader(loader);
    return services.lookupMethod(method, authority);
  }

  @Override
  public void execute(Runnable step) {
    threads.execute(
        () -> {
          Thread.currentThread().setContextClassLoader(loader);
          step.run();
        });
  }

  @Override
  public List<ServerServiceDefinition> getServices() {
    return services.getServices();
  }
}
