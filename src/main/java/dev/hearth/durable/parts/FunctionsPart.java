package dev.hearth.durable.parts;

import dev.hearth.durable.DurableConfig;
import dev.hearth.durable.Part;
import dev.hearth.durable.StoredEntry;
import dev.hearth.durable.parts.FunctionSlot.Occupant;
import dev.hearth.engine.SparkCustomizer;
import dev.hearth.engine.SparkSetup;
import dev.hearth.session.Session;
import dev.hearth.spark.hooks.Call;
import dev.hearth.spark.hooks.inventory.StateHooks;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.io.OutputStream;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.connect.proto.CommonInlineUserDefinedFunction;
import org.apache.spark.connect.proto.CommonInlineUserDefinedTableFunction;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.connect.planner.SparkConnectPlanner;
import org.jspecify.annotations.Nullable;
import org.sparkproject.connect.protobuf.Message;
import scala.Option;

/** Temporary functions of every kind. */
@Singleton
final class FunctionsPart implements Part<Occupant>, SparkCustomizer {
  private final DurableConfig config;

  FunctionsPart(DurableConfig config) {
    this.config = config;
  }

  @Override
  public void customize(SparkSetup setup) {
    if (!config.durable()) {
      return;
    }
    setup.hook(
        StateHooks.REGISTER_FUNCTION,
        call ->
            register(
                call, call.<CommonInlineUserDefinedFunction>argument(0).getFunctionName(), false));
    setup.hook(
        StateHooks.REGISTER_TABLE_FUNCTION,
        call ->
            register(
                call,
                call.<CommonInlineUserDefinedTableFunction>argument(0).getFunctionName(),
                true));
  }

  @Override
  public String kind() {
    return "function";
  }

  @Override
  public int order() {
    return 60;
  }

  @Override
  public Map<String, Occupant> entries(Session session) {
    SparkSession spark = session.holder().session();
    Map<String, Occupant> entries = new HashMap<>();
    synchronized (spark.udf()) {
      FunctionSlot.allIn(spark).forEach((slot, occupant) -> entries.put(slot.key(), occupant));
    }
    return entries;
  }

  @Override
  public void encode(Session session, String name, Occupant entry, OutputStream out)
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
  public void undo(Session session, String name, @Nullable Occupant written) {
    FunctionSlot.parse(name).replace(session.holder().session(), written);
  }

  private static @Nullable Object register(Call call, String name, boolean table) {
    SparkSession spark = call.<SparkConnectPlanner>self().session();
    byte[] message = call.<Message>argument(0).toByteArray();
    // Nobody sees the function without its definition, or with that of another call.
    synchronized (spark.udf()) {
      call.proceed();
      new FunctionSlot(name, table)
          .define(spark, new FunctionDefinition(name, table, message, null, null));
    }
    return null;
  }
}
