package dev.hearth.engine;

import dev.hearth.common.StartFailure;
import jakarta.inject.Singleton;
import java.nio.file.Path;
import org.apache.spark.util.Utils;

/** Gives the driver and the executors the operator's jars, and remote executors Hearth's too. */
@Singleton
final class ClusterSetup implements SparkCustomizer {
  private static final String EXECUTOR_JAR = "hearth-executor.jar";
  private static final String EXECUTOR_OPTIONS = "spark.executor.extraJavaOptions";

  /** An executor that has no -javaagent attaches the agent to itself, to apply the hooks. */
  private static final String SELF_ATTACH =
      "-Djdk.attach.allowAttachSelf=true -XX:+EnableDynamicAgentLoading";

  @Override
  public void customize(SparkSetup setup) {
    UserJars.addTo(setup);
    if (setup.isLocal()) {
      return;
    }
    String master = setup.get("spark.master").orElseThrow();
    if (master.startsWith("k8s://")) {
      setup.set("spark.master", Utils.checkAndGetK8sMasterUrl(master));
      OwnPodWait.keepOutOfTheLog();
      if (setup.get("spark.kubernetes.container.image").isEmpty()
          && setup.get("spark.kubernetes.executor.container.image").isEmpty()) {
        throw new StartFailure(
            "A k8s:// master needs an image for its executors."
                + " Set spark.kubernetes.container.image to Hearth's.");
      }
    } else if (!master.startsWith("spark://")) {
      throw new StartFailure(
          "The master '%s' is not supported. Give local[N], spark://HOST:PORT or k8s://URL."
              .formatted(master));
    }
    Path jar = ShippedFiles.find(EXECUTOR_JAR, "remote executors need it");
    setup.append("spark.jars", jar.toUri().toString());
    setup.set(
        EXECUTOR_OPTIONS, (SELF_ATTACH + " " + setup.get(EXECUTOR_OPTIONS).orElse("")).strip());
  }
}
