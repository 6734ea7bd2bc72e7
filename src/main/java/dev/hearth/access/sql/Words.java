package dev.hearth.access.sql;

import dev.hearth.secrecy.UrlCredentials;
import dev.hearth.spark.Forbidden;
import dev.hearth.spark.hooks.SparkErrors;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.antlr.v4.runtime.CharStreams;
import org.antlr.v4.runtime.Token;
import org.apache.spark.QueryContext;
import org.apache.spark.sql.catalyst.parser.ParseException;
import org.apache.spark.sql.catalyst.parser.SqlBaseLexer;
import org.apache.spark.sql.catalyst.parser.UpperCaseCharStream;
import org.apache.spark.sql.catalyst.trees.CurrentOrigin;
import org.apache.spark.sql.catalyst.util.SparkParserUtils$;
import scala.Option;
import scala.jdk.javaapi.CollectionConverters;

/** Reads a statement word by word. Spark's lexer knows the comments and the quotes. */
final class Words {
  private static final int MAX_NAME = 256;

  private final SqlBaseLexer lexer;
  private final List<String> read = new ArrayList<>();
  private int position;

  Words(String sql) {
    lexer = new SqlBaseLexer(new UpperCaseCharStream(CharStreams.fromString(sql)));
    lexer.removeErrorListeners();
  }

  /** Takes these keywords if all of them come next. Spaces separate them. */
  boolean take(String keywords) {
    String[] wanted = keywords.split(" ", -1);
    for (int index = 0; index < wanted.length; index++) {
      if (!peek(index).equalsIgnoreCase(wanted[index])) {
        return false;
      }
    }
    position += wanted.length;
    return true;
  }

  void expect(String keywords) {
    if (!take(keywords)) {
      throw unexpected(keywords);
    }
  }

  void expectEnd() {
    while (take(";")) {
      // Spark allows any number of them.
    }
    if (!peek(0).isEmpty()) {
      throw unexpected("the end. A name with @, - or . in it stands in backticks");
    }
  }

  boolean atName() {
    return peek(0).matches("(?s)[\\p{L}\\w]+|`.+`");
  }

  /** A word, or any text in backticks. */
  String name() {
    if (!atName() || peek(0).length() > MAX_NAME) {
      throw unexpected(
          "a name of at most %d characters, as a word or in backticks".formatted(MAX_NAME));
    }
    String word = read.get(position++);
    return word.startsWith("`") ? word.substring(1, word.length() - 1).replace("``", "`") : word;
  }

  /** One name or more, with this sign between them. */
  List<String> names(String separator) {
    List<String> names = new ArrayList<>();
    do {
      names.add(name());
    } while (take(separator));
    return names;
  }

  String string() {
    if (!peek(0).matches("(?s)'.*'|\".*\"")) {
      throw unexpected("a path in quotes");
    }
    return SparkParserUtils$.MODULE$.unescapeSQLString(read.get(position++), false);
  }

  RuntimeException unexpected(String expected) {
    String found =
        peek(0).isEmpty() ? "end of input" : Forbidden.quote(UrlCredentials.hiddenIn(peek(0)));
    Map<String, String> parameters = Map.of("error", found, "hint", ": expected " + expected);
    return SparkErrors.rethrow(
        new ParseException(
            Option.empty(),
            CurrentOrigin.get(),
            "PARSE_SYNTAX_ERROR",
            scala.collection.immutable.Map.from(CollectionConverters.asScala(parameters)),
            new QueryContext[0]));
  }

  /** Empty at the end. */
  String peek(int ahead) {
    while (read.size() <= position + ahead) {
      Token token = lexer.nextToken();
      if (token.getChannel() == Token.DEFAULT_CHANNEL) {
        read.add(token.getType() == Token.EOF ? "" : token.getText());
      }
    }
    return read.get(position + ahead);
  }
}
