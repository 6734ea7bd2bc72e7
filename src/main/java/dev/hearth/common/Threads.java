package dev.hearth.common;

/** Starts daemon threads that inherit no thread-locals and no class loader from their caller. */
public final class Threads {
  private Threads() {}

  public static Thread start(String name, Runnable body) {
    return start(new Thread(null, body, name, 0, false));
  }

  /** For a thread that the process cannot do without: if an error ends it, the process exits. */
  public static void startVital(String name, Runnable body) {
    start(new VitalThread(name, body));
  }

  public static boolean isVital(Thread thread) {
    return thread instanceof VitalThread;
  }

  private static Thread start(Thread thread) {
    thread.setDaemon(true);
    thread.setContextClassLoader(Threads.class.getClassLoader());
    thread.start();
    return thread;
  }

  private static final class VitalThread extends Thread {
    VitalThread(String name, Runnable body) {
      super(null, body, name, 0, false);
    }
  }
}
