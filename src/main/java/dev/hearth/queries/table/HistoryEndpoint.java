package dev.hearth.queries.table;

import dev.hearth.engine.EngineStarted;
import dev.hearth.queries.QueryFacts;
import dev.hearth.queries.QueryFacts.State;
import dev.hearth.queries.executor.HistoryReaders;
import dev.hearth.queries.executor.HistoryReaders.Wanted;
import dev.hearth.queries.store.KeptHistory;
import dev.hearth.queries.store.QueryFilter;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.lang3.EnumUtils;
import org.apache.spark.SparkEnv;
import org.apache.spark.rpc.IsolatedThreadSafeRpcEndpoint;
import org.apache.spark.rpc.RpcCallContext;
import org.apache.spark.rpc.RpcEnv;
import scala.PartialFunction;
import scala.runtime.AbstractPartialFunction;
import scala.runtime.BoxedUnit;

/** Answers the tasks that read the history, on a thread of its own that nothing else waits for. */
@Singleton
final class HistoryEndpoint {
  private static final int PAGE_ROWS = 500;

  private final KeptHistory history;

  HistoryEndpoint(KeptHistory history) {
    this.history = history;
  }

  void start(@Observes EngineStarted event) {
    RpcEnv rpc = SparkEnv.get().rpcEnv();
    rpc.setupEndpoint(HistoryReaders.ENDPOINT, new Answers(rpc));
  }

  private Object[][] page(Wanted wanted) {
    State state = EnumUtils.getEnumIgnoreCase(State.class, wanted.state());
    QueryFilter filter =
        new QueryFilter(
            wanted.user(),
            wanted.sessionId(),
            state,
            wanted.appName(),
            "",
            wanted.from(),
            wanted.before());
    List<QueryColumn> columns = wanted.columns().stream().map(QueryColumn::named).toList();
    return history.page(filter, PAGE_ROWS).stream()
        .map(query -> row(query, columns))
        .toArray(Object[][]::new);
  }

  private static Object[] row(QueryFacts query, List<QueryColumn> columns) {
    return Stream.concat(
            Stream.of(QueryColumn.start(query)),
            columns.stream().map(column -> column.value().apply(query)))
        .toArray();
  }

  private final class Answers implements IsolatedThreadSafeRpcEndpoint {
    private final RpcEnv rpc;

    Answers(RpcEnv rpc) {
      this.rpc = rpc;
    }

    @Override
    public RpcEnv rpcEnv() {
      return rpc;
    }

    @Override
    public PartialFunction<Object, BoxedUnit> receiveAndReply(RpcCallContext call) {
      return new AbstractPartialFunction<>() {
        @Override
        public boolean isDefinedAt(Object message) {
          return message instanceof Wanted;
        }

        @Override
        public BoxedUnit apply(Object message) {
          call.reply(page((Wanted) message));
          return BoxedUnit.UNIT;
        }
      };
    }
  }
}
