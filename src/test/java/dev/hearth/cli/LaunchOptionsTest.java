package dev.hearth.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.hearth.common.StartFailure;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class LaunchOptionsTest {
  private static final String CLEAN = "spark.app.name=café one\nhearth.limits.max-variables=7\n";

  @TempDir Path folder;

  private final List<String> warnings = new ArrayList<>();

  private Map<String, String> parse(String... arguments) {
    return LaunchOptions.parse(List.of(arguments)).settings(warnings::add);
  }

  private String file(byte[] content) throws IOException {
    return Files.write(Files.createTempFile(folder, "spark", ".conf"), content).toString();
  }

  private String file(String text) throws IOException {
    return file(text.getBytes(UTF_8));
  }

  static Stream<byte[]> waysToSave() {
    return Stream.of(
        CLEAN.getBytes(UTF_8),
        CLEAN.replace("\n", "\r\n").getBytes(UTF_8),
        CLEAN.replace("\n", "\r").getBytes(UTF_8),
        ("\uFEFF" + CLEAN).getBytes(UTF_8),
        ("\uFEFF" + CLEAN.replace("\n", "\r\n")).getBytes(UTF_16LE),
        ("\uFEFF" + CLEAN).getBytes(UTF_16BE),
        CLEAN.replace(" one", " \\\r\n    one").getBytes(UTF_8),
        CLEAN.replace("=", " = ").replace("\n", " \t\n").getBytes(UTF_8),
        ("# a comment\n\n  " + CLEAN.replace("=", "\t").strip()).getBytes(UTF_8));
  }

  @ParameterizedTest
  @MethodSource("waysToSave")
  void aPropertiesFileReadsTheSameHoweverItWasSaved(byte[] content) throws IOException {
    assertThat(parse("--properties-file", file(content)))
        .isEqualTo(Map.of("spark.app.name", "café one", "hearth.limits.max-variables", "7"));
    assertThat(warnings).isEmpty();
  }

  static Stream<byte[]> otherEncodings() {
    return Stream.of(CLEAN.getBytes(ISO_8859_1), "spark.a=b".getBytes(UTF_16LE));
  }

  @ParameterizedTest
  @MethodSource("otherEncodings")
  void aFileInAnotherEncodingIsRefusedAndNotGuessedAt(byte[] content) throws IOException {
    String file = file(content);
    assertThatThrownBy(() -> parse("--properties-file", file))
        .isInstanceOf(StartFailure.class)
        .hasMessageContainingAll(file, "UTF-8");
  }

  @Test
  void aFlagBeatsAConfWhichBeatsTheFileInAnyOrder() throws IOException {
    String file = file("spark.master=a\nspark.x=a\nspark.y=a\nother=a".getBytes(UTF_8));
    Map<String, String> settings =
        parse(
            "--master=c",
            "--conf",
            "spark.master=b",
            "-c",
            "spark.x=b=b",
            "--properties-file",
            file);
    assertThat(settings).isEqualTo(Map.of("spark.master", "c", "spark.x", "b=b", "spark.y", "a"));
    assertThat(warnings).singleElement().asString().startsWith("Ignoring 'other'");
  }

  @Test
  void theDeltaFlagTakesNoValueAndBeatsItsSetting() {
    assertThat(parse("--delta", "--conf", "hearth.delta.enabled=false"))
        .isEqualTo(Map.of("hearth.delta.enabled", "true"));
  }

  @Test
  void aLaterFileWinsKeyByKeyAndSoDoesALaterFlag() throws IOException {
    Map<String, String> settings =
        parse(
            "--properties-file=" + file("spark.driver.memory=3g\nspark.x=first"),
            "--properties-file=" + file("spark.x=second"),
            "--jars=a.jar",
            "--jars=b.jar");
    assertThat(settings)
        .isEqualTo(Map.of("spark.driver.memory", "3g", "spark.x", "second", "spark.jars", "b.jar"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "\"a b\"", "${HOME}", "a,b|c", "--master", " a\nb "})
  void aValueArrivesAsItWasTyped(String value) {
    assertThat(parse("--conf", "spark.a=" + value, "--conf=spark.b=" + value))
        .isEqualTo(Map.of("spark.a", value, "spark.b", value));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "spark.a=\"hunter2\"|spark.a is in quotes",
        "spark.a='hunter2'|spark.a is in quotes",
        "spark.a=“hunter2”|spark.a is in quotes",
        "spark.a=hunter2 # ours|a comment needs a line of its own",
        "spark.a=hunter2\u00A0|invisible character",
        "spark.a=hunter2\\d+|line 1 loses a backslash",
        "`spark.a=hunter2 \\ `|line 1 loses a backslash",
        "`spark.a=hunter2\nspark.a=b`|spark.a is set twice",
        "SPARK.A=hunter2|Ignoring 'SPARK.A'",
        "\"spark.a\"=hunter2|Ignoring"
      })
  void aLineThatMayNotSayWhatWasMeantGetsAWarning(String line, String expected) throws IOException {
    parse("--properties-file", file(line));
    assertThat(warnings).singleElement().asString().contains(expected).doesNotContain("hunter2");
  }

  @Test
  void escapesThatAreMeantGetNoWarning() throws IOException {
    assertThat(parse("--properties-file", file("# C:\\data\nspark.a=\\\\d\\:\\u00e9\\n")))
        .isEqualTo(Map.of("spark.a", "\\d:é\n"));
    assertThat(warnings).isEmpty();
  }

  @Test
  void theJvmsOptionsAreSplitAtSpacesOutsideQuotes() {
    String options = " -Da=é\t-XX:OnError=\"kill -9 %p\"\n-Db='$1 \"x\"' -Dc=O'Brien";
    assertThat(JvmOptions.others(Map.of("spark.driver.extraJavaOptions", options)))
        .containsExactly("-Da=é", "-XX:OnError=kill -9 %p", "-Db=$1 \"x\"", "-Dc=O'Brien");
  }

  @ParameterizedTest
  @CsvSource({"3gb,-Xmx3g", "512,-Xmx512m", "2G,-Xmx2G", "'',''"})
  void theHeapIsWrittenAsSparkWritesIt(String size, String option) {
    assertThat(JvmOptions.heap(Map.of("spark.driver.memory", size))).isEqualTo(option);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "--mastr hunter2|There is no flag --mastr",
        "--mastr=hunter2|There is no flag --mastr",
        "--conf spark.a=b hunter2|Argument 3",
        "--conf hunter2|KEY=VALUE",
        "--conf sprak.a=hunter2|sprak.a",
        "--conf|needs a value",
        "--master --conf=spark.a=hunter2|--master needs a value",
        "-Dspark.a=hunter2|Argument 1",
        "@hunter2|Argument 1",
        "--properties-file /no/such/file|/no/such/file"
      })
  void aMistakeIsNamedWithoutQuotingAValue(String line, String expected) {
    assertThatThrownBy(() -> parse(line.split(" ")))
        .isInstanceOf(StartFailure.class)
        .hasMessageContaining(expected)
        .hasMessageNotContaining("hunter2");
  }
}
