package dev.hearth.workers.process;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.hearth.common.SafeText;
import java.io.File;
import java.nio.file.Path;
import java.util.Map;
import org.apache.spark.SparkConf;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Chooses the folder for the Unix sockets that new Python processes connect to. */
final class SocketFolder {
  private static final Logger LOG = LoggerFactory.getLogger(SocketFolder.class);
  private static final String SETTING = "spark.python.unix.domain.socket.dir";

  /** A Unix socket's whole path must fit in 104 bytes. */
  private static final int MAX_BYTES = 64;

  private SocketFolder() {}

  /**
   * The first usable folder among Spark's setting, TMPDIR and Java's temporary folder, or else
   * /tmp.
   */
  static Path choose(SparkConf conf, Map<String, String> variables) {
    String[][] candidates = {
      {SETTING, conf.get(SETTING, "")},
      {"TMPDIR", variables.getOrDefault("TMPDIR", "")},
      {"java.io.tmpdir", System.getProperty("java.io.tmpdir", "")}
    };
    for (String[] candidate : candidates) {
      if (candidate[1].isEmpty()) {
        continue;
      }
      File folder = new File(candidate[1]).getAbsoluteFile();
      if (folder.getPath().getBytes(UTF_8).length <= MAX_BYTES
          && folder.isDirectory()
          && folder.canWrite()) {
        return folder.toPath();
      }
      LOG.warn(
          "The workers' sockets do not go to {} ({}): they need a writable folder whose path has at most {} bytes",
          SafeText.escape(folder.getPath()),
          candidate[0],
          MAX_BYTES);
    }
    return Path.of("/tmp");
  }
}
