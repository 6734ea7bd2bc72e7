package dev.hearth.tables.write;

import static scala.jdk.javaapi.CollectionConverters.asJava;

import com.google.common.collect.Maps;
import dev.hearth.commit.TableErrors;
import dev.hearth.engine.SparkCustomizer;
import dev.hearth.engine.SparkSetup;
import dev.hearth.spark.hooks.Call;
import dev.hearth.spark.hooks.inventory.TableHooks;
import jakarta.inject.Singleton;
import java.util.HashMap;
import java.util.Map;
import org.apache.commons.lang3.Strings;
import org.apache.spark.sql.DataFrameWriter;
import org.apache.spark.sql.catalyst.analysis.UnresolvedRelation;
import org.apache.spark.sql.catalyst.plans.logical.InsertIntoStatement;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.datasources.SaveIntoDataSourceCommand;
import org.apache.spark.sql.execution.datasources.jdbc.JdbcRelationProvider;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/** The options that narrow an overwrite. Where Spark ignores one, it replaces the whole table. */
@Singleton
public final class WriteOptions implements SparkCustomizer {
  private static final String REPLACE_WHERE = "replaceWhere";

  @Override
  public void customize(SparkSetup setup) {
    setup.hook(TableHooks.INSERT_INTO, WriteOptions::keepInInsertInto);
  }

  /** For the one format of Spark's that is not files. */
  public static void checkJdbc(LogicalPlan plan) {
    if (plan instanceof SaveIntoDataSourceCommand save
        && save.dataSource() instanceof JdbcRelationProvider) {
      refuseReplaceWhere(save.options(), "JDBC");
    }
  }

  static void refuseReplaceWhere(scala.collection.Map<String, String> options, String format) {
    if (asJava(options).keySet().stream().anyMatch(REPLACE_WHERE::equalsIgnoreCase)) {
      throw TableErrors.wouldLoseRows(
          ("The format %s ignores the option replaceWhere, so an overwrite would replace all rows."
                  + " Use INSERT OVERWRITE with a PARTITION, the option partitionOverwriteMode ="
                  + " dynamic, or a Delta table (bin/hearth --delta).")
              .formatted(format));
    }
  }

  private static Object keepInInsertInto(Call call) {
    InsertIntoStatement insert = call.proceed();
    Map<String, String> narrowing =
        Maps.filterKeys(
            asJava(call.<DataFrameWriter<?>>self().extraOptions()),
            key -> Strings.CI.equalsAny(key, REPLACE_WHERE, "partitionOverwriteMode"));
    if (narrowing.isEmpty()) {
      return insert;
    }
    UnresolvedRelation table = (UnresolvedRelation) insert.table();
    Map<String, String> options = new HashMap<>(table.options().asCaseSensitiveMap());
    options.putAll(narrowing);
    return new InsertIntoStatement(
        table.copy(
            table.multipartIdentifier(),
            new CaseInsensitiveStringMap(options),
            table.isStreaming()),
        insert.partitionSpec(),
        insert.userSpecifiedCols(),
        insert.query(),
        insert.overwrite(),
        insert.ifPartitionNotExists(),
        insert.byName(),
        insert.replaceCriteriaOpt(),
        insert.withSchemaEvolution());
  }
}
