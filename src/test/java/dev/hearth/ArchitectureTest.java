package dev.hearth;

import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.fields;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.ReferencedClassObject;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import dev.hearth.session.RequestScope;
import dev.hearth.spark.Bridge;
import dev.hearth.spark.hooks.Hooks;
import dev.hearth.spark.hooks.SparkMember;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Holds the lines between packages that docs/internals/architecture.md draws. */
class ArchitectureTest {
  private static final JavaClasses MAIN =
      new ClassFileImporter()
          .withImportOption(place -> !place.contains("/admin/v1/"))
          .importPath("target/classes");

  /** As the executor jar's includes and excludes in pom.xml. */
  private static final DescribedPredicate<JavaClass> ON_EXECUTORS =
      resideInAnyPackage(
              "dev.hearth.access.guards",
              "dev.hearth.arrow..",
              "dev.hearth.common..",
              "dev.hearth.files.executor",
              "dev.hearth.memory..",
              "dev.hearth.python..",
              "dev.hearth.queries.executor",
              "dev.hearth.secrecy..",
              "dev.hearth.session.snapshot..",
              "dev.hearth.spark..",
              "dev.hearth.tables.staging",
              "dev.hearth.variables..",
              "dev.hearth.workers..")
          .and(not(resideInAPackage("dev.hearth..setup")));

  @ParameterizedTest
  @ValueSource(strings = {"dev.hearth.(*)..", "dev.hearth.(**)"})
  void noPackagesFormACycle(String slices) {
    slices().matching(slices).should().beFreeOfCycles().check(MAIN);
  }

  @Test
  void eachFolderIsShortAndSaysWhatItIsFor() throws IOException {
    try (Stream<Path> tree = Files.walk(Path.of("src/main/java"))) {
      tree.filter(Files::isRegularFile)
          .collect(Collectors.groupingBy(Path::getParent))
          .forEach(
              (folder, files) ->
                  assertThat(files)
                      .hasSizeLessThanOrEqualTo(21)
                      .contains(folder.resolve("package-info.java")));
    }
  }

  @Test
  void noNameStandsForTwoClasses() {
    assertThat(
            MAIN.stream()
                .filter(JavaClass::isTopLevelClass)
                .map(JavaClass::getSimpleName)
                .filter(name -> !name.equals("package-info")))
        .doesNotHaveDuplicates();
  }

  @Test
  void everyStepOfARequestIsListed() {
    assertThat(MAIN.get("dev.hearth.request.RequestSteps").getReferencedClassObjects())
        .extracting(ReferencedClassObject::getValue)
        .containsExactlyInAnyOrderElementsOf(MAIN.get(RequestScope.class).getAllSubclasses());
  }

  @Test
  void theRulesForVariablesNeedNoFramework() {
    classes()
        .that()
        .resideInAPackage("dev.hearth.variables..")
        .should()
        .onlyDependOnClassesThat()
        .resideInAnyPackage(
            "dev.hearth.variables..",
            "dev.hearth.common",
            "java..",
            "org.apache.commons..",
            "org.jspecify..",
            "")
        .check(MAIN);
  }

  @Test
  void theEngineKnowsNoFeature() {
    noClasses()
        .that()
        .resideInAPackage("dev.hearth.engine")
        .should()
        .dependOnClassesThat(
            resideInAPackage("dev.hearth..")
                .and(
                    not(
                        resideInAnyPackage(
                            "dev.hearth.engine",
                            "dev.hearth.common",
                            "dev.hearth.spark..",
                            "dev.hearth.variables"))))
        .check(MAIN);
  }

  @Test
  void whatRunsOnExecutorsNeedsNothingOfTheServer() {
    noClasses()
        .that(ON_EXECUTORS)
        .should()
        .dependOnClassesThat(
            resideInAnyPackage(
                    "dev.hearth..", "io.quarkus..", "io.smallrye..", "jakarta..", "org.jboss..")
                .and(not(ON_EXECUTORS)))
        .check(MAIN);
  }

  @Test
  void theAdminApiKnowsNothingOfSpark() {
    noClasses()
        .that()
        .resideInAnyPackage(
            "dev.hearth.admin..", "dev.hearth.audit..", "dev.hearth.observability..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("org.apache.spark..", "org.sparkproject..", "scala..")
        .check(MAIN);
  }

  @Test
  void onlyHooksChangesSparkOrReachesIntoIt() {
    noClasses()
        .that()
        .resideOutsideOfPackage("dev.hearth.spark.hooks")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("net.bytebuddy..")
        .orShould()
        .callMethodWhere(
            DescribedPredicate.describe(
                "setAccessible", call -> call.getName().equals("setAccessible")))
        .check(MAIN);
  }

  @Test
  void onlyTheInventoryNamesASparkMember() {
    noClasses()
        .that()
        .resideOutsideOfPackage("dev.hearth.spark.hooks.inventory")
        .should()
        .callConstructorWhere(
            DescribedPredicate.describe(
                "of a SparkMember",
                call -> call.getTargetOwner().isAssignableTo(SparkMember.class)))
        .check(MAIN);
  }

  @Test
  void onlyTheBridgeAndTheHooksKeepAStaticVariable() {
    fields()
        .that()
        .areStatic()
        .and()
        .areNotDeclaredIn(Bridge.class)
        .and()
        .areNotDeclaredIn(Hooks.class)
        .should()
        .beFinal()
        .check(MAIN);
  }

  @Test
  void beansAreNotLookedUpAndThereIsOneLoggingFacade() {
    noClasses()
        .should()
        .dependOnClassesThat()
        .belongToAnyOf(io.quarkus.arc.Arc.class, org.jboss.logging.Logger.class)
        .check(MAIN);
  }
}
