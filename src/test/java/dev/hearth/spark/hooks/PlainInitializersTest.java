package dev.hearth.spark.hooks;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hearth.spark.hooks.inventory.ArrowHooks;
import io.quarkus.test.junit.QuarkusTest;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import net.bytebuddy.agent.ByteBuddyAgent;
import net.bytebuddy.dynamic.ClassFileLocator;
import net.bytebuddy.jar.asm.ClassReader;
import net.bytebuddy.jar.asm.ClassVisitor;
import net.bytebuddy.jar.asm.MethodVisitor;
import net.bytebuddy.jar.asm.Opcodes;
import org.apache.spark.unsafe.types.UTF8String;
import org.junit.jupiter.api.Test;

@QuarkusTest
class PlainInitializersTest {
  @Test
  void aNewStringKnowsNothingOfItselfUntilItIsAsked() {
    UTF8String text = UTF8String.fromBytes(new byte[] {'a', (byte) 0xC3, (byte) 0xA9});

    assertThat(ArrowHooks.stringsNotes())
        .map(note -> String.valueOf(note.of(text)))
        .containsExactly("-1", "-1", "UNKNOWN", "UNKNOWN");
    assertThat(text.numChars()).isEqualTo(2);
    assertThat(text.isValid()).isTrue();
    assertThat(text.isFullAscii()).isFalse();
  }

  @Test
  void onlyTheConstructorLosesItsVolatileStores() throws IOException {
    assertThat(fieldsStoredBy("<init>")).containsExactly("base", "offset", "numBytes");
    assertThat(fieldsStoredBy("numChars")).containsExactly("numChars");
  }

  /** In the class as the server's JVM runs it. */
  private static List<String> fieldsStoredBy(String wanted) throws IOException {
    byte[] running =
        ClassFileLocator.ForInstrumentation.of(ByteBuddyAgent.install(), UTF8String.class)
            .locate(UTF8String.class.getName())
            .resolve();
    List<String> stored = new ArrayList<>();
    MethodVisitor stores =
        new MethodVisitor(Opcodes.ASM9) {
          @Override
          public void visitFieldInsn(int opcode, String owner, String name, String descriptor) {
            if (opcode == Opcodes.PUTFIELD) {
              stored.add(name);
            }
          }
        };
    new ClassReader(running)
        .accept(
            new ClassVisitor(Opcodes.ASM9) {
              @Override
              public MethodVisitor visitMethod(
                  int access, String name, String descriptor, String generic, String[] thrown) {
                return name.equals(wanted) ? stores : null;
              }
            },
            0);
    return stored;
  }
}
