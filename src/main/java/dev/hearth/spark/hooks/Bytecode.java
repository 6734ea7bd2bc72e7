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

/** The bytecode generation that hooks and checkpoints share. */
final class Bytecode {
  private Bytecode() {}

  /**
   * Inlines advice into a loaded class. It adds no member, which the JVM would refuse in a
   * retransformation.
   */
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
   * Generates a class with one static field in the package of a Spark class, and returns the field.
   * Inlined advice can read it even on an executor, where Spark's class loader cannot see Hearth's
   * classes.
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
