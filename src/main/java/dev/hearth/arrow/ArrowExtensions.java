package dev.hearth.arrow;

import dev.hearth.arrow.cache.CacheScanRule;
import dev.hearth.arrow.inputfile.InputFileRule;
import dev.hearth.arrow.udf.ColumnarUdfRule;
import org.apache.spark.sql.SparkSessionExtensions;
import scala.runtime.AbstractFunction1;
import scala.runtime.BoxedUnit;

/** Adds Hearth's planning rules to each session. It is named in {@code spark.sql.extensions}. */
public final class ArrowExtensions extends AbstractFunction1<SparkSessionExtensions, BoxedUnit> {
  @Override
  public BoxedUnit apply(SparkSessionExtensions extensions) {
    extensions.injectColumnar(session -> new ColumnarUdfRule());
    // Adaptive execution applies columnar rules only as it runs, so explain() would not show the
    // operator without this.
    extensions.injectQueryStagePrepRule(session -> new ColumnarUdfRule().preColumnarTransitions());
    extensions.injectColumnar(session -> new CacheScanRule());
    extensions.injectPreCBORule(session -> new InputFileRule());
    return BoxedUnit.UNIT;
  }
}
