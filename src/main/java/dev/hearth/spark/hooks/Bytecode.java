package dev.hearth.spark.hooks;

import java.lang.invoke.MethodHandles;
import java.lang.reflect.Field;
import java.util.List;
import java.util.UUID;
import net.bytebuddy.ByteBuddy;
import net.bytebuddy.asm.AsmVisitorWrapper;
import net.bytebuddy.dynamic.ClassFileLocator;
import net.bytebuddy.dynamic.scaffold.MethodGraph;
import net.bytebuddy.dynamic.scaffold.TypeValidation;
import net.bytebuddy.implementation.Implementation;
import net.bytebuddy.jar.asm.ClassWriter;
import net.bytebuddy.jar.asm.Opcodes;

/** The two things that hooks and checkpoints ask of Byte Buddy. */
final class Bytecode {
  private Bytecode() {}

  /** A loaded class's bytes with advice inlined. It gains no member, as the JVM demands. */
  static byte[] advised(Class<?> type, byte[] bytes, List<AsmVisitorWrapper> advice) {
    return new ByteBuddy()
        .with(TypeValidation.DISABLED)
        // The default walks every supertype, which is slow for Scala's classes.
        .with(MethodGraph.Compiler.ForDeclaredMethods.INSTANCE)
        .with(Implementation.Context.Disabled.Factory.INSTANCE)
        .decorate(type, ClassFileLocator.Simple.of(type.getName(), bytes))
        .visit(new AsmVisitorWrapper.Compound(advice))
        .make()
        .getBytes();
  }

  /**
   * A new static field in a class that is generated beside one of Spark's. Advice can read it even
   * on an executor, where Spark's classes cannot name Hearth's.
   */
  static Field fieldBeside(Class<?> neighbour, Class<?> type) throws ReflectiveOperationException {
    String suffix = UUID.randomUUID().toString().replace("-", "");
    String name = neighbour.getPackageName().replace('.', '/') + "/HearthHook" + suffix;
    int access = Opcodes.ACC_PUBLIC | Opcodes.ACC_STATIC | Opcodes.ACC_VOLATILE;
    ClassWriter writer = new ClassWriter(0);
    writer.visit(Opcodes.V17, Opcodes.ACC_PUBLIC, name, null, "java/lang/Object", null);
    writer.visitField(access, "hook", type.descriptorString(), null, null);
    return MethodHandles.privateLookupIn(neighbour, MethodHandles.lookup())
        .defineClass(writer.toByteArray())
        .getField("hook");
  }
}
