package dev.hearth.access.owners;

import dev.hearth.access.Access;
import dev.hearth.access.Securables;
import dev.hearth.access.grants.CommandNeed;
import dev.hearth.access.grants.CommandRights;
import dev.hearth.access.grants.PlanTargets;
import dev.hearth.rights.Holdings;
import dev.hearth.rights.Rights;
import dev.hearth.rights.Securable;
import jakarta.inject.Singleton;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.CurrentUserContext;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.plans.logical.Command;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.CommandExecutionMode;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.execution.command.ShowFunctionsCommand;
import org.jspecify.annotations.Nullable;

/**
 * What a command does to owners and grants, where {@link OwnedCatalog} cannot know: a DROP, the
 * last write to a table, and all that happens in the operator's further catalogs.
 */
@Singleton
public final class CommandEffects {
  private static final ThreadLocal<Boolean> IN_WRITE = new ThreadLocal<>();
  private static final Pattern DROP =
      Pattern.compile("Drop(Table|View|Database|Namespace|Function)(Command)?");
  private static final Pattern LEAVES_ROWS =
      Pattern.compile(
          "Analyze.*|Vacuum.*|DeltaGenerate.*|Create(DataSource)?Table(Like)?(Command)?");

  private final Creations creations;
  private final Holdings holdings;
  private final Rights rights;
  private final Access access;

  CommandEffects(Creations creations, Holdings holdings, Rights rights, Access access) {
    this.creations = creations;
    this.holdings = holdings;
    this.rights = rights;
    this.access = access;
  }

  /** Runs an execution. Each command is one of its own, whose result is its rows. */
  public @Nullable Object around(QueryExecution execution, Supplier<@Nullable Object> work) {
    LogicalPlan command = execution.logical();
    if (!(command instanceof Command) || execution.mode().equals(CommandExecutionMode.ALL())) {
      return work.get();
    }
    if (command instanceof ShowFunctionsCommand show && !show.showSystemFunctions()) {
      // Spark takes every function that it does not ship for one of the user's.
      return Stream.of((InternalRow[]) Objects.requireNonNull(work.get()))
          .filter(row -> !row.getString(0).equals("is_member"))
          .toArray(InternalRow[]::new);
    }
    Securable target = PlanTargets.ofCommand(command).orElse(null);
    if (target == null || target.kind() == Securable.Kind.LOCATION) {
      return work.get();
    }
    Supplier<@Nullable Object> whole =
        target.isInSessionCatalog() ? work : () -> inOtherCatalog(execution, target, work);
    CommandNeed need = CommandNeed.of(command);
    if ((need == CommandNeed.WRITE || need == CommandNeed.REWRITE)
        && !LEAVES_ROWS.matcher(command.nodeName()).matches()) {
      return writing(target, whole);
    }
    Object rows = whole.get();
    if (DROP.matcher(command.nodeName()).matches()) {
      creations.forgetIfGone(target);
    }
    return rows;
  }

  /** One write runs others, some of them on a table that is not there yet. */
  private @Nullable Object writing(Securable table, Supplier<@Nullable Object> work) {
    if (IN_WRITE.get() != null) {
      return work.get();
    }
    IN_WRITE.set(true);
    try {
      Object rows = work.get();
      holdings.noteWrite(table, CurrentUserContext.getCurrentUserOrEmpty());
      return rows;
    } finally {
      IN_WRITE.remove();
    }
  }

  private @Nullable Object inOtherCatalog(
      QueryExecution execution, Securable target, Supplier<@Nullable Object> work) {
    LogicalPlan command = execution.logical();
    Optional<Securable> newName = CommandRights.renamed(command);
    boolean creates =
        command.nodeName().matches("(Create|Replace)(Table|View|Namespace).*")
            && !Securables.exists(target);
    if (creates || newName.isPresent()) {
      var unused =
          execution.normalized(); // Checks the user's rights, before the name is the user's.
      return creates
          ? creations.create(target, Creations.ofMaker(), work)
          : creations.rename(target, newName.get(), work);
    }
    Object rows = work.get();
    return command.nodeName().matches("Show(Tables|TablesExtended|Views|Namespaces)(Command)?")
            && rows instanceof InternalRow[] listed
        ? Stream.of(listed)
            .filter(row -> rights.sees(access.actor(), listedIn(row, target)))
            .toArray(InternalRow[]::new)
        : rows;
  }

  /** A row starts with a namespace, which a table's name may follow. */
  private static Securable listedIn(InternalRow row, Securable database) {
    boolean isTable = row.numFields() > 1;
    return new Securable(
        isTable ? Securable.Kind.TABLE : Securable.Kind.DATABASE,
        database.catalog(),
        row.getString(0),
        isTable ? row.getString(1) : "");
  }
}
