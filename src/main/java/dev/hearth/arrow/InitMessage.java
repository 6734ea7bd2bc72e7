package dev.hearth.arrow;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.hearth.spark.hooks.Call;
import dev.hearth.spark.hooks.SparkErrors;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import org.apache.spark.SparkEnv;

/**
 * Declares the length of a task's init message: four bytes that mark this format, the length as a
 * big-endian int32, and then the message. The other side is {@code hearth_arrow/init_message.py}.
 */
final class InitMessage {
  private static final byte[] MARK = "HRT1".getBytes(US_ASCII);
  private static final String STOCK_WORKER = "pyspark.worker";

  private InitMessage() {}

  /**
   * Runs {@code BasePythonRunner.Writer.open}, which writes exactly the init message, and puts the
   * header in front. A custom worker module does not expect a header and gets none.
   */
  static void write(Call open) {
    if (!SparkEnv.get()
        .conf()
        .get("spark.python.worker.module", STOCK_WORKER)
        .equals(STOCK_WORKER)) {
      open.proceed();
      return;
    }
    ByteArrayOutputStream message = new ByteArrayOutputStream();
    open.proceedWith(new DataOutputStream(message));
    DataOutputStream out = open.argument(0);
    try {
      out.write(MARK);
      out.writeInt(message.size());
      message.writeTo(out);
    } catch (IOException e) {
      throw SparkErrors.rethrow(e);
    }
  }
}
