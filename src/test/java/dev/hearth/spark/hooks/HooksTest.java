package dev.hearth.spark.hooks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.lang.instrument.ClassFileTransformer;
import java.security.ProtectionDomain;
import java.util.Map;
import java.util.Set;
import net.bytebuddy.agent.ByteBuddyAgent;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class HooksTest {
  static class Subject {
    int factorial(int n) {
      return n == 0 ? 1 : n * factorial(n - 1);
    }

    static void fail(String message) throws IOException {
      throw new IOException(message);
    }
  }

  static class Refused {
    static int answer() {
      return 1;
    }
  }

  private static final Hook FACTORIAL = hook("int factorial(int)");

  private static Hook hook(String signature) {
    return new Hook(Subject.class.getName(), signature, "the test fails");
  }

  @Test
  void aHandlerSeesEachCallOnceAlsoThroughRecursion() {
    StringBuilder seen = new StringBuilder();
    Handler handler =
        call -> {
          seen.append(call.<Integer>argument(0));
          return call.proceed();
        };
    Hooks.Installed installed = Hooks.install(Map.of(FACTORIAL, handler));
    assertThat(new Subject().factorial(3)).isEqualTo(6);
    installed.close();
    assertThat(new Subject().factorial(4)).isEqualTo(24);
    assertThat(seen).hasToString("3210");
  }

  @Test
  void argumentsCanBeReplacedAndCheckedExceptionsPassUnwrapped() {
    Hooks.install(Map.of(hook("static void fail(String)"), call -> call.proceedWith("replaced")));
    assertThatThrownBy(() -> Subject.fail("given"))
        .isInstanceOf(IOException.class)
        .hasMessage("replaced");
  }

  @Test
  void aSecondHandlerIsAnError() {
    Hooks.Installed first = Hooks.install(Map.of(FACTORIAL, call -> 1));
    assertThatIllegalStateException()
        .isThrownBy(() -> Hooks.install(Map.of(FACTORIAL, call -> 2)))
        .withMessageContaining("has a handler already");
    assertThat(new Subject().factorial(3)).isEqualTo(1);
    first.close();
  }

  @Test
  void aRewriteThatTheJvmRefusesDoesNotCountAsDone() {
    Hook answer = new Hook(Refused.class.getName(), "static int answer()", "the test fails");
    ClassFileTransformer damaging =
        new ClassFileTransformer() {
          @Override
          public byte[] transform(
              ClassLoader loader, String name, Class<?> type, ProtectionDomain domain, byte[] old) {
            return type == Refused.class ? new byte[] {0} : null;
          }
        };
    Hooks.prepare(Set.of(FACTORIAL)); // So that Hearth's transformer comes first.
    ByteBuddyAgent.install().addTransformer(damaging, true);
    try {
      assertThatThrownBy(() -> Hooks.prepare(Set.of(answer))).hasMessageContaining("Refused");
    } finally {
      ByteBuddyAgent.install().removeTransformer(damaging);
    }
    Hooks.install(Map.of(answer, call -> 2));
    assertThat(Refused.answer()).isEqualTo(2);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "int factorial(int, int)",
        "int factorial(long)",
        "long factorial(int)",
        "static int factorial(int)"
      })
  void aHookOfAnotherSignatureFailsWithItsReason(String signature) {
    assertThatIllegalStateException()
        .isThrownBy(() -> Hooks.install(Map.of(hook(signature), Call::proceed)))
        .withMessageContainingAll("factorial", "the test fails");
  }
}
