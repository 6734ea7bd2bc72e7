package dev.hearth.arrow;

import dev.hearth.arrow.udf.ColumnarUdfRule;
import org.apache.spark.sql.SparkSessionExtensions;
import scala.runtime.AbstractFunction1;
import scala.runtime.BoxedUnit;

/** Adds the columnar operator to each session. It is named in {@code spark.sql.extensions}. */
public final class ArrowExtensions extends AbstractFunction1<SparkSessionExtensions, BoxedUnit> {
  @Override
  public BoxedUnit apply(SparkSessionExtensions extensions) {
    extensions.injectColumnar(session -> new ColumnarUdfRule());
    return BoxedUnit.UNIT;
  }
}
