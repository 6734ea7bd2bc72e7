package dev.hearth.queries.text;

import com.google.common.collect.Lists;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.connect.proto.CallFunction;
import org.apache.spark.connect.proto.CommonInlineUserDefinedFunction;
import org.apache.spark.connect.proto.CommonInlineUserDefinedTableFunction;
import org.apache.spark.connect.proto.Expression;
import org.apache.spark.connect.proto.Read;
import org.apache.spark.connect.proto.Relation;
import org.sparkproject.connect.protobuf.Message;

/**
 * Summarises the DataFrames in a request by their functions, sources and operations. It leaves out
 * data and literals.
 */
final class Outline {
  /** Bounds the work on a huge plan. A one-line summary needs no more. */
  private static final int MAX_NODES = 20_000;

  private static final int MAX_ITEMS = 20;

  /** Matches a function call in SQL. The first two alternatives skip quoted text. */
  private static final Pattern CALL = Pattern.compile("'[^']*+'|\"[^\"]*+\"|\\b(\\w++)\\(");

  /** The options that name what is read. Others are left out, because they may hold a password. */
  private static final List<String> PLACES = List.of("path", "dbtable", "subscribe");

  private final Set<String> own = new LinkedHashSet<>();
  private final Set<String> builtIn = new LinkedHashSet<>();
  private final Set<String> sources = new LinkedHashSet<>();
  private final List<String> steps = new ArrayList<>();

  private Outline() {}

  /** Begins with a space unless it is empty, as in " calling f on table t, through filter". */
  static String of(Message root) {
    Outline outline = new Outline();
    Deque<Message> waiting = new ArrayDeque<>(List.of(root));
    for (int nodes = 0; nodes < MAX_NODES && !waiting.isEmpty(); nodes++) {
      Message node = waiting.pop();
      if (!(node instanceof Expression.Literal)) {
        outline.note(node);
        Lists.reverse(children(node)).forEach(waiting::push);
      }
    }
    outline.own.addAll(outline.builtIn);
    return clause(" calling ", outline.own)
        + clause(" on ", outline.sources)
        + clause(", through ", new LinkedHashSet<>(Lists.reverse(outline.steps)));
  }

  /** As in "with columns" for WITH_COLUMNS. */
  static String words(Enum<?> name) {
    return name.name().toLowerCase(Locale.ROOT).replace('_', ' ');
  }

  private static List<Message> children(Message node) {
    List<Message> children = new ArrayList<>();
    for (Object value : node.getAllFields().values()) {
      for (Object one : value instanceof List<?> list ? list : List.of(value)) {
        if (one instanceof Message child) {
          children.add(child);
        }
      }
    }
    return children;
  }

  private void note(Message node) {
    if (node instanceof Relation relation) {
      note(relation);
    } else if (node instanceof CommonInlineUserDefinedFunction function) {
      own.add(function.getFunctionName());
    } else if (node instanceof CommonInlineUserDefinedTableFunction function) {
      own.add(function.getFunctionName());
    } else if (node instanceof CallFunction function) {
      own.add(function.getFunctionName());
    } else if (node instanceof Expression.UnresolvedFunction function) {
      // Skip operators such as "+", which also arrive as functions.
      if (function.getFunctionName().chars().anyMatch(Character::isLetter)) {
        builtIn.add(function.getFunctionName());
      }
    } else if (node instanceof Expression.ExpressionString sql) {
      CALL.matcher(sql.getExpression())
          .results()
          .map(call -> call.group(1))
          .filter(Objects::nonNull)
          .limit(MAX_ITEMS)
          .forEach(builtIn::add);
    }
  }

  private void note(Relation relation) {
    switch (relation.getRelTypeCase()) {
      case READ -> sources.add(source(relation.getRead()));
      case SQL -> sources.add("(" + relation.getSql().getQuery().strip() + ")");
      case RANGE ->
          sources.add(
              "range("
                  + relation.getRange().getStart()
                  + ", "
                  + relation.getRange().getEnd()
                  + ")");
      case LOCAL_RELATION, CACHED_LOCAL_RELATION, CHUNKED_CACHED_LOCAL_RELATION ->
          sources.add("local data");
      case CACHED_REMOTE_RELATION -> sources.add("a checkpoint or a stream's batch");
      case UNRESOLVED_TABLE_VALUED_FUNCTION ->
          sources.add(relation.getUnresolvedTableValuedFunction().getFunctionName() + "()");
      case COMMON_INLINE_USER_DEFINED_TABLE_FUNCTION, WITH_RELATIONS -> {}
      case PROJECT -> steps.add("select");
      case SHOW_STRING, HTML_STRING -> steps.add("show");
      default -> steps.add(words(relation.getRelTypeCase()));
    }
  }

  private static String source(Read read) {
    if (read.hasNamedTable()) {
      return "table " + read.getNamedTable().getUnparsedIdentifier();
    }
    Read.DataSource source = read.getDataSource();
    return Stream.of(
            Stream.of(source.hasFormat() ? source.getFormat() : "files"),
            source.getPathsList().stream().limit(3),
            PLACES.stream().map(source.getOptionsMap()::get).filter(Objects::nonNull))
        .flatMap(parts -> parts)
        .collect(Collectors.joining(" "));
  }

  static String clause(String start, Collection<String> items) {
    String rest = items.size() > MAX_ITEMS ? " and " + (items.size() - MAX_ITEMS) + " more" : "";
    return items.isEmpty()
        ? ""
        : items.stream().limit(MAX_ITEMS).collect(Collectors.joining(", ", start, rest));
  }
}
