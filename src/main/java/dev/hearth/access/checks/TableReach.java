package dev.hearth.access.checks;

import com.google.common.base.Suppliers;
import dev.hearth.access.Access;
import dev.hearth.access.ConfinedUser;
import dev.hearth.access.Securables;
import dev.hearth.access.guards.FileGuard;
import dev.hearth.access.guards.Reached;
import dev.hearth.rights.Privilege;
import dev.hearth.rights.Rights;
import dev.hearth.rights.Securable;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.lang3.Strings;
import org.apache.spark.SparkEnv;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.catalog.CatalogUtils;
import org.apache.spark.sql.classic.SparkSession;
import scala.jdk.javaapi.OptionConverters;

/** Answers the {@link FileGuard}s of all JVMs. */
@Singleton
final class TableReach implements FileGuard.Reach {
  /** A file of rows or deletions, below a database's and a table's usual folder. */
  private static final Pattern DATA_FILE =
      Pattern.compile("/(?:(\\w+)\\.db/)?(\\w+)/.*\\.(?:parquet|bin)(?:\\.crc)?");

  private static final Pattern CATALOGS_FOLDER =
      Pattern.compile("spark\\.sql\\.catalog\\.[^.]+\\.warehouse");

  private final Access access;
  private final Rights rights;
  private final Supplier<List<String>> catalogFolders = Suppliers.memoize(TableReach::readFolders);

  TableReach(Access access, Rights rights) {
    this.rights = rights;
    this.access = access;
  }

  static String warehouse() {
    String folder = server().sharedState().conf().get("spark.sql.warehouse.dir");
    return FileGuard.place(CatalogUtils.stringToURI(folder));
  }

  @Override
  public boolean allows(String name, boolean asAdmin, String place, Predicate<Reached> enough) {
    ConfinedUser user = access.named(name);
    return user.reach(asAdmin, place)
        .or(
            () ->
                catalogFolders.get().stream()
                    .filter(one -> FileGuard.contains(one, place))
                    .findAny()
                    .map(one -> new Reached(one, true, true)))
        .or(() -> opensClonedTable(user, place) ? user.reach(asAdmin, place) : Optional.empty())
        .filter(enough)
        .isPresent();
  }

  /** A shallow clone reads the files of another Delta table, which its reader has not named. */
  private boolean opensClonedTable(ConfinedUser user, String place) {
    String warehouse = warehouse();
    Matcher file = DATA_FILE.matcher(Strings.CS.removeStart(place, warehouse));
    if (!FileGuard.contains(warehouse, place) || !file.matches()) {
      return false;
    }
    Securable source =
        Securable.ofTable(Objects.requireNonNullElse(file.group(1), "default"), file.group(2));
    if (!rights.may(user.actor(), Privilege.SELECT, source) || !Securables.exists(source)) {
      return false;
    }
    CatalogTable table = Securables.sessionCatalog().getTable(source.database(), source.name());
    OptionConverters.toJava(table.storage().locationUri())
        .ifPresent(folder -> user.opened().open(FileGuard.place(folder), source));
    return true;
  }

  /** The operator's further catalogs read their files themselves, and tell nobody of a lookup. */
  private static List<String> readFolders() {
    return Stream.of(SparkEnv.get().conf().getAll())
        .filter(conf -> CATALOGS_FOLDER.matcher(conf._1()).matches())
        .map(conf -> FileGuard.place(CatalogUtils.stringToURI(conf._2())))
        .toList();
  }

  /** The classic class would answer with none on a task's thread. */
  private static SparkSession server() {
    return (SparkSession) org.apache.spark.sql.SparkSession.getDefaultSession().get();
  }
}
