import java.lang.reflect.Modifier;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.TreeSet;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import org.apache.spark.sql.catalyst.plans.logical.Command;
import org.apache.spark.sql.catalyst.plans.logical.ParsedStatement;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.sources.DataSourceRegister;
import org.sparkproject.connect.protobuf.Descriptors.Descriptor;
import org.sparkproject.connect.protobuf.Descriptors.FieldDescriptor;

/**
 * Prints each message, command, format, option and conf of the Spark and Delta on the class path.
 */
final class Survey {
  private static final Set<String> FOUND = new TreeSet<>();
  private static final String SQL = "org.apache.spark.sql.";

  private Survey() {}

  public static void main(String[] jars) throws Exception {
    for (var rpc :
        org.apache.spark.connect.proto.Base.getDescriptor().getServices().get(0).getMethods()) {
      messages(rpc.getInputType());
    }
    deltaMessages(io.delta.connect.proto.DeltaRelation.getDescriptor());
    deltaMessages(io.delta.connect.proto.DeltaCommand.getDescriptor());
    for (String jar : jars) {
      classes(Path.of(jar));
    }
    ServiceLoader.load(DataSourceRegister.class)
        .forEach(one -> FOUND.add("formats " + one.shortName()));
    for (String confs :
        List.of("hive.HiveUtils$", "connect.config.Connect$", "delta.sources.DeltaSQLConf$")) {
      Class.forName(SQL + confs);
    }
    for (var conf : org.apache.spark.sql.internal.SQLConf$.MODULE$.getConfigEntries()) {
      if (!SQLConf.isStaticConfigKey(conf.key())) {
        FOUND.add("confs " + conf.key());
      }
    }
    org.apache.spark.sql.delta.DeltaOptions.validOptionKeys()
        .foreach(key -> FOUND.add("options " + key));
    FOUND.forEach(System.out::println);
  }

  private static void messages(Descriptor type) {
    if (type.getOptions().getMapEntry() || FOUND.add("messages " + type.getFullName())) {
      for (FieldDescriptor field : type.getFields()) {
        if (field.getJavaType() == FieldDescriptor.JavaType.MESSAGE) {
          messages(field.getMessageType());
        }
      }
    }
  }

  private static void deltaMessages(com.google.protobuf.Descriptors.Descriptor type) {
    if (type.getFullName().startsWith("delta.")
        && !type.getOptions().getMapEntry()
        && FOUND.add("messages " + type.getFullName())) {
      type.getFields().stream()
          .filter(field -> field.getJavaType().name().equals("MESSAGE"))
          .forEach(field -> deltaMessages(field.getMessageType()));
    }
  }

  private static void classes(Path jar) throws Exception {
    try (JarFile file = new JarFile(jar.toFile())) {
      for (JarEntry entry : Collections.list(file.entries())) {
        String name = entry.getName().replace('/', '.');
        if (name.matches(
            "(org\\.apache\\.spark\\.sql|io\\.delta\\.tables)\\.[\\w.]+\\$?\\.class")) {
          note(name.substring(0, name.length() - ".class".length()));
        }
      }
    }
  }

  private static void note(String name) throws Exception {
    Class<?> type;
    try {
      type = Class.forName(name, false, Survey.class.getClassLoader());
    } catch (NoClassDefFoundError needsAnotherJar) {
      return;
    }
    if (Modifier.isAbstract(type.getModifiers())) {
      return;
    }
    if (Command.class.isAssignableFrom(type) || ParsedStatement.class.isAssignableFrom(type)) {
      FOUND.add("commands " + type.getSimpleName().replace("$", ""));
    }
    if (name.endsWith("$")
        && org.apache.spark.sql.catalyst.DataSourceOptions.class.isAssignableFrom(type)) {
      var options =
          (org.apache.spark.sql.catalyst.DataSourceOptions) type.getField("MODULE$").get(null);
      // Only an operator can allow these formats, and then with all their options.
      if (!name.matches(".*\\.(JDBC|Hive|Avro)Options\\$")) {
        options.getAllOptions().foreach(key -> FOUND.add("options " + key));
      }
    }
  }
}
