package dev.hearth.access.sql;

import com.google.common.base.Joiner;
import com.google.common.base.Strings;
import dev.hearth.access.Access;
import dev.hearth.access.Locations;
import dev.hearth.access.Securables;
import dev.hearth.audit.AuditLog;
import dev.hearth.common.ErrorCondition;
import dev.hearth.rights.Actor;
import dev.hearth.rights.Grant;
import dev.hearth.rights.Groups;
import dev.hearth.rights.Holdings;
import dev.hearth.rights.Principal;
import dev.hearth.rights.Privilege;
import dev.hearth.rights.Rights;
import dev.hearth.rights.Securable;
import dev.hearth.spark.Forbidden;
import dev.hearth.spark.hooks.SparkErrors;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.catalyst.analysis.NoSuchDatabaseException;
import org.apache.spark.sql.catalyst.analysis.NoSuchTableException;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.plans.logical.LocalRelation;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.types.DataTypeUtils;
import org.apache.spark.sql.types.StructType;
import scala.jdk.javaapi.CollectionConverters;

/** Carries out GRANT, REVOKE, SHOW GRANTS and OWNER TO. */
@Singleton
final class GrantStatements {
  private static final StructType SHOWN =
      StructType.fromDDL(
          "principal STRING, privilege STRING, object_type STRING, object_name STRING");

  private final Access access;
  private final Rights rights;
  private final Holdings holdings;
  private final Groups groups;
  private final Locations locations;
  private final AuditLog audit;

  GrantStatements(
      Access access,
      Rights rights,
      Holdings holdings,
      Groups groups,
      Locations locations,
      AuditLog audit) {
    this.access = access;
    this.rights = rights;
    this.holdings = holdings;
    this.groups = groups;
    this.locations = locations;
    this.audit = audit;
  }

  static RuntimeException invalid(String text) {
    return SparkErrors.rethrow(SparkErrors.of(ErrorCondition.INVALID_GRANT, text));
  }

  static LogicalPlan listing(StructType columns, Stream<Row> rows) {
    return LocalRelation.fromExternalRows(
        CollectionConverters.asScala(
                List.<Attribute>copyOf(
                    CollectionConverters.asJava(DataTypeUtils.toAttributes(columns))))
            .toSeq(),
        CollectionConverters.asScala(rows.toList()).toSeq());
  }

  Securable location(String text) {
    return locations.named(access.actor().self().name(), text);
  }

  /**
   * @param named none for all privileges
   */
  void change(boolean granting, List<Privilege> named, Securable securable, List<String> names) {
    List<Privilege> possible = securable.kind().privileges();
    List<Privilege> privileges = named.isEmpty() ? possible : named;
    if (!possible.containsAll(privileges)) {
      throw invalid("The privileges on %s are %s.".formatted(securable, labels(possible)));
    }
    requireExisting(securable);
    List<Principal> principals = names.stream().map(groups::principal).toList();
    holdings.change(
        securable,
        old -> {
          requireManager(granting ? "grant rights on" : "revoke rights on", securable);
          if (!granting) {
            // Also from a user whose name a group has taken since.
            return old.revoking(
                grant ->
                    privileges.contains(grant.privilege())
                        && (principals.contains(grant.to()) || names.contains(grant.to().name())));
          }
          if (securable.kind() == Securable.Kind.LOCATION) {
            locations.requireGrantable(securable);
          }
          return old.granting(
              principals.stream()
                  .flatMap(to -> privileges.stream().map(one -> new Grant(to, one)))
                  .toList());
        });
    record(
        granting ? "Grant" : "Revoke",
        "%s on %s %s %s"
            .formatted(
                labels(privileges),
                securable,
                granting ? "to" : "from",
                Joiner.on(", ").join(principals)));
  }

  void setOwner(Securable securable, String name) {
    if (securable.kind() == Securable.Kind.LOCATION) {
      throw invalid("A location has no owner.");
    }
    requireExisting(securable);
    Principal owner = groups.principal(name);
    Actor actor = access.actor();
    holdings.change(
        securable,
        old -> {
          requireManager("change the owner of", securable);
          // Only one who has the new owner's rights can vouch that the text may read with them.
          boolean vouches = actor.admin() || actor.is(owner);
          return old.withOwner(
              owner, vouches ? null : Objects.requireNonNullElse(old.author(), old.owner()));
        });
    record("ChangeOwner", securable + " to " + owner);
  }

  LogicalPlan show(Securable securable, Optional<String> principal) {
    requireExisting(securable);
    Actor actor = access.actor();
    boolean inOwnHome =
        securable.kind() == Securable.Kind.LOCATION && locations.isManagedBy(actor, securable);
    if (!inOwnHome) {
      rights.requireSome(actor, securable);
    }
    return listing(
        SHOWN,
        rights
            .grantsShown(inOwnHome ? rights.actor(actor.self().name(), true) : actor, securable)
            .stream()
            .filter(grant -> principal.map(grant.principal()::equals).orElse(true))
            .map(
                grant ->
                    RowFactory.create(
                        grant.principal(),
                        grant.privilege(),
                        grant.objectType(),
                        grant.objectName())));
  }

  void record(String action, String target) {
    audit.record(Strings.emptyToNull(access.actor().self().name()), action, target, "succeeded");
  }

  private void requireManager(String verb, Securable securable) {
    Actor actor = access.actor();
    if (securable.kind() != Securable.Kind.LOCATION) {
      rights.requireManager(actor, verb, securable);
    } else if (!locations.isManagedBy(actor, securable)) {
      throw Forbidden.lacking(
          actor.self().toString(),
          verb + " " + securable,
          "Outside your own home, only an admin may.");
    }
  }

  private void requireExisting(Securable securable) {
    boolean exists =
        switch (securable.kind()) {
          case LOCATION -> true;
          case SECRET -> holdings.has(securable);
          default -> Securables.exists(securable);
        };
    if (!exists) {
      throw switch (securable.kind()) {
        case TABLE ->
            SparkErrors.rethrow(new NoSuchTableException(securable.database(), securable.name()));
        case DATABASE -> SparkErrors.rethrow(new NoSuchDatabaseException(securable.database()));
        default -> invalid("Cannot find %s.".formatted(securable));
      };
    }
  }

  private static String labels(List<Privilege> privileges) {
    return privileges.stream().map(Privilege::label).collect(Collectors.joining(", "));
  }
}
