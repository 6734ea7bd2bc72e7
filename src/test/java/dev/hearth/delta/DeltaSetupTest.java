package dev.hearth.delta;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.hearth.common.StartFailure;
import dev.hearth.engine.SparkSetup;
import java.util.Map;
import org.junit.jupiter.api.Test;

class DeltaSetupTest {
  private final Map<String, String> confs =
      Map.of("spark.sql.catalog.spark_catalog", "example.Catalog");
  private final SparkSetup setup = new SparkSetup(confs);

  @Test
  void withoutTheFlagNothingChanges() {
    ClassLoader before = setup.classLoader();
    new DeltaSetup(() -> false).customize(setup);
    assertThat(setup.confs()).isEqualTo(confs);
    assertThat(setup.classLoader()).isSameAs(before);
  }

  @Test
  void anotherCatalogInDeltasPlaceStopsTheStart() {
    assertThatThrownBy(() -> new DeltaSetup(() -> true).customize(setup))
        .isInstanceOf(StartFailure.class)
        .hasMessageContainingAll("example.Catalog", "--delta", "another name");
  }
}
