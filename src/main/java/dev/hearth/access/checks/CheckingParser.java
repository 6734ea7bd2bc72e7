package dev.hearth.access.checks;

import dev.hearth.spark.ForwardingParser;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.spark.sql.catalyst.TableIdentifier;
import org.apache.spark.sql.catalyst.parser.ParseException;
import org.apache.spark.sql.catalyst.parser.ParserInterface;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.types.StructType;
import scala.collection.immutable.Seq;

/**
 * Checks a confined user's text before anything is substituted into it. It also checks what never
 * reaches the analyzer: a pipeline's statements, and the names that writers look up themselves.
 */
final class CheckingParser extends ForwardingParser {
  private final Supplier<Optional<PlanCheck>> checks;

  CheckingParser(ParserInterface inner, Supplier<Optional<PlanCheck>> checks) {
    super(inner);
    this.checks = checks;
  }

  @Override
  @SuppressWarnings("unchecked") // Each result keeps its type.
  protected <T> T around(String text, Parse<T> parse) throws ParseException {
    PlanCheck check = checks.get().orElse(null);
    if (check == null) {
      return parse.of(text);
    }
    check.checkText(text);
    T parsed = parse.of(text);
    if (parsed instanceof LogicalPlan statement) {
      return (T) check.checkedNode(statement);
    }
    // A schema is a Seq too.
    return (parsed instanceof Seq && !(parsed instanceof StructType))
            || parsed instanceof TableIdentifier
        ? (T) check.checkedName(parsed)
        : parsed;
  }
}
