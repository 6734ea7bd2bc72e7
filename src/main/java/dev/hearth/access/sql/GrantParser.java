package dev.hearth.access.sql;

import dev.hearth.access.Securables;
import dev.hearth.rights.Privilege;
import dev.hearth.rights.Securable;
import dev.hearth.spark.ForwardingParser;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.parser.ParameterContext;
import org.apache.spark.sql.catalyst.parser.ParseException;
import org.apache.spark.sql.catalyst.parser.ParserInterface;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.connector.ExternalCommandRunner;
import org.apache.spark.sql.connector.catalog.CatalogManager;
import org.apache.spark.sql.execution.command.ExternalCommandExecutor;
import org.apache.spark.sql.internal.VariableSubstitution;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.jspecify.annotations.Nullable;
import scala.collection.immutable.Map$;

/** Parses the statements on grants, owners and groups, and leaves all others to Spark. */
public final class GrantParser extends ForwardingParser {
  /** What such a statement becomes. Spark runs it as a command. */
  public record Change(Runnable work) implements ExternalCommandRunner {
    @Override
    public String[] executeCommand(String command, CaseInsensitiveStringMap options) {
      work.run();
      return new String[0];
    }

    @Override
    public String toString() {
      return "rights";
    }
  }

  private static final Pattern MAY_BE_OURS = Pattern.compile("(?i)grant|revoke|group|owner");

  private final SparkSession session;
  private final GrantStatements grants;
  private final GroupStatements groups;

  GrantParser(
      ParserInterface spark, SparkSession session, GrantStatements grants, GroupStatements groups) {
    super(spark);
    this.session = session;
    this.grants = grants;
    this.groups = groups;
  }

  @Override
  public LogicalPlan parsePlan(String text) throws ParseException {
    LogicalPlan own = parse(text);
    return own == null ? super.parsePlan(text) : own;
  }

  @Override
  public LogicalPlan parsePlanWithParameters(String text, ParameterContext arguments)
      throws ParseException {
    LogicalPlan own = parse(text);
    return own == null ? super.parsePlanWithParameters(text, arguments) : own;
  }

  private @Nullable LogicalPlan parse(String text) {
    if (!MAY_BE_OURS.matcher(text).find()) {
      return null;
    }
    Words words = new Words(new VariableSubstitution().substitute(text));
    if (words.take("SHOW GROUPS")) {
      words.expectEnd();
      return groups.show();
    }
    if (words.take("SHOW GRANTS") || words.take("SHOW GRANT")) {
      Optional<String> of = words.take("ON") ? Optional.empty() : Optional.of(words.name());
      of.ifPresent(name -> words.expect("ON"));
      Securable securable = securable(words);
      words.expectEnd();
      return grants.show(securable, of);
    }
    String first = words.peek(0).toUpperCase(Locale.ROOT);
    Runnable change = change(words);
    if (change == null) {
      return null;
    }
    words.expectEnd();
    return new ExternalCommandExecutor(new Change(change), first, Map$.MODULE$.empty());
  }

  private @Nullable Runnable change(Words words) {
    boolean granting = words.take("GRANT");
    if (granting || words.take("REVOKE")) {
      List<Privilege> privileges = privileges(words);
      words.expect("ON");
      Securable securable = securable(words);
      words.expect(granting ? "TO" : "FROM");
      List<String> principals = words.names(",");
      return () -> grants.change(granting, privileges, securable, principals);
    }
    if (words.take("CREATE GROUP")) {
      boolean quietly = words.take("IF NOT EXISTS");
      String group = words.name();
      List<String> members = words.take("WITH USER") ? words.names(",") : List.of();
      return () -> groups.create(group, members, quietly);
    }
    if (words.take("DROP GROUP")) {
      boolean quietly = words.take("IF EXISTS");
      String group = words.name();
      return () -> groups.drop(group, quietly);
    }
    if (words.take("ALTER GROUP")) {
      String group = words.name();
      boolean adding = words.take("ADD USER");
      if (!adding && !words.take("DROP USER") && !words.take("REMOVE USER")) {
        throw words.unexpected("ADD USER or DROP USER");
      }
      List<String> members = words.names(",");
      return () -> groups.changeMembers(group, adding, members);
    }
    if (words.take("ALTER") && isChangeOfOwner(words)) {
      Securable securable = securable(words);
      var unused = words.take("SET");
      words.expect("OWNER TO");
      String owner = words.name();
      return () -> grants.setOwner(securable, owner);
    }
    return null;
  }

  /** OWNER must follow the name, for a column can be called that too. */
  private static boolean isChangeOfOwner(Words words) {
    int next = 2;
    while (words.peek(next).equals(".")) {
      next += 2;
    }
    next += words.peek(next).equalsIgnoreCase("SET") ? 1 : 0;
    return words.peek(next).equalsIgnoreCase("OWNER");
  }

  /** None stands for all. */
  private static List<Privilege> privileges(Words words) {
    if (words.take("ALL PRIVILEGES") || words.take("ALL")) {
      return List.of();
    }
    List<Privilege> privileges = new ArrayList<>();
    do {
      privileges.add(
          Stream.of(Privilege.values())
              .filter(privilege -> words.take(privilege.label()))
              .findFirst()
              .orElseThrow(
                  () ->
                      words.unexpected(
                          "SELECT, MODIFY, CREATE, EXECUTE, READ FILES, WRITE FILES, READ or ALL PRIVILEGES")));
    } while (words.take(","));
    return privileges;
  }

  private Securable securable(Words words) {
    if (words.take("LOCATION")) {
      return grants.location(words.string());
    } else if (words.take("SECRET")) {
      return Securable.ofSecret(words.name());
    } else if (words.take("DATABASE") || words.take("SCHEMA") || words.take("NAMESPACE")) {
      return database(words.names("."));
    }
    Securable.Kind kind = words.take("FUNCTION") ? Securable.Kind.FUNCTION : Securable.Kind.TABLE;
    var unused = words.take("TABLE") || words.take("VIEW") || words.take("MATERIALIZED VIEW");
    List<String> parts = words.names(".");
    Securable database = database(parts.subList(0, parts.size() - 1));
    return new Securable(
        kind, database.catalog(), database.database(), parts.get(parts.size() - 1));
  }

  private Securable database(List<String> parts) {
    CatalogManager catalogs = session.sessionState().catalogManager();
    if (parts.isEmpty()) {
      return Securables.databaseOf(catalogs.currentCatalog(), List.of(catalogs.currentNamespace()));
    }
    return catalogs.isCatalogRegistered(parts.get(0))
        ? Securables.databaseOf(catalogs.catalog(parts.get(0)), parts.subList(1, parts.size()))
        : Securables.databaseOf(catalogs.currentCatalog(), parts);
  }
}
