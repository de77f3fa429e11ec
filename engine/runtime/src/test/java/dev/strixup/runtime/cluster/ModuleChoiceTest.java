package dev.strixup.runtime.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.strixup.api.NoSettings;
import dev.strixup.api.Setting;
import dev.strixup.api.StepSpec;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ModuleChoiceTest {
  /** The settings of a module for which another module supplies a default. */
  public record Base(@Setting(value = "Text.", byDefault = "own") String image) {}

  private final SortedMap<String, ModuleContents> modules =
      new TreeMap<>(
          Map.of(
              "base", Samples.module(StepSpec.of("base.step", Base.class).build()),
              "first", Samples.module(StepSpec.of("first.step", NoSettings.class).build()),
              "second",
                  new ModuleContents(
                      Samples.module(StepSpec.of("second.step", NoSettings.class).build()).steps(),
                      Optional.empty(),
                      true,
                      List.of("first"),
                      Map.of("base.image", "brought"))));

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "''|base first|{}",
        "second:|base second|{image=brought}",
        "'second:\nbase: {image: }'|base second|{image=brought}",
        "'second:\nbase: {image: typed}'|base second|{image=typed}",
        "'modules: [base, first]\nfirst:\nsecond:'|base first|{}"
      })
  void aChosenModuleReplacesOthersAndBringsDefaultsThatTheFileOverrides(
      String text, String running, String base) {
    Cluster cluster = check(text);

    assertThat(cluster.modules()).containsExactly(running.split(" "));
    assertThat(cluster.sections().get("base")).hasToString(base);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {"'second:\nfirst:'|3", "'modules: [first, second]'|2"})
  void aFileThatNamesAModuleAndItsReplacementIsToldWhere(String text, int line) {
    assertThatThrownBy(() -> check(text))
        .hasMessageContaining("c.yaml:" + line + ": second runs in place of first");
  }

  private Cluster check(String text) {
    return ClusterFile.parse(Path.of("c.yaml"), "nodes: [a.invalid]\n" + text)
        .check(modules)
        .cluster();
  }
}
