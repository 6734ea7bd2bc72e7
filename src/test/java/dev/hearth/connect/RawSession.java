package dev.hearth.connect;

import static dev.hearth.variables.Variables.PREFIX;

import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.apache.spark.connect.proto.CloneSessionRequest;
import org.apache.spark.connect.proto.Command;
import org.apache.spark.connect.proto.ConfigRequest;
import org.apache.spark.connect.proto.ConfigResponse;
import org.apache.spark.connect.proto.ExecutePlanRequest;
import org.apache.spark.connect.proto.KeyValue;
import org.apache.spark.connect.proto.Plan;
import org.apache.spark.connect.proto.Relation;
import org.apache.spark.connect.proto.ReleaseSessionRequest;
import org.apache.spark.connect.proto.SQL;
import org.apache.spark.connect.proto.SparkConnectServiceGrpc;
import org.apache.spark.connect.proto.SqlCommand;
import org.apache.spark.connect.proto.UserContext;
import org.apache.spark.sql.connect.service.SessionHolder;
import org.apache.spark.sql.connect.service.SparkConnectService$;
import org.eclipse.microprofile.config.ConfigProvider;
import org.sparkproject.connect.grpc.ManagedChannel;
import org.sparkproject.connect.grpc.netty.NettyChannelBuilder;

/** One session on the test's server, through the protocol itself, which lets it break rules. */
public final class RawSession implements AutoCloseable {
  static final UserContext USER = UserContext.newBuilder().setUserId("ada").build();

  public final String id;
  private final ManagedChannel channel;

  public RawSession() {
    this(UUID.randomUUID().toString());
  }

  RawSession(String id) {
    int port = ConfigProvider.getConfig().getValue("hearth.connect-port", Integer.class);
    this.id = id;
    this.channel = NettyChannelBuilder.forAddress("127.0.0.1", port).usePlaintext().build();
  }

  public SparkConnectServiceGrpc.SparkConnectServiceBlockingStub stub() {
    return SparkConnectServiceGrpc.newBlockingStub(channel).withDeadlineAfter(60, TimeUnit.SECONDS);
  }

  static KeyValue variable(String name, String value) {
    return KeyValue.newBuilder().setKey(PREFIX + name).setValue(value).build();
  }

  ConfigResponse config(ConfigRequest.Operation.Builder operation) {
    return stub()
        .config(
            ConfigRequest.newBuilder()
                .setUserContext(USER)
                .setSessionId(id)
                .setOperation(operation)
                .build());
  }

  ConfigResponse write(boolean silent, KeyValue... pairs) {
    ConfigRequest.Set.Builder set = ConfigRequest.Set.newBuilder().setSilent(silent);
    return config(ConfigRequest.Operation.newBuilder().setSet(set.addAllPairs(List.of(pairs))));
  }

  void set(String name, String value) {
    write(false, variable(name, value));
  }

  void unset(String name) {
    config(
        ConfigRequest.Operation.newBuilder()
            .setUnset(ConfigRequest.Unset.newBuilder().addKeys(PREFIX + name)));
  }

  Map<String, String> variables() {
    ConfigRequest.GetAll.Builder all = ConfigRequest.GetAll.newBuilder().setPrefix(PREFIX);
    return config(ConfigRequest.Operation.newBuilder().setGetAll(all)).getPairsList().stream()
        .collect(Collectors.toMap(KeyValue::getKey, KeyValue::getValue));
  }

  public ExecutePlanRequest.Builder sqlRequest(String statement) {
    Relation input = Relation.newBuilder().setSql(SQL.newBuilder().setQuery(statement)).build();
    Command.Builder command =
        Command.newBuilder().setSqlCommand(SqlCommand.newBuilder().setInput(input));
    return ExecutePlanRequest.newBuilder()
        .setUserContext(USER)
        .setSessionId(id)
        .setPlan(Plan.newBuilder().setCommand(command));
  }

  void sql(String statement) {
    stub().executePlan(sqlRequest(statement).build()).forEachRemaining(response -> {});
  }

  RawSession cloned() {
    CloneSessionRequest request =
        CloneSessionRequest.newBuilder().setUserContext(USER).setSessionId(id).build();
    return new RawSession(stub().cloneSession(request).getNewSessionId());
  }

  SessionHolder holder() {
    return SparkConnectService$.MODULE$.getOrCreateIsolatedSession(USER.getUserId(), id);
  }

  /** Drops the connection and leaves the session open. */
  void disconnect() {
    channel.shutdownNow();
  }

  @Override
  public void close() {
    stub()
        .releaseSession(
            ReleaseSessionRequest.newBuilder().setUserContext(USER).setSessionId(id).build());
    disconnect();
  }
}
