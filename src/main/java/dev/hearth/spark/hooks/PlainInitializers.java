package dev.hearth.spark.hooks;

import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.UnmodifiableClassException;
import java.lang.invoke.ConstantBootstraps;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.invoke.VarHandle;
import java.lang.reflect.Field;
import java.security.ProtectionDomain;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import net.bytebuddy.agent.ByteBuddyAgent;
import net.bytebuddy.jar.asm.ClassReader;
import net.bytebuddy.jar.asm.ClassVisitor;
import net.bytebuddy.jar.asm.ClassWriter;
import net.bytebuddy.jar.asm.ConstantDynamic;
import net.bytebuddy.jar.asm.Handle;
import net.bytebuddy.jar.asm.MethodVisitor;
import net.bytebuddy.jar.asm.Opcodes;
import net.bytebuddy.jar.asm.Type;
import org.jspecify.annotations.Nullable;

/**
 * Makes a class's constructors set some volatile fields as they would set plain ones, without a
 * memory fence each. No other thread has the object yet, and every later access stays volatile.
 * That is safe for a class whose other fields need a safe publication anyway.
 */
public final class PlainInitializers {
  private static final Set<Field> APPLIED = ConcurrentHashMap.newKeySet();
  private static final String VAR_HANDLE = Type.getInternalName(VarHandle.class);
  private static final Handle FIND_FIELD =
      new Handle(
          Opcodes.H_INVOKESTATIC,
          Type.getInternalName(ConstantBootstraps.class),
          "fieldVarHandle",
          MethodType.methodType(
                  VarHandle.class,
                  MethodHandles.Lookup.class,
                  String.class,
                  Class.class,
                  Class.class,
                  Class.class)
              .toMethodDescriptorString(),
          false);

  /** A class file can name the class of a primitive only in this way. */
  private static final ConstantDynamic INT_CLASS =
      new ConstantDynamic(
          "I",
          Type.getDescriptor(Class.class),
          new Handle(
              Opcodes.H_INVOKESTATIC,
              FIND_FIELD.getOwner(),
              "primitiveClass",
              MethodType.methodType(
                      Class.class, MethodHandles.Lookup.class, String.class, Class.class)
                  .toMethodDescriptorString(),
              false));

  private PlainInitializers() {}

  /** The fields are ints and references, of one class. It lasts as long as the JVM. */
  public static synchronized void apply(List<PrivateField<?>> reaches) {
    List<Field> fields = reaches.stream().map(PrivateField::resolve).toList();
    if (APPLIED.containsAll(fields)) {
      return;
    }
    Class<?> owner = fields.get(0).getDeclaringClass();
    try {
      ByteBuddyAgent.install().addTransformer(new Transformer(owner, fields), true);
      ByteBuddyAgent.install().retransformClasses(owner);
    } catch (UnmodifiableClassException e) {
      throw Members.mismatch(reaches.get(0), e);
    }
    if (!APPLIED.containsAll(fields)) {
      throw Members.mismatch(reaches.get(0), null);
    }
  }

  private record Transformer(Class<?> owner, List<Field> fields) implements ClassFileTransformer {
    @Override
    public byte @Nullable [] transform(
        ClassLoader loader,
        String name,
        @Nullable Class<?> type,
        ProtectionDomain domain,
        byte[] bytes) {
      if (type != owner) {
        return null;
      }
      ClassReader reader = new ClassReader(bytes);
      ClassWriter writer = new ClassWriter(reader, ClassWriter.COMPUTE_MAXS);
      reader.accept(
          new ClassVisitor(Opcodes.ASM9, writer) {
            @Override
            public MethodVisitor visitMethod(
                int access, String method, String descriptor, String generic, String[] thrown) {
              MethodVisitor next = super.visitMethod(access, method, descriptor, generic, thrown);
              return method.equals("<init>") ? new Stores(next, fields) : next;
            }
          },
          0);
      byte[] transformed = writer.toByteArray();
      APPLIED.addAll(fields);
      return transformed;
    }
  }

  /** Turns {@code this.field = value} into {@code FIELD.set(this, value)}. */
  private static final class Stores extends MethodVisitor {
    private final List<Field> fields;

    Stores(MethodVisitor next, List<Field> fields) {
      super(Opcodes.ASM9, next);
      this.fields = fields;
    }

    @Override
    public void visitFieldInsn(int opcode, String owner, String name, String descriptor) {
      Field field =
          fields.stream().filter(one -> one.getName().equals(name)).findAny().orElse(null);
      if (opcode != Opcodes.PUTFIELD || field == null) {
        super.visitFieldInsn(opcode, owner, name, descriptor);
        return;
      }
      Type self = Type.getObjectType(owner);
      Type value = Type.getType(descriptor);
      Object valueClass = value.equals(Type.INT_TYPE) ? INT_CLASS : value;
      visitLdcInsn(new ConstantDynamic(name, "L" + VAR_HANDLE + ";", FIND_FIELD, self, valueClass));
      visitInsn(Opcodes.DUP_X2);
      visitInsn(Opcodes.POP);
      String set = Type.getMethodDescriptor(Type.VOID_TYPE, self, value);
      visitMethodInsn(Opcodes.INVOKEVIRTUAL, VAR_HANDLE, "set", set, false);
    }
  }
}
