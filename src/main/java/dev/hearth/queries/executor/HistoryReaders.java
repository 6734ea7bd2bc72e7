package dev.hearth.queries.executor;

import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.SparkEnv;
import org.apache.spark.rpc.RpcEndpointRef;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.util.GenericArrayData;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.unsafe.types.UTF8String;
import org.apache.spark.util.RpcUtils;
import org.jspecify.annotations.Nullable;
import scala.reflect.ClassTag$;

/**
 * Reads the history in a task. Only the driver has the file, so the task asks it for one page after
 * another, and neither ever holds more.
 */
public final class HistoryReaders implements PartitionReaderFactory {
  public static final String ENDPOINT = "hearth-query-history";

  private static final long serialVersionUID = 1L;

  /**
   * A request for the newest rows in a span of time, in microseconds. The answer is an array of
   * rows, each of which has its start and then the columns.
   *
   * @param user null for everyone's. The other filters are off if they are empty
   */
  public record Wanted(
      List<String> columns,
      @Nullable String user,
      String sessionId,
      String state,
      String appName,
      long from,
      long before)
      implements InputPartition, Serializable {
    Wanted olderThan(long start) {
      return new Wanted(columns, user, sessionId, state, appName, from, start);
    }
  }

  @Override
  public PartitionReader<InternalRow> createReader(InputPartition partition) {
    return new Reader((Wanted) partition);
  }

  private static final class Reader implements PartitionReader<InternalRow> {
    private final RpcEndpointRef driver =
        RpcUtils.makeDriverRef(ENDPOINT, SparkEnv.get().conf(), SparkEnv.get().rpcEnv());
    private Wanted rest;
    private Object[][] page = {};
    private int at;

    Reader(Wanted wanted) {
      this.rest = wanted;
    }

    @Override
    public boolean next() {
      if (++at >= page.length) {
        page = (Object[][]) driver.askSync(rest, ClassTag$.MODULE$.AnyRef());
        at = 0;
        if (page.length == 0) {
          return false;
        }
        rest = rest.olderThan((Long) page[page.length - 1][0]);
      }
      return true;
    }

    @Override
    public InternalRow get() {
      return new GenericInternalRow(
          Arrays.stream(page[at]).skip(1).map(Reader::forSpark).toArray());
    }

    @Override
    public void close() {}

    private static @Nullable Object forSpark(@Nullable Object value) {
      if (value instanceof List<?> list) {
        return new GenericArrayData(list.stream().map(Reader::forSpark).toArray());
      }
      return value instanceof String text ? UTF8String.fromString(text) : value;
    }
  }
}
