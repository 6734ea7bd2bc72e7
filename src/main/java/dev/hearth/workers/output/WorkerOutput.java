package dev.hearth.workers.output;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.hearth.common.CurrentQuery;
import dev.hearth.common.LineStream;
import dev.hearth.common.Repeater;
import dev.hearth.common.SessionId;
import dev.hearth.common.Stopwatch;
import dev.hearth.common.Threads;
import dev.hearth.secrecy.MaskedStream;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.spark.api.python.PythonWorkerLogCapture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads the stdout and stderr of each Python process of this JVM, as fast as it prints. They are
 * pipes, as in Spark, because a script could not open /dev/stderr if it were a socket.
 */
public final class WorkerOutput implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(WorkerOutput.class);
  private static final Duration PERIOD = Duration.ofSeconds(10);
  private static final Duration TICK = Duration.ofMillis(500);

  /** How pyspark.logger.worker_io marks a record. */
  private static final String RECORD_MARKER = "PYTHON_WORKER_LOGGING";

  /** How long a dead worker's last lines are kept. A stream needs that long to notice the death. */
  private static final Duration QUOTABLE = Duration.ofSeconds(10);

  private static final int QUOTED_LINES = 20;

  private final BoundedLog log;
  private final Map<Long, LastLines> byPid = new ConcurrentHashMap<>();
  private final Set<LineStream> open = ConcurrentHashMap.newKeySet();
  private final Repeater ticker;
  private volatile OutputListener listener = new OutputListener() {};
  private Stopwatch period = Stopwatch.start();

  /**
   * @param bytesPerPeriod how much may reach the log in ten seconds
   */
  public WorkerOutput(long bytesPerPeriod, Consumer<String> log) {
    this.log = new BoundedLog(bytesPerPeriod, log);
    this.ticker = new Repeater("hearth-worker-output", TICK, this::tick);
  }

  /** Writes to standard error, in UTF-8 whatever the locale. */
  public static WorkerOutput toStandardError(long bytesPerPeriod) {
    PrintStream err = new PrintStream(new FileOutputStream(FileDescriptor.err), true, UTF_8);
    return new WorkerOutput(bytesPerPeriod, line -> err.print(line + "\n"));
  }

  /**
   * Follows a child of this JVM.
   *
   * @param logSession the Spark session whose table gets the records, if worker logging is on
   */
  public LastLines follow(OutputSource source, Process process, @Nullable String logSession) {
    return follow(source, process.getInputStream(), process.getErrorStream(), logSession);
  }

  /** Follows a forked worker. It has made its own pipes, which the JVM opens through /proc. */
  public void followFork(OutputSource source, @Nullable String logSession) throws IOException {
    String descriptors = "/proc/" + source.pid() + "/fd/";
    InputStream out = openPipe(descriptors + 1);
    try {
      follow(source, out, openPipe(descriptors + 2), logSession);
    } catch (IOException e) {
      out.close();
      throw e;
    }
  }

  /** Opening it again could give the JVM rights on a file that the worker has none on. */
  private static InputStream openPipe(String descriptor) throws IOException {
    FileInputStream stream = new FileInputStream(descriptor);
    try {
      stream.getChannel().position();
    } catch (IOException asForEveryPipe) {
      return stream;
    }
    stream.close();
    throw new IOException("its output is no pipe");
  }

  /** Sets the listener that gets the sessions' lines, in addition to the log. */
  public void deliverTo(OutputListener listener) {
    this.listener = listener;
  }

  /** Hands on what a remote executor has sent. */
  public void relay(ExecutorUpdate update) {
    listener.accept(update);
  }

  /**
   * Notes that the calling thread has acquired this worker, so that an error on the thread can
   * quote the worker's output.
   */
  public void noteUse(long pid, boolean streaming) {
    LastLines last = byPid.get(pid);
    if (last != null) {
      long thread = Thread.currentThread().getId();
      String query = CurrentQuery.id().orElse("");
      last.begin(new LastLines.Use(thread, query, streaming, Stopwatch.start()));
    }
  }

  String lastLines(Predicate<LastLines.Use> chosen) {
    return byPid.values().stream()
        .filter(last -> last.isUsed(chosen))
        .flatMap(
            last -> {
              List<String> lines = last.quote().lines().toList();
              return lines.stream().skip(Math.max(0, lines.size() - QUOTED_LINES));
            })
        .collect(Collectors.joining("\n"));
  }

  @Override
  public void close() {
    ticker.close();
    log.endPeriod();
  }

  private LastLines follow(
      OutputSource source, InputStream out, InputStream err, @Nullable String logSession) {
    InputStream withoutRecords =
        logSession == null
            ? out
            : new PythonWorkerLogCapture(logSession, RECORD_MARKER)
                .wrapInputStream(new LogCaptureInput(out));
    LastLines last = new LastLines();
    byPid.put(source.pid(), last);
    Threads.start("hearth-worker-stdout", () -> read(withoutRecords, source, "stdout", last));
    Threads.start("hearth-worker-stderr", () -> read(err, source, "stderr", last));
    return last;
  }

  /** Reads until the process and all its children have ended. Skips empty lines. */
  private void read(InputStream pipe, OutputSource source, String stream, LastLines last) {
    MaskedStream masked = new MaskedStream(new ProcessMask(source, listener));
    SessionId session = source.session();
    LineIds ids = new LineIds();
    LineStream lines =
        LineStream.ofPieces(
            (piece, endsLine) -> {
              String lineId = ids.next(endsLine);
              if (piece.isEmpty()) {
                return;
              }
              String text = masked.next(piece, endsLine);
              last.add(text, lineId);
              log.add(new PrintedLine(source, stream, text));
              if (session != null) {
                listener.accept(
                    session, new OutputLine(Instant.now(), stream, text, lineId, last.queryId()));
              }
            });
    open.add(lines);
    try (pipe;
        lines) {
      pipe.transferTo(lines);
    } catch (IOException e) {
      LOG.debug("The {} of Python {} ended abruptly", stream, source.pid(), e);
    } finally {
      open.remove(lines);
      last.streamEnded();
    }
  }

  private void tick() {
    open.forEach(LineStream::endIdleLine);
    byPid.values().removeIf(last -> last.endedBefore(QUOTABLE));
    if (period.hasRun(PERIOD)) {
      period = Stopwatch.start();
      log.endPeriod();
    } else {
      log.reportEndedFloods();
    }
  }
}
