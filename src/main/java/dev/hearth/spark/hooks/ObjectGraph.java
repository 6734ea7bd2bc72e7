package dev.hearth.spark.hooks;

import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.InternalRow;
import org.jspecify.annotations.Nullable;
import scala.jdk.javaapi.CollectionConverters;

/**
 * Estimates the heap that objects keep alive, and counts none twice. Spark's SizeEstimator cannot
 * stop at what sessions share, and it samples hash tables, where one entry may outweigh all others.
 */
public final class ObjectGraph {
  private record Shape(long bytes, List<Field> references) {}

  /** An object that stands for as many as its weight says. */
  private record Found(Object object, double weight) {}

  private static final int HEADER = 16;
  private static final int REFERENCE = Runtime.getRuntime().maxMemory() < 32L << 30 ? 4 : 8;
  private static final Map<Class<?>, Integer> PRIMITIVES =
      Map.of(
          boolean.class, 1,
          byte.class, 1,
          char.class, 2,
          short.class, 2,
          int.class, 4,
          float.class, 4,
          long.class, 8,
          double.class, 8);

  /** Rows are sampled, since remembering millions of them would itself fill the heap. */
  private static final int SAMPLED_ROWS = 64;

  private static final ClassValue<Shape> SHAPES =
      new ClassValue<>() {
        @Override
        protected Shape computeValue(Class<?> type) {
          return shapeOf(type);
        }
      };

  private final Predicate<Object> isOutside;
  private final Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>());
  private final Deque<Found> pending = new ArrayDeque<>();

  /** What is outside is not counted, and nothing is reached through it. */
  public ObjectGraph(Predicate<Object> isOutside) {
    this.isOutside = isOutside;
  }

  /** The bytes that the object reaches, and that no earlier one did. */
  public long add(Object root) {
    double bytes = 0;
    find(root, 1);
    while (!pending.isEmpty()) {
      Found next = pending.pop();
      bytes += next.weight() * visit(next.object(), next.weight());
    }
    return (long) bytes;
  }

  private void find(@Nullable Object object, double weight) {
    if (object != null && !isOutside.test(object) && seen.add(object)) {
      pending.push(new Found(object, weight));
    }
  }

  private long visit(Object object, double weight) {
    Class<?> type = object.getClass();
    if (type.isArray()) {
      int length = Array.getLength(object);
      if (object instanceof Object[] array && length > 0) {
        findElements(Arrays.asList(array), isRow(array[0]) ? length : 0, weight);
      }
      return HEADER + (long) length * sizeOf(type.getComponentType());
    }
    if (object instanceof scala.collection.immutable.Seq<?> rows && isStrictRows(rows)) {
      int length = rows.length();
      findElements(CollectionConverters.asJava(rows), length, weight);
      return (long) length * (HEADER + 2 * REFERENCE);
    }
    Shape shape = SHAPES.get(type);
    for (Field field : shape.references()) {
      try {
        find(field.get(object), weight);
      } catch (IllegalAccessException e) {
        throw new IllegalStateException("A field was opened, and is closed: " + field, e);
      }
    }
    return shape.bytes();
  }

  private void findElements(Iterable<?> elements, int rows, double weight) {
    int step = Math.max(1, rows / SAMPLED_ROWS);
    int index = 0;
    for (Object element : elements) {
      if (index++ % step == 0) {
        find(element, weight * step);
      }
    }
  }

  private static boolean isStrictRows(scala.collection.immutable.Seq<?> items) {
    return (items instanceof scala.collection.immutable.List
            || items instanceof scala.collection.immutable.Vector)
        && !items.isEmpty()
        && isRow(items.head());
  }

  private static boolean isRow(@Nullable Object object) {
    return object instanceof InternalRow || object instanceof Row;
  }

  private static int sizeOf(Class<?> type) {
    return PRIMITIVES.getOrDefault(type, REFERENCE);
  }

  /** Fields of the JDK's closed packages count, but are not followed. */
  private static Shape shapeOf(Class<?> type) {
    long bytes = HEADER;
    List<Field> references = new ArrayList<>();
    try {
      for (Class<?> level = type; level != null; level = level.getSuperclass()) {
        for (Field field : level.getDeclaredFields()) {
          if (!Modifier.isStatic(field.getModifiers())) {
            bytes += sizeOf(field.getType());
            if (!field.getType().isPrimitive() && field.trySetAccessible()) {
              references.add(field);
            }
          }
        }
      }
    } catch (LinkageError e) {
      // A field's type is from an optional library that is not installed.
    }
    return new Shape(bytes / 8 * 8, List.copyOf(references));
  }
}
