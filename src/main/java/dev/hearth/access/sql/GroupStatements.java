package dev.hearth.access.sql;

import com.google.common.collect.Sets;
import dev.hearth.access.Access;
import dev.hearth.rights.Actor;
import dev.hearth.rights.Groups;
import dev.hearth.rights.Principal;
import dev.hearth.spark.Forbidden;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.types.StructType;

/** Carries out the statements on groups, which an admin keeps. */
@Singleton
final class GroupStatements {
  private static final StructType SHOWN = StructType.fromDDL("name STRING, members ARRAY<STRING>");

  private final Access access;
  private final Groups groups;
  private final GrantStatements grants;

  GroupStatements(Access access, Groups groups, GrantStatements grants) {
    this.access = access;
    this.groups = groups;
    this.grants = grants;
  }

  void create(String name, List<String> members, boolean quietly) {
    requireAdmin();
    if (!groups.principal(name).group()) {
      groups.create(name, Set.copyOf(members));
      grants.record(
          "CreateGroup", name + (members.isEmpty() ? "" : " with " + String.join(", ", members)));
    } else if (!quietly) {
      throw GrantStatements.invalid(
          "There is a group %s already.".formatted(Forbidden.quote(name)));
    }
  }

  void drop(String name, boolean quietly) {
    requireAdmin();
    if (!quietly || groups.principal(name).group()) {
      String group = changeable(name);
      groups.drop(group);
      grants.record("DropGroup", group);
    }
  }

  void changeMembers(String name, boolean adding, List<String> users) {
    requireAdmin();
    String group = changeable(name);
    Set<String> named = Set.copyOf(users);
    groups.changeMembers(
        group, old -> adding ? Sets.union(old, named) : Sets.difference(old, named));
    grants.record(adding ? "AddToGroup" : "DropFromGroup", group + ": " + String.join(", ", users));
  }

  /** Anybody needs the names to grant. Only an admin sees the members. */
  LogicalPlan show() {
    boolean admin = access.actor().admin();
    return GrantStatements.listing(
        SHOWN,
        Stream.concat(
            groups.all().entrySet().stream()
                .map(
                    group ->
                        RowFactory.create(
                            group.getKey(),
                            admin ? group.getValue().stream().sorted().toArray() : null)),
            Stream.of(RowFactory.create(Principal.USERS.name(), null))));
  }

  private String changeable(String name) {
    Principal group = groups.principal(name);
    if (!group.group()) {
      throw GrantStatements.invalid(
          "There is no group %s. SHOW GROUPS lists them.".formatted(Forbidden.quote(name)));
    }
    if (group.equals(Principal.USERS)) {
      throw GrantStatements.invalid("The group users is everybody, and cannot be changed.");
    }
    return group.name();
  }

  private void requireAdmin() {
    Actor actor = access.actor();
    if (!actor.admin()) {
      throw Forbidden.lacking(
          actor.self().toString(), "change groups", "That needs the role admin.");
    }
  }
}
