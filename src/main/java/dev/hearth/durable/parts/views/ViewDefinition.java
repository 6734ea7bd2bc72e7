package dev.hearth.durable.parts.views;

import dev.hearth.common.SessionOwned;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.catalyst.TableIdentifier;
import org.apache.spark.sql.catalyst.catalog.CatalogStorageFormat;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.catalog.CatalogTableType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;
import scala.Option;
import scala.collection.immutable.Seq;
import scala.jdk.javaapi.CollectionConverters;
import scala.jdk.javaapi.OptionConverters;

/**
 * The stored form of a view. A SQL view has a text, a DataFrame view has a recipe, and one that
 * cannot be restored has neither.
 *
 * @param name its original name, which Spark keeps in the metadata after a rename
 * @param schema as JSON
 * @param properties Spark's own, with the confs and the namespace that a SQL view is bound to
 */
record ViewDefinition(
    String name,
    String schema,
    Map<String, String> properties,
    @Nullable String collation,
    String sparkVersion,
    @Nullable String text,
    @Nullable Recipe recipe)
    implements SessionOwned {

  static ViewDefinition of(CatalogTable table, @Nullable Recipe recipe) {
    return new ViewDefinition(
        table.identifier().table(),
        table.schema().json(),
        Map.copyOf(CollectionConverters.asJava(table.properties())),
        OptionConverters.toJava(table.collation()).orElse(null),
        table.createVersion(),
        OptionConverters.toJava(table.viewText()).orElse(null),
        recipe);
  }

  ViewDefinition with(@Nullable Recipe other) {
    return new ViewDefinition(name, schema, properties, collation, sparkVersion, text, other);
  }

  CatalogTable table() {
    Seq<String> none = CollectionConverters.asScala(List.<String>of()).toList();
    return new CatalogTable(
        new TableIdentifier(name),
        CatalogTableType.VIEW(),
        CatalogStorageFormat.empty(),
        columns(),
        Option.empty(),
        none,
        Option.empty(),
        "",
        System.currentTimeMillis(),
        -1,
        sparkVersion,
        scala.collection.immutable.Map.from(CollectionConverters.asScala(properties)),
        Option.empty(),
        Option.apply(text),
        Option.empty(),
        Option.apply(collation),
        none,
        false,
        true,
        scala.collection.immutable.Map.from(CollectionConverters.asScala(Map.<String, String>of())),
        Option.empty(),
        Option.empty());
  }

  private StructType columns() {
    try {
      return (StructType) DataType.fromJson(schema);
    } catch (Exception | LinkageError e) {
      // The class of a user-defined type is gone. That fails this view's queries, and no others.
      return new StructType();
    }
  }
}
