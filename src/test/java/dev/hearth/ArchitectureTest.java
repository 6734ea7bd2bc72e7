package dev.hearth;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import org.junit.jupiter.api.Test;

/** Holds the lines between packages that docs/architecture.md draws. */
class ArchitectureTest {
  private static final JavaClasses MAIN = new ClassFileImporter().importPath("target/classes");
  private static final String[] ON_EXECUTORS = {
    "dev.hearth.environment..", "dev.hearth.hooks..", "dev.hearth.workers..", "dev.hearth.arrow.."
  };

  @Test
  void theRulesNeedOnlyTheJdk() {
    classes()
        .that()
        .resideInAPackage("dev.hearth.environment..")
        .should()
        .onlyDependOnClassesThat()
        .resideInAnyPackage("dev.hearth.environment..", "java..", "org.jspecify..", "")
        .check(MAIN);
  }

  @Test
  void whatRunsOnExecutorsNeedsNothingOfTheServer() {
    noClasses()
        .that()
        .resideInAnyPackage(ON_EXECUTORS)
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(
            "io.quarkus..",
            "io.smallrye..",
            "jakarta..",
            "org.jboss..",
            "dev.hearth.admin..",
            "dev.hearth.audit..",
            "dev.hearth.auth..",
            "dev.hearth.connect..",
            "dev.hearth.engine..",
            "dev.hearth.metrics..")
        .check(MAIN);
  }

  @Test
  void theAdminApiKnowsNothingOfSpark() {
    noClasses()
        .that()
        .resideInAnyPackage("dev.hearth.admin..", "dev.hearth.audit..", "dev.hearth.metrics..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("org.apache.spark..", "org.sparkproject..", "scala..")
        .check(MAIN);
  }

  @Test
  void onlyHooksChangesSparkOrReachesIntoIt() {
    noClasses()
        .that()
        .resideOutsideOfPackage("dev.hearth.hooks..")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("net.bytebuddy..")
        .orShould()
        .callMethod(Field.class, "setAccessible", boolean.class)
        .orShould()
        .callMethod(Method.class, "setAccessible", boolean.class)
        .check(MAIN);
  }
}
