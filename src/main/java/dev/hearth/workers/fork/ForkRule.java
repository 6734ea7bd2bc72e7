package dev.hearth.workers.fork;

import dev.hearth.session.snapshot.Preload;
import dev.hearth.session.snapshot.WorkerSpec;
import dev.hearth.variables.Variables;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Says which of a session's variables a process must be started with, because setting them after a
 * fork would come too late. docs/internals/workers.md gives the reason for each.
 */
public final class ForkRule {
  /** These bring code into the start, which may read any variable or a relative path. */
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
   * @param home null unless it serves one session only
   */
  public record Recipe(@Nullable String interpreter, Variables variables, @Nullable Home home) {
    static final Recipe SHARED = new Recipe(null, Variables.EMPTY, null);

    /** Whether it holds nothing but installed packages, and so may outlast every session. */
    boolean isImpersonal() {
      return home == null && variables.variables().isEmpty();
    }
  }

  /**
   * The uploads and imports of the session that a fork server belongs to.
   *
   * @param version of the uploads in the folder
   */
  public record Home(Path folder, String version, Preload preload) {}

  private final Predicate<String> readAtStart;

  /**
   * @param extra the operator's names, in which {@code *} stands for any text
   */
  public ForkRule(List<String> extra) {
    readAtStart = anyOf(READ_AT_START).or(anyOf(extra));
  }

  /** A session's own interpreter may be a script that changes, so it is forked only on request. */
  static boolean allowsFork(WorkerSpec spec) {
    return spec.interpreter() == null || !spec.preload().isEmpty();
  }

  /**
   * @param interpreter null for this JVM's own
   * @param observed further names, which a fork server saw its imports read
   */
  Recipe recipe(WorkerSpec spec, @Nullable String interpreter, Path folder, Set<String> observed) {
    Map<String, String> session = spec.variables();
    if (!spec.preload().isEmpty() || session.keySet().stream().anyMatch(CODE)) {
      Home home = new Home(folder, spec.uploads().version(), spec.preload());
      return new Recipe(interpreter, spec.environment(), home);
    }
    Map<String, String> early = new HashMap<>(session);
    if (!observed.contains("*")) {
      early.keySet().removeIf(name -> !readAtStart.test(name) && !observed.contains(name));
    }
    return new Recipe(interpreter, Variables.of(early), null);
  }

  private static Predicate<String> anyOf(List<String> names) {
    return Pattern.compile(String.join("|", names).replace("*", ".*")).asMatchPredicate();
  }
}
