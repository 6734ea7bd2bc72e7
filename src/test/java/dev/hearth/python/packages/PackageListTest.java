package dev.hearth.python.packages;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.hearth.secrecy.UrlCredentials;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PackageListTest {
  private static final String HASH = "sha256:" + "ab".repeat(32);

  @ParameterizedTest
  @ValueSource(
      strings = {
        "a-b[x,y]>=1,<2\nc",
        "\uFEFF# saved\r\n\r\nc  # why\r\nA_B [x, y] >= 1, < 2\r\n",
        "c\ra.b[x,y] (>=1,<2)",
        "a-b[x,y]>=1,<2, c",
        "a-b[x,y]>=1,<2,c,",
        "\tc\u00A0a-b[x,y]>=1,<2 c",
        "c\na-b[x,y] \\\n  >=1,<2\\",
        "c\nPySpark[connect]==3.5.1\npy4j==0.10.9.7\npyspark @ file:///x\na-b[x,y]>=1,<2"
      })
  void readsTheSameSetHoweverItIsSaved(String text) {
    assertThat(PackageList.parse(text, false))
        .containsExactly(
            new Requirement("a-b", "[x,y]", ">=1,<2", "", null, null, List.of()),
            new Requirement("c", "", "", "", null, null, List.of()));
  }

  @ParameterizedTest
  @ValueSource(strings = {"\u00EF\u00BB\u00BFc", "\u00FF\u00FEc\0"})
  void refusesAFileThatWasReadInTheWrongEncoding(String text) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> PackageList.parse(text, false))
        .withMessageContaining("wrong encoding");
  }

  @Test
  void readsAnExportWithMarkersAndHashes() {
    String marker =
        "(python_full_version < '3.11' and os_name == \"nt\") or 'x' not in sys_platform";
    String text = "six==1.17.0 ; %s \\\n    --hash=%s\n    # via pandas\n".formatted(marker, HASH);
    assertThat(PackageList.parse(text, false))
        .containsExactly(new Requirement("six", "", "==1.17.0", marker, null, null, List.of(HASH)));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"==2.5.1+cpu", "==1.*", "~=2.0rc1", "==2.9.0.post0", "===odd", "!=1!2.dev3"})
  void readsEveryFormOfVersion(String versions) {
    assertThat(PackageList.parse("x" + versions, false))
        .extracting(Requirement::versions)
        .containsExactly(versions);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "my_lib-1.0+a-py3-none-any.whl",
        "./dist/my_lib-1.0+a-py3-none-any.whl",
        "C:\\dist\\my_lib-1.0+a-py3-none-any.whl",
        "my-lib @ file:///home/a%20b/my_lib-1.0%2Ba-py3-none-any.whl#sha256=00"
      })
  void takesAWheelForAnUploadWhateverItsFolder(String line) {
    assertThat(PackageList.parse(line, false))
        .containsExactly(
            new Requirement(
                "my-lib", "", "", "", null, "my_lib-1.0+a-py3-none-any.whl", List.of()));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          numpy=1.26                      | is no requirement
          numpy==                         | is no requirement
          numpy==1.26pandas               | is no requirement
          $(reboot)                       | is no requirement
          numpy 1.26                      | a version by itself
          numpy==1,26                     | a version by itself
          numpy;pandas                    | no valid marker
          a ; (os_name == 'nt'            | no valid marker
          a b ; os_name == 'nt'           | exactly one package
          --index-url http://a.invalid    | holds an option
          -r other.txt                    | holds an option
          a --no-binary :all:             | holds an option
          a==1 --hash=sha256:12           | damaged hash
          -e .                            | --no-emit-workspace
          pip install numpy               | is a command
          ['numpy', 'pandas']             | a quote or a bracket
          requirements.txt                | give the content
          mine.whl                        | full name
          a @ file:///croot/a_17/work     | pip list --format=freeze
          a @ https://a.invalid/a.zip     | allow-urls
          git+https://a.invalid/a         | NAME @ URL
          """)
  void namesTheLineAndTheCause(String line, String cause) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> PackageList.parse("# first\n" + line, false))
        .withMessageStartingWith("Line 2 (")
        .withMessageContaining(cause);
  }

  @Test
  void takesAUrlOnlyIfAllowedAndNeverShowsItsPassword() {
    String url = "git+https://me:secret@a.invalid/a@v1#subdirectory=b";
    assertThat(PackageList.parse("a @ " + url, true).get(0).url()).isEqualTo(url);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> PackageList.parse("a @ " + url, false))
        .withMessageNotContaining("secret");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> PackageList.parse("a @ https://a.invalid/${TOKEN}", true))
        .withMessageContaining("variable");
  }

  @Test
  void hidesAPasswordThatIsNotEscapedAndKeepsAPort() {
    for (String password : List.of("se/cret", "se#cret", "se?cret", "s@e/cret", "1234")) {
      assertThat(UrlCredentials.hiddenIn("'http://ci:" + password + "@a.invalid:1/simple'"))
          .isEqualTo("'http://****@a.invalid:1/simple'");
    }
    assertThat(UrlCredentials.areIn("git+https://a.invalid:8443/a@v1")).isFalse();
  }

  @Test
  @Timeout(20)
  void takesALargeExportAndRefusesWhatIsPastTheLimits() {
    String hashes = (" \\\n    --hash=" + HASH).repeat(40);
    assertThat(PackageList.parse(lines(500, "==1" + hashes), false)).hasSize(500);
    for (String text :
        List.of(
            lines(PackageList.MAX_PACKAGES + 1, ""),
            "#".repeat(PackageList.MAX_CHARACTERS + 1),
            "a".repeat(PackageList.MAX_CHARACTERS),
            "a;" + "(".repeat(3000),
            "n\0u\0m\0")) {
      assertThatIllegalArgumentException().isThrownBy(() -> PackageList.parse(text, false));
    }
  }

  private static String lines(int count, String rest) {
    return IntStream.range(0, count)
        .mapToObj(i -> "p" + i + rest)
        .collect(Collectors.joining("\n"));
  }
}
