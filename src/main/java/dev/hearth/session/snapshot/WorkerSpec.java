package dev.hearth.session.snapshot;

import dev.hearth.variables.Variables;
import java.io.Serializable;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Everything that a session configures about its Python workers. Workers with equal specs are
 * interchangeable, and so are the plans that they helped to analyze.
 *
 * @param interpreter the session's own choice, or null to leave it to {@code python}
 * @param python the client's minor version and the session's packages
 * @param home null unless the session is confined
 */
public record WorkerSpec(
    @Nullable String interpreter,
    Variables environment,
    PythonChoice python,
    Preload preload,
    UploadList uploads,
    @Nullable String home,
    GrantedFolders folders)
    implements Serializable {
  /** For the server's own work. */
  public static final WorkerSpec PLAIN =
      new WorkerSpec(
          null,
          Variables.EMPTY,
          PythonChoice.SERVERS,
          Preload.NOTHING,
          UploadList.NONE,
          null,
          GrantedFolders.NONE);

  private static final String INTERPRETER = "spark.sql.execution.pyspark.python";

  /**
   * What one request asks for, as yet without secrets' values and granted folders. The caller holds
   * whatever lock guards the confs.
   *
   * @param clientPython a minor version, or null if the client has named none
   */
  public static WorkerSpec of(
      Map<String, String> confs,
      @Nullable String clientPython,
      UploadList uploads,
      @Nullable String home) {
    String interpreter = confs.get(INTERPRETER);
    return new WorkerSpec(
        interpreter,
        Variables.fromConfs(confs),
        interpreter != null
            ? PythonChoice.SERVERS
            : PythonChoice.of(
                clientPython,
                confs,
                name -> uploads.find(name).map(uploads::onDriver),
                home != null),
        Preload.parse(confs.getOrDefault(Preload.CONF, "")),
        uploads,
        home,
        GrantedFolders.NONE);
  }

  public boolean isConfined() {
    return home != null;
  }

  public Map<String, String> variables() {
    return environment.variables();
  }

  /** The name of the secret, for each variable that comes from one. */
  public Map<String, String> secrets() {
    return environment.secrets();
  }

  /** All that can be taken from a worker: variables by name, and secrets and folders by mark. */
  public Set<String> revocable() {
    Set<String> all = new HashSet<>(environment.revocable());
    all.addAll(folders.marks());
    return all;
  }

  public WorkerSpec withVariables(Map<String, String> variables) {
    return new WorkerSpec(
        interpreter, environment.withValues(variables), python, preload, uploads, home, folders);
  }

  public WorkerSpec withFolders(GrantedFolders granted) {
    return new WorkerSpec(interpreter, environment, python, preload, uploads, home, granted);
  }

  /** For a function that this minor version of Python has pickled. */
  public WorkerSpec forVersion(String minor) {
    return interpreter != null
        ? this
        : new WorkerSpec(
            null, environment, python.forVersion(minor), preload, uploads, home, folders);
  }

  /** A short key that is equal for equal specs. It derives from secret values, so never show it. */
  public String digest() {
    return environment.digest()
        + python.digest()
        + uploads.version()
        + (preload.isEmpty() ? "" : UploadList.hash(preload.toString()))
        + (isConfined() ? "confined" : "")
        + (folders.isEmpty() ? "" : UploadList.hash(folders.toString()))
        + Objects.toString(interpreter, "");
  }
}
