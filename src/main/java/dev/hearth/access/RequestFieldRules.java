package dev.hearth.access;

import dev.hearth.spark.Forbidden;
import jakarta.inject.Singleton;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.spark.connect.proto.Fetch;
import org.apache.spark.sql.artifact.ArtifactManager;
import org.sparkproject.connect.protobuf.Descriptors.FieldDescriptor;
import org.sparkproject.connect.protobuf.Message;

/**
 * The fields of requests that name a place, a format, a conf or code. What becomes a part of an
 * unresolved plan, such as a table's name, is checked there instead.
 */
@Singleton
final class RequestFieldRules {
  /** A field's text, or one entry of a map. {@code key} is empty for the former. */
  private record Given(ConfinedUser user, Message parent, String key, String value) {
    /** Another field of the same message, or an empty string. */
    String beside(String... names) {
      return Stream.of(names)
          .map(parent.getDescriptorForType()::findFieldByName)
          .filter(field -> field != null && parent.getAllFields().containsKey(field))
          .map(field -> parent.getField(field).toString())
          .findFirst()
          .orElse("");
    }

    String format() {
      return beside("format", "source", "provider");
    }
  }

  private static final Set<String> ARTIFACTS = Set.of("pyfiles", "files", "archives", "cache");
  private static final Pattern OWN_UDT =
      Pattern.compile("(org\\.apache\\.spark\\.ml(lib)?\\.linalg\\.(Vector|Matrix)UDT)?");

  private final Map<String, Function<Given, String>> rules = new HashMap<>();
  private final Formats formats;
  private final Options options;

  RequestFieldRules(Formats formats, Options options, Confs confs) {
    this.formats = formats;
    this.options = options;
    on(
        this::format,
        "Read.DataSource.format",
        "WriteOperation.source",
        "WriteOperationV2.provider",
        "WriteStreamOperationStart.format",
        "PipelineCommand.DefineOutput.TableDetails.format",
        "PipelineCommand.DefineOutput.SinkDetails.format");
    on(given -> goesOnlyToPython(given) ? given.value() : source(given), "Read.DataSource.paths");
    on(
        given -> goesOnlyToPython(given) ? given.value() : given.user().pathToWrite(given.value()),
        "WriteOperation.path",
        "WriteStreamOperationStart.path");
    on(
        given -> given.user().pathToRead(given.value()),
        "RefreshByPath.path",
        "MlCommand.Read.path",
        "delta.DeltaTable.Path.path",
        "delta.IsDeltaTable.path");
    on(
        given -> given.user().path(given.value()),
        "MlCommand.Write.path",
        "PipelineCommand.StartRun.storage",
        "PipelineCommand.ExecuteOutputFlows.storage",
        "delta.CreateDeltaTable.location");
    on(
        this::option,
        "Read.DataSource.options",
        "WriteOperation.options",
        "WriteOperationV2.options",
        "WriteStreamOperationStart.options",
        "PipelineCommand.DefineOutput.SinkDetails.options");
    on(
        given -> options.option(given.user(), "", given.key(), given.value()),
        "Parse.options",
        "delta.DeltaTable.Path.hadoop_conf");
    on(
        given -> options.property(given.user(), given.format(), given.key(), given.value()),
        "WriteOperationV2.table_properties",
        "PipelineCommand.DefineOutput.TableDetails.table_properties",
        "delta.CreateDeltaTable.properties",
        "delta.CloneTable.properties");
    on(
        given -> given.user().conf(given.key(), given.value()),
        "PipelineCommand.CreateDataflowGraph.sql_conf",
        "PipelineCommand.DefineFlow.sql_conf");
    on(
        given -> {
          confs.checkChange(given.value());
          return given.value();
        },
        "ConfigRequest.Unset.keys");
    on(
        RequestFieldRules::artifact,
        "AddArtifactsRequest.SingleChunkArtifact.name",
        "AddArtifactsRequest.BeginChunkedArtifact.name");
    on(given -> streamName(given.value()), "WriteStreamOperationStart.query_name");
    on(
        given -> OWN_UDT.matcher(given.value()).matches() ? given.value() : code("a JVM type"),
        "DataType.UDT.jvm_class");
    on(
        given -> code("a Scala listener"),
        "StreamingQueryManagerCommand.StreamingQueryListenerCommand.listener_payload");
    on(
        given -> given.value().isEmpty() ? "" : code("a discovery script"),
        "ExecutorResourceRequest.discovery_script");
  }

  boolean covers(FieldDescriptor field) {
    return rules.containsKey(field.getFullName());
  }

  /** The value to use for a field, or for one element of a repeated field. */
  Object apply(ConfinedUser user, Message parent, FieldDescriptor field, Object value) {
    Function<Given, String> rule = Objects.requireNonNull(rules.get(field.getFullName()));
    if (!(value instanceof Message entry)) {
      return rule.apply(new Given(user, parent, "", value.toString()));
    }
    List<FieldDescriptor> pair = entry.getDescriptorForType().getFields();
    String key = (String) entry.getField(pair.get(0));
    String text = rule.apply(new Given(user, parent, key, (String) entry.getField(pair.get(1))));
    return entry.toBuilder().setField(pair.get(1), text).build();
  }

  /** Before pyspark.ml overwrites a pipeline, it has a method of the server's delete the path. */
  Message withMethodsPaths(ConfinedUser user, Message message) {
    // Inside one of Delta's messages it has this type, but another class.
    if (!message.getDescriptorForType().equals(Fetch.Method.getDescriptor())) {
      return message;
    }
    Fetch.Method.Builder changed = Fetch.Method.newBuilder().mergeFrom(message);
    if (!changed.getMethod().equals("handleOverwrite")) {
      return message;
    }
    var path = changed.getArgsBuilder(0).getParamBuilder();
    path.setString(user.path(path.getString()));
    return changed.build();
  }

  private void on(Function<Given, String> rule, String... fields) {
    for (String field : fields) {
      String name = field.replaceFirst("^(delta\\.)?", "$1connect.");
      rules.put(field.startsWith("delta.") ? name : "spark." + name, rule);
    }
  }

  private String format(Given given) {
    var unused = formats.check(given.value());
    return given.value();
  }

  private String option(Given given) {
    if (given.key().equalsIgnoreCase("queryName")) {
      return streamName(given.value());
    }
    if (goesOnlyToPython(given) && !given.key().equalsIgnoreCase("checkpointLocation")) {
      return given.value();
    }
    return given.parent().getDescriptorForType().getName().equals("DataSource")
            && Options.namesSource(given.key())
        ? source(given)
        : options.option(given.user(), given.format(), given.key(), given.value());
  }

  /** A stream can delete the files that it has read. */
  private static String source(Given given) {
    return given.beside("options").toLowerCase(Locale.ROOT).contains("\"cleansource\"")
        ? given.user().path(given.value())
        : given.user().pathToRead(given.value());
  }

  /** A table's path and options are the catalog's too, whatever its format. */
  private boolean goesOnlyToPython(Given given) {
    return formats.check(given.format()) == Formats.Kind.PYTHON
        && given.beside("table", "table_name").isEmpty();
  }

  /** Below spark.sql.streaming.checkpointLocation, a stream's name is the path of its folder. */
  private static String streamName(String name) {
    if (HomePaths.leavesItsFolder(name)) {
      throw Forbidden.raise("name a stream like a path", "");
    }
    return name;
  }

  private static String artifact(Given given) {
    String copy = ArtifactManager.forwardToFSPrefix();
    if (given.value().startsWith(copy)) {
      var unused = given.user().pathToWrite(given.value().substring(copy.length()));
      return given.value();
    }
    // Spark reads a backslash as a slash, and for most kinds it takes # as a part of the name.
    for (String name : List.of(given.value(), given.value().replaceFirst("(?s)#.*", ""))) {
      Path path = Path.of(name.replace('\\', '/')).normalize();
      if (path.isAbsolute() || !ARTIFACTS.contains(path.getName(0).toString())) {
        throw Forbidden.raise(
            "upload " + Forbidden.quote(given.value()),
            "Python modules, files and archives can be uploaded, but no jars or classes.");
      }
    }
    return given.value();
  }

  private static String code(String what) {
    throw Forbidden.raise("send " + what, "");
  }
}
