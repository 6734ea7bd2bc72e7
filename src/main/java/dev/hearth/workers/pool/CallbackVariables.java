package dev.hearth.workers.pool;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.hearth.common.CurrentQuery;
import dev.hearth.secrecy.PrivateVariables;
import dev.hearth.session.snapshot.Snapshot;
import dev.hearth.workers.BaseVariables;
import java.net.URLEncoder;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Tells a foreachBatch or listener worker how to call the server as its own session. */
public final class CallbackVariables {

  private static final String URL_VARIABLE = "SPARK_CONNECT_LOCAL_URL";

  /** PySpark puts the URL's user agent, and then a space, in front of each call's client type. */
  private static final String AGENT = "hearth-worker-of-";

  private CallbackVariables() {}

  /** The query id of the request that started the calling worker. Empty for any other client. */
  public static Optional<String> requestThatStarted(String clientType) {
    return clientType.startsWith(AGENT)
        ? Optional.of(clientType.substring(AGENT.length()).split(" ", 2)[0])
        : Optional.empty();
  }

  /**
   * Returns a copy of Spark's variables. For a worker that calls back, it has the session's URL and
   * token.
   */
  static Map<String, String> complete(
      Map<String, String> spark,
      @Nullable Snapshot snapshot,
      BaseVariables base,
      Function<Snapshot, String> credentials) {
    Map<String, String> variables = new HashMap<>(spark);
    String url = spark.get(URL_VARIABLE);
    if (url == null || snapshot == null) {
      return variables;
    }
    // Replace the URL's parameters: Spark does not encode the user id, and the worker prints the
    // URL, so it must not hold a token.
    String user = URLEncoder.encode(snapshot.session().userId(), UTF_8).replace("+", "%20");
    variables.put(
        URL_VARIABLE,
        "%s;user_id=%s;%s=%s"
            .formatted(url.substring(0, url.indexOf(';')), user, Snapshot.HEADER, snapshot.id()));
    CurrentQuery.id()
        .ifPresent(
            id -> variables.merge(URL_VARIABLE, ";user_agent=" + AGENT + id, String::concat));
    variables.put(PrivateVariables.CONNECT_TOKEN, credentials.apply(snapshot));
    bypassProxy(variables, snapshot.spec().variables(), base);
    return variables;
  }

  /** gRPC would send even a call to localhost, and its token, through the worker's proxy. */
  private static void bypassProxy(
      Map<String, String> variables, Map<String, String> session, BaseVariables base) {
    Function<String, Stream<String>> seen =
        name -> Stream.ofNullable(session.getOrDefault(name, base.inherited(name)));
    if (Stream.of("grpc_proxy", "https_proxy", "http_proxy").flatMap(seen).findAny().isPresent()) {
      String others = Stream.of("no_grpc_proxy", "no_proxy").flatMap(seen).findFirst().orElse("");
      variables.put("no_grpc_proxy", others.isEmpty() ? "localhost" : others + ",localhost");
    }
  }
}
