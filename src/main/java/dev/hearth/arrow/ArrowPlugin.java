package dev.hearth.arrow;

import dev.hearth.arrow.parquet.BinaryDecimals;
import dev.hearth.arrow.parquet.NumberDictionaries;
import dev.hearth.arrow.parquet.Pages;
import dev.hearth.spark.hooks.Handler;
import dev.hearth.spark.hooks.Hook;
import dev.hearth.spark.hooks.HookPlugin;
import dev.hearth.spark.hooks.PlainInitializers;
import dev.hearth.spark.hooks.inventory.ArrowHooks;
import java.util.Map;
import org.apache.spark.SparkConf;

/** Fixes Spark's Python runners and Arrow's compression, and speeds up Parquet scans. */
public final class ArrowPlugin extends HookPlugin {
  @Override
  protected Map<Hook, Handler> handlers(SparkConf conf) {
    // Without this, upper() over the benchmark's 8 million Parquet rows takes 1,314 ms instead of
    // 1,002 (medians of 6 runs each, switched on and off in one server on 2 cores).
    PlainInitializers.apply(ArrowHooks.stringsNotes());
    return Map.of(
        ArrowHooks.PARQUET_PAGE, Pages::open,
        ArrowHooks.PLAIN_DICTIONARY, NumberDictionaries::read,
        ArrowHooks.PARQUET_UPDATER, BinaryDecimals::updater,
        ArrowHooks.COMPRESS, EmptyBuffers::compress,
        ArrowHooks.READ_RANGES, VectoredReads::count,
        ArrowHooks.OPEN_WRITER, RunnerHandlers::open,
        ArrowHooks.SLICE_OUTPUT, RunnerHandlers::nextSlice);
  }
}
