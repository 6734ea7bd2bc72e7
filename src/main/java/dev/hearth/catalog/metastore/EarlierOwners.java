package dev.hearth.catalog.metastore;

import com.google.common.collect.Lists;
import dev.hearth.rights.Grant;
import dev.hearth.rights.Holding;
import dev.hearth.rights.Principal;
import dev.hearth.rights.Privilege;
import dev.hearth.rights.Securable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.hive.metastore.RawStore;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.spark.util.Utils;
import org.apache.thrift.TException;
import org.jspecify.annotations.Nullable;

/** Finds the owners of what was stored before there were grants. All of it stays open to users. */
final class EarlierOwners {
  private static final int READ_AT_ONCE = 200;

  private EarlierOwners() {}

  static Map<Securable, Holding> in(RawStore store) throws TException {
    Map<Securable, Holding> found = new HashMap<>();
    for (String db : store.getAllDatabases()) {
      found.put(
          Securable.ofDatabase(db),
          open(store.getDatabase(db).getOwnerName(), List.of(Privilege.CREATE)));
      for (List<String> names : Lists.partition(store.getAllTables(db), READ_AT_ONCE)) {
        for (Table table : store.getTableObjectsByName(db, names)) {
          found.put(
              Securable.ofTable(db, table.getTableName()),
              open(table.getOwner(), Securable.Kind.TABLE.privileges()));
        }
      }
      for (String name : store.getFunctions(db, "*")) {
        found.put(
            Securable.ofFunction(db, name),
            open(store.getFunction(db, name).getOwnerName(), List.of(Privilege.EXECUTE)));
      }
    }
    return found;
  }

  /** A view of the server's account was anybody's, so it gets none of an admin's rights. */
  private static Holding open(@Nullable String owner, List<Privilege> privileges) {

    Holding owned =
        owner == null || owner.isEmpty() || owner.equals(Utils.getCurrentUserName())
            ? Holding.NOBODYS
            : Holding.ownedBy(Principal.ofUser(owner));
    return owned.granting(privileges.stream().map(one -> new Grant(Principal.USERS, one)).toList());
  }
}
