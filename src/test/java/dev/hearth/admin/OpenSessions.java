package dev.hearth.admin;

import dev.hearth.common.SessionId;
import dev.hearth.variables.Variables;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.spark.connect.proto.ExecutePlanRequest;
import org.apache.spark.connect.proto.ExecutePlanResponse;
import org.apache.spark.connect.proto.SparkConnectServiceGrpc;
import org.apache.spark.sql.connect.service.SessionHolder;
import org.apache.spark.sql.connect.service.SessionKey;
import org.apache.spark.sql.connect.service.SparkConnectService$;
import org.eclipse.microprofile.config.ConfigProvider;
import org.sparkproject.connect.grpc.ManagedChannel;
import org.sparkproject.connect.grpc.netty.NettyChannelBuilder;
import scala.Option;

/** Real Connect sessions for one test. Their variables are stored unchecked, as SQL SET does. */
final class OpenSessions implements AutoCloseable {
  private final List<SessionKey> opened = new ArrayList<>();
  private final List<ManagedChannel> channels = new ArrayList<>();

  SessionId open(String user, Map<String, String> variables) {
    SessionHolder holder =
        SparkConnectService$.MODULE$.getOrCreateIsolatedSession(
            user, UUID.randomUUID().toString(), Option.empty());
    opened.add(holder.key());
    variables.forEach((name, value) -> holder.session().conf().set(Variables.PREFIX + name, value));
    return new SessionId(user, holder.sessionId());
  }

  /** Like any call of a client, this resets the session's idle timer. */
  String conf(SessionId id, String key) {
    return SparkConnectService$.MODULE$
        .getOrCreateIsolatedSession(id.userId(), id.sessionId(), Option.empty())
        .session()
        .conf()
        .get(key, "unset");
  }

  /** Starts a query through the Connect port, and returns its answers. */
  Iterator<ExecutePlanResponse> execute(SessionId id, String sql) {
    int port = ConfigProvider.getConfig().getValue("hearth.connect-port", Integer.class);
    ManagedChannel channel =
        NettyChannelBuilder.forAddress("127.0.0.1", port).usePlaintext().build();
    channels.add(channel);
    ExecutePlanRequest.Builder request =
        ExecutePlanRequest.newBuilder().setSessionId(id.sessionId());
    request.getUserContextBuilder().setUserId(id.userId());
    request.getPlanBuilder().getRootBuilder().getSqlBuilder().setQuery(sql);
    // A reattachable operation stays in Spark's books after its end, until its client releases it.
    request.addRequestOptionsBuilder().getReattachOptionsBuilder().setReattachable(true);
    return SparkConnectServiceGrpc.newBlockingStub(channel).executePlan(request.build());
  }

  @Override
  public void close() {
    opened.forEach(key -> SparkConnectService$.MODULE$.sessionManager().closeSession(key, false));
    channels.forEach(ManagedChannel::shutdownNow);
  }
}
