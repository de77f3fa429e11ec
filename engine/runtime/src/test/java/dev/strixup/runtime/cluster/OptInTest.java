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
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OptInTest {
  /** A key that old cluster files do not have. */
  public record Extra(@Setting("Required.") String key) {}

  private final SortedMap<String, ModuleContents> modules =
      new TreeMap<>(
          Map.of(
              "usual", Samples.module(StepSpec.of("usual.step", NoSettings.class).build()),
              "extra", optIn(StepSpec.of("extra.step", Extra.class).build()),
              "plain", optIn(StepSpec.of("plain.step", NoSettings.class).build())));

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "''|usual",
        "extra: {key: value}|extra usual",
        "plain:|plain usual",
        "modules: [plain]|plain",
        "'modules: [usual]\nextra: {key: value}'|usual"
      })
  void anOptInModuleRunsWhenListedOrWithoutAListWhenGivenASection(String text, String running) {
    assertThat(chosen(text)).containsExactly(running.split(" "));
  }

  @Test
  void aFileThatChoosesNothingIsToldSo() {
    modules.remove("usual");
    assertThatThrownBy(() -> chosen("")).hasMessageContaining("no module is chosen");
  }

  private List<String> chosen(String text) {
    return ClusterFile.parse(Path.of("c.yaml"), "nodes: [a.invalid]\n" + text)
        .check(modules)
        .cluster()
        .modules();
  }

  private static ModuleContents optIn(StepSpec<?> spec) {
    return new ModuleContents(
        Samples.module(spec).steps(), Optional.empty(), true, List.of(), Map.of());
  }
}
