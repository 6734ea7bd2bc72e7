package dev.hearth.workers.fork;

import dev.hearth.session.snapshot.Preload;
import dev.hearth.session.snapshot.WorkerSpec;
import dev.hearth.variables.Variables;
import dev.hearth.workers.process.Confines;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Decides which of a session's variables a fork server must be started with, because setting them
 * after the fork would be too late. docs/internals/workers.md says what reads each.
 */
public final class ForkRule {
  /** These can make the start load other code, which may read any variable or a relative path. */
  static final List<String> LOADS_CODE =
      List.of(
          "LD_*",
          "DYLD_*",
          "GCONV_PATH",
          "HOME",
          "OPENSSL_*",
          "PYTHONHOME",
          "PYTHONPATH",
          "PYTHONPLATLIBDIR",
          "PYTHONPYCACHEPREFIX",
          "PYTHONUSERBASE",
          "PYTHONWARNINGS");

  /** These are read once, by the C library, by Python or by a preloaded library. */
  static final List<String> READ_AT_START =
      List.of(
          "GLIBC_*",
          "GLIBCXX_*",
          "MALLOC_*",
          "LANG",
          "LANGUAGE",
          "LC_*",
          "LOCPATH",
          "NLSPATH",
          "TZ",
          "TZDIR",
          "TMPDIR",
          "TEMP",
          "TMP",
          "RES_OPTIONS",
          "LOCALDOMAIN",
          "HOSTALIASES",
          "PYTHON*",
          "_PYTHON*",
          "__PYVENV_LAUNCHER__",
          "SETUPTOOLS_*",
          "COVERAGE_*",
          "*_NUM_THREADS",
          "OMP_*",
          "GOMP_*",
          "KMP_*",
          "OPENBLAS_*",
          "GOTO*",
          "MKL_*",
          "BLIS_*",
          "VECLIB_*",
          "GFORTRAN_*",
          "NPY_*",
          "NUMPY_*",
          "NUMEXPR_*",
          "PANDAS_*",
          "PYTZ_*",
          "ARROW_*",
          "PYARROW_*",
          "JE_*",
          "MIMALLOC_*",
          "mimalloc_*");

  private static final Predicate<String> CODE = anyOf(LOADS_CODE);

  /**
   * What a fork server is started with. Workers whose recipes are equal can share one.
   *
   * @param interpreter null for this JVM's own
   * @param sessionFiles null unless it serves one session only
   * @param forConfined whether it holds only the variables that a confined user may see
   * @param confines null unless it runs a confined user's code itself. Its children cannot leave
   *     these, so it serves no other user
   */
  public record Recipe(
      @Nullable String interpreter,
      Variables variables,
      @Nullable SessionFiles sessionFiles,
      boolean forConfined,
      @Nullable Confines confines) {
    static Recipe shared(boolean forConfined) {
      return new Recipe(null, Variables.EMPTY, null, forConfined, null);
    }

    /** Whether the fork server holds nothing of any session, and so may outlive them all. */
    boolean isSessionFree() {
      return sessionFiles == null
          && variables.variables().isEmpty()
          && (confines == null || (confines.uploads() == null && confines.granted().isEmpty()));
    }

    /** As {@link WorkerSpec#revocable}. */
    Set<String> revocable() {
      Set<String> all = new HashSet<>(variables.revocable());
      all.addAll(confines == null ? List.of() : confines.granted().marks());
      return all;
    }
  }

  /**
   * The uploads and preloaded modules of a fork server that belongs to one session.
   *
   * @param version the version of the uploads in the folder
   */
  public record SessionFiles(Path folder, String version, Preload preload) {}

  private final Predicate<String> readAtStart;

  /**
   * @param extra the operator's names, in which {@code *} stands for any text
   */
  public ForkRule(List<String> extra) {
    readAtStart = anyOf(READ_AT_START).or(anyOf(extra));
  }

  /**
   * An interpreter that the session names may be a wrapper script that changes, so it is forked
   * only if the session asks for preloading.
   */
  static boolean allowsFork(WorkerSpec spec) {
    return spec.interpreter() == null || !spec.preload().isEmpty();
  }

  /**
   * @param interpreter null for this JVM's own
   * @param observed the variables that a fork server's imports were seen to read
   * @param confines null unless the worker is confined
   */
  Recipe recipe(
      WorkerSpec spec,
      @Nullable String interpreter,
      Path folder,
      Set<String> observed,
      @Nullable Confines confines) {
    Map<String, String> session = spec.variables();
    if (!spec.preload().isEmpty() || session.keySet().stream().anyMatch(CODE)) {
      SessionFiles sessionFiles =
          new SessionFiles(folder, spec.uploads().version(), spec.preload());
      return new Recipe(interpreter, spec.environment(), sessionFiles, confines != null, confines);
    }
    Map<String, String> early = new HashMap<>(session);
    if (!observed.contains("*")) {
      early.keySet().removeIf(name -> !readAtStart.test(name) && !observed.contains(name));
    }
    // Packages run code as Python starts, and a variable can name a file to read.
    boolean isServers = early.isEmpty() && spec.python().packages().isBlank();
    return new Recipe(
        interpreter,
        spec.environment().withValues(early),
        null,
        confines != null,
        isServers ? null : confines);
  }

  private static Predicate<String> anyOf(List<String> names) {
    return Pattern.compile(String.join("|", names).replace("*", ".*")).asMatchPredicate();
  }
}
