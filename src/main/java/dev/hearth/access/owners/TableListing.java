package dev.hearth.access.owners;

import static scala.jdk.javaapi.CollectionConverters.asJava;
import static scala.jdk.javaapi.CollectionConverters.asScala;

import com.google.common.collect.Lists;
import dev.hearth.access.Securables;
import dev.hearth.rights.Actor;
import dev.hearth.rights.Holding;
import dev.hearth.rights.Holdings;
import dev.hearth.rights.Rights;
import dev.hearth.rights.Securable;
import jakarta.inject.Singleton;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.catalog.ExternalCatalog;
import org.jspecify.annotations.Nullable;

/** The tables and views of the server's catalog that somebody sees. */
@Singleton
public final class TableListing {
  private static final int READ_AT_ONCE = 200;

  /**
   * One table or view.
   *
   * @param format "view" for a view
   * @param owner empty for the admins
   */
  public record Listed(
      String database,
      String name,
      String format,
      String owner,
      @Nullable String comment,
      @Nullable String lastWriter,
      @Nullable Instant lastWriteTime) {}

  private final Rights rights;
  private final Holdings holdings;

  TableListing(Rights rights, Holdings holdings) {
    this.rights = rights;
    this.holdings = holdings;
  }

  /** In order. It reads no table's definition. */
  public List<Securable> seenBy(Actor actor) {
    ExternalCatalog catalog = Securables.sessionCatalog();
    return asJava(catalog.listDatabases()).stream()
        .filter(db -> rights.sees(actor, Securable.ofDatabase(db)))
        .flatMap(
            db -> asJava(catalog.listTables(db)).stream().map(name -> Securable.ofTable(db, name)))
        .filter(table -> rights.sees(actor, table))
        .sorted()
        .toList();
  }

  public boolean isSeenBy(Actor actor, Securable table) {
    return Securables.exists(table) && rights.sees(actor, table);
  }

  /** Leaves out those that have been dropped since. */
  public List<Listed> describe(List<Securable> tables) {
    List<Listed> all = new ArrayList<>();
    tables.stream()
        .collect(
            Collectors.groupingBy(
                Securable::database, Collectors.mapping(Securable::name, Collectors.toList())))
        .forEach(
            (db, names) -> {
              for (List<String> some : Lists.partition(names, READ_AT_ONCE)) {
                asJava(Securables.sessionCatalog().getTablesByName(db, asScala(some).toSeq()))
                    .forEach(table -> all.add(listed(table)));
              }
            });
    all.sort(Comparator.comparing(Listed::database).thenComparing(Listed::name));
    return all;
  }

  private Listed listed(CatalogTable table) {
    Securable name = Securables.of(table);
    Holding holding = holdings.of(name);
    return new Listed(
        name.database(),
        name.name(),
        table.viewText().isDefined()
            ? "view"
            : table.provider().<String>getOrElse(() -> "hive").toLowerCase(Locale.ROOT),
        holding.owner().name(),
        table.comment().getOrElse(() -> null),
        holding.lastWriter(),
        holding.lastWriter() == null ? null : Instant.ofEpochMilli(holding.lastWriteMillis()));
  }
}
