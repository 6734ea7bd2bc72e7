package dev.hearth.access;

import com.google.common.base.Suppliers;
import dev.hearth.engine.EngineStarted;
import dev.hearth.spark.Forbidden;
import jakarta.annotation.Priority;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.apache.commons.lang3.reflect.MethodUtils;
import org.apache.spark.connect.proto.Relation;
import org.sparkproject.connect.protobuf.ByteString;
import org.sparkproject.connect.protobuf.DescriptorProtos.FileDescriptorProto;
import org.sparkproject.connect.protobuf.Descriptors.Descriptor;
import org.sparkproject.connect.protobuf.Descriptors.DescriptorValidationException;
import org.sparkproject.connect.protobuf.Descriptors.FieldDescriptor;
import org.sparkproject.connect.protobuf.Descriptors.FileDescriptor;
import org.sparkproject.connect.protobuf.DynamicMessage;
import org.sparkproject.connect.protobuf.Message;

/**
 * Unpacks the requests of Delta's Python API, which are the only extensions that a confined user
 * may send. Delta's classes are built on another copy of protobuf than Spark's, so its descriptors
 * are rebuilt on Spark's.
 */
@Singleton
final class DeltaMessages {
  private final Supplier<Map<String, Descriptor>> types = Suppliers.memoize(this::describe);
  private volatile ClassLoader withOperatorsJars = DeltaMessages.class.getClassLoader();

  void noteLoader(@Observes @Priority(0) EngineStarted event) {
    withOperatorsJars = Thread.currentThread().getContextClassLoader();
  }

  /** Passes the content of an Any through the function. */
  Message changing(Message any, UnaryOperator<Message> change) {
    FieldDescriptor url = any.getDescriptorForType().findFieldByName("type_url");
    FieldDescriptor content = any.getDescriptorForType().findFieldByName("value");
    String name = ((String) any.getField(url)).replaceFirst("(?s).*/", "");
    Descriptor type = types.get().get(name);
    if (type == null) {
      throw Forbidden.raise("use the extension " + Forbidden.quote(name), "");
    }
    try {
      Message packed = DynamicMessage.parseFrom(type, (ByteString) any.getField(content));
      return any.toBuilder().setField(content, change.apply(packed).toByteString()).build();
    } catch (IOException e) {
      throw new IllegalArgumentException("The request's " + name + " is damaged.", e);
    }
  }

  /** Empty on a server without Delta. */
  private Map<String, Descriptor> describe() {
    List<FileDescriptor> files =
        new ArrayList<>(
            List.of(
                Relation.getDescriptor().getFile(),
                org.apache.spark.connect.proto.Expression.getDescriptor().getFile(),
                org.apache.spark.connect.proto.DataType.getDescriptor().getFile()));
    try {
      for (String outer : List.of("Base", "Relations", "Commands")) {
        Class<?> type = withOperatorsJars.loadClass("io.delta.connect.proto." + outer);
        Object file = MethodUtils.invokeStaticMethod(type, "getDescriptor");
        Object bytes =
            MethodUtils.invokeMethod(MethodUtils.invokeMethod(file, "toProto"), "toByteArray");
        files.add(
            FileDescriptor.buildFrom(
                FileDescriptorProto.parseFrom((byte[]) bytes),
                files.toArray(FileDescriptor[]::new)));
      }
    } catch (ClassNotFoundException e) {
      return Map.of();
    } catch (ReflectiveOperationException | IOException | DescriptorValidationException e) {
      throw new IllegalStateException("This is not the Delta that Hearth knows", e);
    }
    return files.stream()
        .filter(file -> file.getPackage().equals("delta.connect"))
        .flatMap(file -> file.getMessageTypes().stream())
        .collect(Collectors.toMap(Descriptor::getFullName, type -> type));
  }
}
