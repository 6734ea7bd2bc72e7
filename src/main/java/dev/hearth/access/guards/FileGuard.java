package dev.hearth.access.guards;

import dev.hearth.secrecy.UrlCredentials;
import dev.hearth.spark.Forbidden;
import dev.hearth.spark.hooks.Call;
import dev.hearth.spark.hooks.Handler;
import dev.hearth.spark.hooks.Hook;
import dev.hearth.spark.hooks.SparkErrors;
import dev.hearth.spark.hooks.inventory.AccessHooks;
import java.io.File;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import org.apache.commons.io.function.IORunnable;
import org.apache.commons.io.function.IOSupplier;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.spark.SparkContext$;
import org.apache.spark.TaskContext;
import org.jspecify.annotations.Nullable;
import scala.jdk.javaapi.OptionConverters;

/**
 * Checks each file that Hadoop is about to open, list, move or delete for a confined user. The
 * paths in a request are checked much earlier. This is for those that a file names: a user can
 * write a Delta log, a sink's log or a checkpoint by hand, and put any path into it.
 */
public final class FileGuard {
  /**
   * The Spark local property with a confined user's name. It must not start with "spark", or a
   * session's conf of the same key would overwrite it.
   */
  public static final String PROPERTY = "hearth.confinedUser";

  /** The local property that has that name too while the user works with an admin's token. */
  public static final String AS_ADMIN = "hearth.asAdmin";

  /** Says whether a user reaches a place, and far enough. */
  public interface Reach {
    boolean allows(String user, boolean asAdmin, String place, Predicate<Reached> enough);
  }

  private static final ThreadLocal<Boolean> AS_SERVER = ThreadLocal.withInitial(() -> false);

  /** A task reads the footers of files on threads that it starts, which have no TaskContext. */
  private static final ThreadLocal<WeakReference<@Nullable TaskContext>> TASK =
      new InheritableThreadLocal<>();

  /** Scratch folders of writes, streams and state stores. Only their maker knows the UUID. */
  private static final Pattern SCRATCH =
      Pattern.compile(
          "/(\\.hearth|temporary|StateStoreId\\([^/]*)-\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");

  /** The methods of the local file system that touch no content. They also visit parents. */
  private static final Set<String> HARMLESS =
      Set.of("exists", "deprecatedGetFileStatus", "mkdirsWithOptionalPermission", "setPermission");

  /** Those that only read. A stream of input asks from its constructor. */
  private static final Pattern READING =
      Pattern.compile(".*(\\.(open|listStatus|get\\w+)|InputStream\\.<init>)");

  /** The scans whose files have been checked on the driver. */
  private static final Pattern SCAN =
      Pattern.compile(
          "org\\.apache\\.spark\\.(sql\\.execution\\.datasources\\.FileScanRDD|rdd\\.HadoopRDD).*");

  private final Reach reach;
  private final UnaryOperator<@Nullable String> outsideTasks;

  /**
   * @param outsideTasks gives the local properties of a thread that works for no task
   */
  FileGuard(Reach reach, UnaryOperator<@Nullable String> outsideTasks) {
    this.reach = reach;
    this.outsideTasks = outsideTasks;
  }

  /** For work on paths that have been checked, or that come from the catalog. */
  public static void asServer(IORunnable work) {
    unchecked(
        () -> {
          work.run();
          return work;
        });
  }

  /** The confined user of a thread of the driver, unless it works {@link #asServer}. */
  public static Optional<String> userOfThread() {
    return OptionConverters.toJava(SparkContext$.MODULE$.getActive())
        .filter(context -> !AS_SERVER.get())
        .map(context -> context.getLocalProperty(PROPERTY));
  }

  static void taskBegins() {
    TASK.set(new WeakReference<>(TaskContext.get()));
  }

  private static <T> T unchecked(IOSupplier<T> work) {
    boolean outer = AS_SERVER.get();
    AS_SERVER.set(true);
    try {
      return work.get();
    } catch (IOException e) {
      throw SparkErrors.rethrow(e);
    } finally {
      AS_SERVER.set(outer);
    }
  }

  /** A place as it is compared: a local path, or a URL. */
  public static String place(URI uri) {
    String path = uri.getPath().replaceFirst("(?<=.)/+$", "");
    return uri.getScheme() == null || uri.getScheme().equals("file")
        ? path
        : uri.getScheme() + "://" + Objects.toString(uri.getAuthority(), "") + path;
  }

  /** Whether the place is the folder, or lies in it. */
  public static boolean contains(String folder, String place) {
    return place.startsWith(folder)
        && (place.length() == folder.length() || place.charAt(folder.length()) == '/');
  }

  public static boolean isScratch(String place) {
    return SCRATCH.matcher(place).find() && !place.contains("/../");
  }

  Map<Hook, Handler> handlers() {
    return Map.of(
        AccessHooks.LOCAL_FILE, this::checkLocal,
        AccessHooks.FILE_SYSTEM, this::checkRemote);
  }

  private File checkLocal(Call call) {
    File file = call.proceed();
    String user = user();
    if (user != null && !reaches(user, file.getPath(), FileGuard::allowsLocal) && !isHarmless()) {
      throw refusal(file.getPath());
    }
    return file;
  }

  /**
   * Other storage is checked in tasks, which ask for a file's system before they read it. The
   * driver asks for that of a database or a warehouse too, without opening anything.
   */
  private FileSystem checkRemote(Call call) {
    String user = user();
    if (user == null) {
      return call.proceed();
    }
    // Setting a file system up may read the server's credentials.
    FileSystem system = unchecked(call::<FileSystem>proceed);
    if (task() != null && !"file".equals(system.getUri().getScheme())) {
      String place = place(system.makeQualified(call.<Path>self()).toUri());
      if (!reaches(user, place, folder -> folder.writes() || allowsRead(folder))) {
        throw refusal(place);
      }
    }
    return system;
  }

  private @Nullable String user() {
    return AS_SERVER.get() ? null : property(PROPERTY);
  }

  private @Nullable String property(String key) {
    TaskContext task = task();
    return task == null ? outsideTasks.apply(key) : task.getLocalProperty(key);
  }

  /** A pool's thread outlives the task that happened to start it, and then works for others. */
  private static @Nullable TaskContext task() {
    TaskContext own = TaskContext.get();
    WeakReference<@Nullable TaskContext> inherited = TASK.get();
    TaskContext starter = inherited == null ? null : inherited.get();
    return own == null && starter != null && !starter.isCompleted() ? starter : own;
  }

  private boolean reaches(String user, String place, Predicate<Reached> enough) {
    boolean asAdmin = user.equals(property(AS_ADMIN));
    // Hadoop leaves dots in a path if they were encoded in its URI.
    return !(place + "/").contains("/../")
        && (isScratch(place) || unchecked(() -> reach.allows(user, asAdmin, place, enough)));
  }

  /** Whether the rights are enough for what the local file system is about to do. */
  private static boolean allowsLocal(Reached folder) {
    if (folder.reads() && folder.writes()) {
      return true;
    }
    return READING.matcher(askers(2).get(1)).matches() ? allowsRead(folder) : folder.writes();
  }

  /** Without the right to read, a task may not look into a file, as it does to find a schema. */
  private static boolean allowsRead(Reached folder) {
    return folder.reads()
        || task() == null
        || StackWalker.getInstance()
            .walk(all -> all.anyMatch(one -> SCAN.matcher(one.getClassName()).matches()));
  }

  private static boolean isHarmless() {
    List<String> askers = askers(16);
    // The second is for spark.checkpoint.dir, in which Spark names every file itself.
    return HARMLESS.contains(askers.get(1).replaceFirst(".*\\.", ""))
        || askers.stream().anyMatch(one -> one.startsWith("org.apache.spark.rdd.Reliable"));
  }

  /** The hooked method and its callers. That is slow, but an owner's work never needs it. */
  private static List<String> askers(int count) {
    return StackWalker.getInstance()
        .walk(
            frames ->
                frames
                    .dropWhile(frame -> !frame.getMethodName().equals("pathToFile"))
                    .limit(count)
                    .map(frame -> frame.getClassName() + "." + frame.getMethodName())
                    .toList());
  }

  private static RuntimeException refusal(String place) {
    return Forbidden.raise(
        "reach " + Forbidden.quote(UrlCredentials.hiddenIn(place)),
        "That needs a right on its table, or on its location.");
  }
}
