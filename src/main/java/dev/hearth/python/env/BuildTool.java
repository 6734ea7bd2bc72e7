package dev.hearth.python.env;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.hearth.common.JsonBinding;
import dev.hearth.common.Threads;
import dev.hearth.python.PythonSources;
import dev.hearth.secrecy.PrivateVariables;
import dev.hearth.secrecy.UrlCredentials;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.commons.io.IOUtils;

/**
 * Runs the Python package hearth_env, which drives uv. The request may hold passwords, so it goes
 * over standard input, where ps does not show it. When that input closes, as it does if the JVM is
 * killed, the tool kills itself and its children.
 */
final class BuildTool {
  private static final int EXIT_SECONDS = 5;

  private final String python;
  private final Path root;
  private final PackageSettings settings;

  BuildTool(String python, Path root, PackageSettings settings) throws IOException {
    this.python = python.contains("/") ? Path.of(python).toAbsolutePath().toString() : python;
    this.root = root;
    this.settings = settings;
    FolderTrees.delete(root.resolve("tool"));
    PythonSources.copyTo(root.resolve("tool"));
  }

  JsonNode run(String command, Map<String, Object> arguments)
      throws IOException, InterruptedException {
    Map<String, Object> request = new HashMap<>(arguments);
    request.put("root", root.toString());
    request.put("indexes", settings.indexes());
    request.put("channel", settings.channel());
    request.putIfAbsent("allowSourceBuilds", settings.allowSourceBuilds());
    request.putIfAbsent("allowUrls", settings.allowUrls());
    Process process =
        PrivateVariables.installer(List.of(python, "-m", "hearth_env", command))
            .directory(root.resolve("tool").toFile())
            .redirectErrorStream(true)
            .start();
    OutputStream input = process.getOutputStream();
    FutureTask<String> printed =
        new FutureTask<>(
            () -> {
              input.write((JsonBinding.tree(request) + "\n").getBytes(UTF_8));
              input.flush();
              return new String(process.getInputStream().readAllBytes(), UTF_8);
            });
    try {
      Threads.start("hearth-environment-tool", printed);
      return answerIn(printed.get(settings.timeLimit().toMillis(), TimeUnit.MILLISECONDS).strip());
    } catch (TimeoutException e) {
      throw new BuildFailure(
          ("The step '%s' took over %d s, which is the limit of hearth.packages.build-timeout."
                  + " Check that the package index answers.")
              .formatted(command, settings.timeLimit().toSeconds()));
    } catch (ExecutionException e) {
      throw new BuildFailure(python + " could not run the installer: " + e.getCause());
    } finally {
      Threads.start("hearth-environment-stop", () -> IOUtils.closeQuietly(input));
      // Wait for the exit, because the caller is about to delete the tool's output folder.
      process.onExit().completeOnTimeout(process, EXIT_SECONDS, TimeUnit.SECONDS).join();
      process.destroyForcibly();
    }
  }

  private static JsonNode answerIn(String printed) throws IOException {
    String last = printed.substring(printed.lastIndexOf('\n') + 1);
    if (!last.startsWith("{")) {
      throw new BuildFailure(
          "The installer ended without an answer. " + UrlCredentials.hiddenIn(last));
    }
    JsonNode answer = new ObjectMapper().readTree(last);
    if (answer.has("error")) {
      throw new BuildFailure(UrlCredentials.hiddenIn(answer.get("error").asText()));
    }
    return answer;
  }
}
