package dev.hearth.access.checks;

import dev.hearth.access.guards.StoredNames;
import dev.hearth.spark.Forbidden;
import org.apache.spark.sql.catalyst.expressions.CheckInvariant;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.ScalaUDF;
import org.apache.spark.sql.catalyst.expressions.TimestampAdd;
import org.apache.spark.sql.catalyst.expressions.TimestampDiff;
import scala.Tuple2;

/**
 * A few of Spark's expressions paste a user's text between quotes into the Java that they generate.
 * A quote in that text would run the rest as code. Look for more of them at each upgrade.
 */
final class PastedText {
  private PastedText() {}

  static void check(Expression expression) {
    if (StoredNames.breaksOutOfQuotes(pastedBy(expression))) {
      throw Forbidden.raise(
          "have a quote, a backslash or a line break in a name or a unit that %s uses"
              .formatted(expression.nodeName()),
          "");
    }
  }

  private static String pastedBy(Expression expression) {
    if (expression instanceof TimestampAdd add) {
      return add.unit();
    } else if (expression instanceof TimestampDiff difference) {
      return difference.unit();
    } else if (expression instanceof ScalaUDF function) {
      // pyspark.ml's functions get structs, whose types hold the names of their fields.
      return function.inputTypesString() + function.outputType();
    } else if (expression instanceof CheckInvariant check) {
      return check.constraintName()
          + check.predicateSql()
          + check.columnExtractors().map(Tuple2::_1);
    }
    return "";
  }
}
