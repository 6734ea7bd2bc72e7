package dev.hearth.secrecy;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hearth.variables.Variables;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

class MaskTest {
  private static final String KEY = "KEY0123456789ABCDEF";
  private static final Mask MASK = Mask.of(List.of(KEY));

  @Test
  void aValueIsSecretFromEightBytesOnUnlessItsNameIsVisible() {
    Variables environment =
        Variables.of(Map.of("A", "1234567", "B", "12345678", "C", "日本語", "TZ", "Europe/Oslo"));

    assertThat(Mask.secretsIn(environment, "TZ"::equals)).containsExactly("12345678", "日本語");
  }

  @Test
  void textThatOnlyResemblesAValueStays() {
    assertThat(MASK.apply("KEY0123456789 and 456789ABCDEF, " + KEY + KEY + "!"))
        .isEqualTo("KEY0123456789 and 456789ABCDEF, ********!");
  }

  @Test
  void overlappingValuesLeaveNothing() {
    assertThat(Mask.of(List.of("abcdefgh", "efghijkl", "abcdefghX")).apply("<abcdefghijkl>"))
        .isEqualTo("<********>");
  }

  @Test
  void aPartBesideAnEllipsisIsHidden() {
    assertThat(MASK.apply("'KEY012345... and ...56789ABCDEF'"))
        .isEqualTo("'********... and ...********'");
  }

  @Test
  void aValueIsKnownBetweenQuotes() {
    Mask mask = Mask.of(List.of("it's\t\"å\\\""));

    assertThat(
            List.of(
                "it\\'s\\t\"å\\\\\"",
                "it''s\t\"å\\\"",
                "it's\\t\\\"å\\\\\\\"",
                "it's\\t\\\"\\u00e5\\\\\\\""))
        .allSatisfy(spelling -> assertThat(mask.apply(spelling)).isEqualTo("********"));
  }

  @Test
  void aValueMayHaveManyEmptyLines() {
    assertThat(Mask.of(List.of("first" + "\r\n".repeat(15_000) + "last")).apply("first\nlast"))
        .isEqualTo("********");
  }

  @Test
  void noCutShowsAnyOfAValue() {
    for (int length = 5; length < 40; length++) {
      assertThat(MASK.apply("xxxx" + KEY + "yyyy", length)).matches("[xy*.]+");
    }
  }

  @Test
  void wherePiecesBreakAValueAtMostItsFirstThreeCharactersShow() {
    Random random = new Random(1);
    String text = "x KEY " + KEY + " y" + KEY + "z";
    for (int round = 0; round < 500; round++) {
      MaskedStream stream = new MaskedStream(() -> MASK);
      StringBuilder shown = new StringBuilder();
      for (int at = 0; at < text.length(); ) {
        int end = Math.min(text.length(), at + 1 + random.nextInt(25));
        shown.append(stream.next(text.substring(at, end), end == text.length()));
        at = end;
      }
      assertThat(shown).matches("x KEY (K|KE|KEY)?\\*+ y(K|KE|KEY)?\\*+z");
    }
  }

  @Test
  void aValueOfShortLinesIsHiddenLineByLine() {
    Mask mask = Mask.of(List.of("one\r\n\r\ntwo\r\nsix"));
    MaskedStream stream = new MaskedStream(() -> mask);

    assertThat(List.of("a one", "two", "six b", "two").stream().map(l -> stream.next(l, true)))
        .containsExactly("a ********", "********", "******** b", "two");
  }
}
