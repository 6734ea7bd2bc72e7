package dev.hearth.durable.parts;

import dev.hearth.durable.Part;
import dev.hearth.durable.PartKind;
import dev.hearth.durable.StoredEntry;
import dev.hearth.durable.parts.FunctionSlot.Registration;
import dev.hearth.session.Session;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.io.OutputStream;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.spark.connect.proto.Command;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.connect.planner.SparkConnectPlanner;
import org.jspecify.annotations.Nullable;
import org.sparkproject.connect.protobuf.Message;
import scala.Option;

/** Temporary functions of every kind. */
@Singleton
final class FunctionsPart implements Part<Registration> {
  @Override
  public PartKind kind() {
    return PartKind.FUNCTION;
  }

  @Override
  public Map<String, Registration> entries(Session session) {
    SparkSession spark = session.holder().session();
    Map<String, Registration> entries = new HashMap<>();
    synchronized (spark.udf()) {
      FunctionSlot.allIn(spark)
          .forEach((slot, registration) -> entries.put(slot.key(), registration));
    }
    return entries;
  }

  @Override
  public void encode(Session session, String name, Registration entry, OutputStream out)
      throws IOException {
    StoredJson.write(FunctionDefinition.of(FunctionSlot.parse(name), entry), out);
  }

  @Override
  public void restore(Session session, List<StoredEntry> stored) throws IOException {
    SparkConnectPlanner planner = new SparkConnectPlanner(session.holder(), Option.empty());
    for (StoredEntry entry : stored) {
      StoredJson.read(entry, FunctionDefinition.class).install(planner);
    }
  }

  @Override
  public void undo(Session session, String name, @Nullable Registration written) {
    FunctionSlot.parse(name).replace(session.holder().session(), written);
  }

  @Override
  public @Nullable Object aroundCommand(
      Session session, Command command, Supplier<@Nullable Object> work) {
    boolean table = command.hasRegisterTableFunction();
    if (!table && !command.hasRegisterFunction()) {
      return work.get();
    }
    Message message = table ? command.getRegisterTableFunction() : command.getRegisterFunction();
    String name =
        table
            ? command.getRegisterTableFunction().getFunctionName()
            : command.getRegisterFunction().getFunctionName();
    FunctionDefinition definition =
        new FunctionDefinition(name, table, message.toByteArray(), null, null);
    SparkSession spark = session.holder().session();
    // entries() takes the same lock, so a concurrent save never sees the function without its
    // definition, or with the definition of another registration.
    synchronized (spark.udf()) {
      Object result = work.get();
      new FunctionSlot(name, table).define(spark, definition);
      return result;
    }
  }
}
