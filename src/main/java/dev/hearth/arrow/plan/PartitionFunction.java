package dev.hearth.arrow.plan;

import java.io.Serializable;
import java.util.Iterator;
import org.apache.spark.PartitionEvaluator;
import org.apache.spark.PartitionEvaluatorFactory;
import org.apache.spark.rdd.RDD;
import scala.jdk.javaapi.CollectionConverters;
import scala.reflect.ClassTag;

/** What a task does to one partition. It is serialized and runs on an executor. */
public interface PartitionFunction<I, O> extends Serializable {

  Iterator<O> apply(int partition, Iterator<I> input);

  /** Unlike {@code mapPartitions}, this does not read bytecode to clean a closure each query. */
  static <I, O> RDD<O> map(RDD<I> input, PartitionFunction<I, O> function, Class<O> outputType) {
    PartitionEvaluatorFactory<I, O> factory = () -> evaluator(function);
    return input.mapPartitionsWithEvaluator(factory, ClassTag.apply(outputType));
  }

  private static <I, O> PartitionEvaluator<I, O> evaluator(PartitionFunction<I, O> function) {
    return (partition, inputs) ->
        CollectionConverters.asScala(
            function.apply(partition, CollectionConverters.asJava(inputs.head())));
  }
}
