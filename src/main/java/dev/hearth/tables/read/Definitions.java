package dev.hearth.tables.read;

import dev.hearth.commit.TableErrors;
import dev.hearth.spark.hooks.SparkErrors;
import java.util.Arrays;
import java.util.Locale;
import java.util.Optional;
import org.apache.spark.sql.catalyst.analysis.NoSuchTableException;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.catalog.ExternalCatalog;
import org.apache.spark.sql.catalyst.util.CharVarcharUtils;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;

/** Compares a table's definition in a plan with the one that the catalog has now. */
public final class Definitions {
  private Definitions() {}

  /** Without the session's own catalog, whose monitor a thread that waits for a lock may hold. */
  public static ExternalCatalog catalog() {
    return SparkSession.active().sharedState().externalCatalog();
  }

  public static Optional<CatalogTable> current(CatalogTable planned) {
    return current(planned.database(), planned.identifier().table());
  }

  public static Optional<CatalogTable> current(String database, String table) {
    try {
      return Optional.of(catalog().getTable(database, table));
    } catch (Exception e) {
      if (e instanceof NoSuchTableException || !catalog().tableExists(database, table)) {
        return Optional.empty();
      }
      throw SparkErrors.rethrow(e);
    }
  }

  /** The current definition. Throws unless the plan still reads and writes its files rightly. */
  public static CatalogTable require(CatalogTable planned) {
    CatalogTable current =
        current(planned)
            .orElseThrow(
                () -> TableErrors.changed(planned.identifier(), "it was dropped or renamed."));
    if (!sameLayout(planned, current)) {
      throw TableErrors.changed(
          planned.identifier(),
          "it now has other columns, options or files than when this query was planned. Run the"
              + " query again. If it uses a DataFrame's temporary view, create that again first.");
    }
    return current;
  }

  /** Columns that have been added since do not count, and neither do comments. */
  public static boolean sameLayout(CatalogTable planned, CatalogTable current) {
    StructType known = plain(planned.dataSchema());
    StructType all = plain(current.dataSchema());
    return planned
            .provider()
            .map(Definitions::format)
            .equals(current.provider().map(Definitions::format))
        && planned.storage().locationUri().equals(current.storage().locationUri())
        && planned.storage().properties().equals(current.storage().properties())
        && planned.bucketSpec().equals(current.bucketSpec())
        && sameColumns(plain(planned.partitionSchema()), plain(current.partitionSchema()))
        && known.size() <= all.size()
        && sameColumns(known, new StructType(Arrays.copyOf(all.fields(), known.size())));
  }

  /** Whether analyzing the plan again would find the same table or view. */
  static boolean isCurrent(CatalogTable planned) {
    return current(planned)
        .filter(now -> sameLayout(planned, now))
        .filter(now -> plain(planned.schema()).equals(plain(now.schema())))
        .filter(now -> planned.stats().equals(now.stats()))
        .filter(now -> planned.viewText().equals(now.viewText()))
        .filter(now -> planned.tracksPartitionsInCatalog() == now.tracksPartitionsInCatalog())
        .isPresent();
  }

  private static String format(String provider) {
    return provider.toLowerCase(Locale.ROOT);
  }

  private static boolean sameColumns(StructType one, StructType other) {
    return DataType.equalsIgnoreNullability(one, other);
  }

  private static StructType plain(StructType schema) {
    return CharVarcharUtils.replaceCharVarcharWithStringInSchema(schema);
  }
}
