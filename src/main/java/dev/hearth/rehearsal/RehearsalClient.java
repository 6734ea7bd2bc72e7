package dev.hearth.rehearsal;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.io.Resources;
import dev.hearth.common.SessionId;
import dev.hearth.secrecy.PrivateVariables;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.spark.network.util.JavaUtils;
import org.apache.spark.sql.connect.service.SparkConnectService$;

/**
 * A PySpark client process that runs one warm-up query each time it is told to. It exits when its
 * input closes.
 */
final class RehearsalClient implements AutoCloseable {
  private static final String SCRIPT = "python/hearth_rehearsal.py";

  private final Path folder;
  private final File errors;
  private final Process process;

  /**
   * @param home the folder for its files, which goes when it ends
   * @param sharesFiles whether tasks can read this machine's temporary folder
   */
  RehearsalClient(String python, String token, Path home, boolean sharesFiles) throws IOException {
    folder = Files.createDirectories(home);
    errors = folder.resolve("errors").toFile();
    Path script = folder.resolve("hearth_rehearsal.py");
    Files.write(script, Resources.toByteArray(Resources.getResource(SCRIPT)));
    String url =
        "sc://localhost:%s/;user_id=%s"
            .formatted(SparkConnectService$.MODULE$.localPort(), SessionId.INTERNAL_USER);
    ProcessBuilder command =
        PrivateVariables.command(
            List.of(python, script.toString(), url, sharesFiles ? folder.toString() : ""));
    command.environment().put(PrivateVariables.CONNECT_TOKEN, token);
    command.environment().put("no_grpc_proxy", "localhost");
    process = command.redirectError(errors).start();
  }

  /** Returns when the query has ended. */
  void runQuery() throws IOException {
    process.getOutputStream().write('\n');
    process.getOutputStream().flush();
    if (process.getInputStream().read() < 0) {
      String printed = new String(Files.readAllBytes(errors.toPath()), UTF_8).strip();
      throw new IOException(printed.substring(printed.lastIndexOf('\n') + 1));
    }
  }

  @Override
  public void close() {
    process.destroyForcibly();
    JavaUtils.deleteQuietly(folder.toFile());
  }
}
