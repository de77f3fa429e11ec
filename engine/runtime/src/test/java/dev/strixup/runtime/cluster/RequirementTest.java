package dev.strixup.runtime.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.strixup.api.Secret;
import dev.strixup.api.Setting;
import dev.strixup.api.StepSpec;
import dev.strixup.api.Subject;
import dev.strixup.runtime.BadInput;
import dev.strixup.runtime.Json;
import dev.strixup.runtime.settings.Binder;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The module app requires the module door, and shares two keys with it. */
class RequirementTest {
  public record Listens(
      @Setting(value = "Port.", byDefault = "8000") int port,
      @Setting("Key.") Optional<Secret> apiKey,
      @Setting(value = "Not shared.", byDefault = "1") int queue) {}

  private record Listener(Optional<Integer> fixed) implements Subject<Listens> {
    @Override
    public Class<Listens> settings() {
      return Listens.class;
    }

    @Override
    public Map<String, Integer> ports(Listens settings) {
      return fixed.map(port -> Map.of("the agent", port)).orElse(Map.of("port", settings.port()));
    }
  }

  private final SortedMap<String, ModuleContents> installed =
      new TreeMap<>(
          Map.of(
              "app", module("app", Optional.of(71), false, List.of("door")),
              "base", module("base", Optional.of(72), false, List.of()),
              "door", module("door", Optional.empty(), true, List.of())));

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "''|app base door",
        "'door:'|app base door",
        "modules: [app]|app door",
        "modules: [app, door]|app door",
        "modules: [base]|base",
        "modules: [base, door]|base door"
      })
  void aModuleRunsWheneverOneThatRequiresItDoes(String text, String running) {
    assertThat(check(text).modules()).containsExactlyInAnyOrder(running.split(" "));
    assertThat(check(text).chosen()).containsExactly(running.split(" "));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "app: {port: 81, api-key: {env: KEY}, queue: 5}",
        "modules: [app]\napp: {port: 81, apiKey: {env: KEY}}",
        "modules: [app]\ndoor: {port: 81, api-key: {env: KEY}}",
        "app: {port: 81, api-key: }\ndoor: {port: , api-key: {env: KEY}}",
        "app: {port: 81, api-key: {env: KEY}}\ndoor: {Port: 81, api-key: {env: KEY}}"
      })
  void aSharedKeyMayStandInEitherSectionOrAlikeInBoth(String text) {
    Cluster stored = Json.read(Json.write(check(text)), Cluster.class);
    Secret key = new Secret(Secret.Source.ENV, "KEY");

    assertThat(new Binder(Path.of("/")).bind(Listens.class, stored.section("door"), "door"))
        .isEqualTo(new Listens(81, Optional.of(key), 1));
    assertThat(new StoredCluster(stored).secrets(installed)).containsOnly(key);
  }

  @ParameterizedTest
  @CsvSource({"port, 81, 82", "api-key, {env: ONE}, {env: TWO}"})
  void twoValuesForASharedKeyAreRefusedWithBothPlaces(String key, String one, String two) {
    assertThatThrownBy(
            () -> check("app:\n  %1$s: %2$s\ndoor:\n  %1$s: %3$s".formatted(key, one, two)))
        .hasMessage(
            "c.yaml:3: app.%1$s and door.%1$s (line 5) are one setting, and have different values",
            key)
        .isInstanceOfSatisfying(
            BadInput.class,
            it -> assertThat(it.suggestion()).isEqualTo("Delete the one under app."));
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "app:", "modules: [app]"})
  void aMissingBundleIsNamed(String text) {
    Cluster applied = check(text);
    installed.remove("door");

    assertThatThrownBy(() -> check(text))
        .isInstanceOf(BadInput.class)
        .hasMessageEndingWith("app requires the module door, which is not installed");
    assertThat(new Difference(applied, applied).replanned(installed)).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"app", "door"})
  void aPortClashBlamesTheKeyThatWasTyped(String section) {
    assertThatThrownBy(() -> check(section + ":\n  port: 72"))
        .hasMessageStartingWith(
            "c.yaml:3: port 72 is wanted twice: by %s.port (c.yaml:3) and by the agent", section);
  }

  @ParameterizedTest
  @ValueSource(strings = {"app: {port: 81}", "modules: [app]\napp: {port: 81}"})
  void aStateFromBeforeTheRequirementMatchesItsUnchangedFile(String text) {
    Cluster earlier = beforeTheRequirement(text);
    Difference difference = new Difference(earlier, check(text));

    assertThat(difference.keys()).isEmpty();
    assertThat(FileEdit.of(file(text), check(text), earlier)).isEmpty();
    assertThat(difference.replanned(installed)).hasValue(check(text));
    assertThat(new Difference(earlier, check(text + "\ndoor: {queue: 2}")).keys())
        .containsExactly("door.queue");
  }

  @Test
  void aRollbacksEditNamesTheSectionsAndLeavesTheListOfModulesAlone() {
    String now = "modules: [app]\napp: {queue: 2}\ndoor: {port: 82}";
    String then = "modules: [app]\napp: {queue: 2, port: 81}";

    for (Cluster wanted : List.of(check(then), beforeTheRequirement(then))) {
      assertThat(FileEdit.of(file(now), check(now), wanted))
          .containsExactlyInAnyOrder(
              new FileEdit("app", 3, "", "port: 81\n"),
              new FileEdit("", 4, "door:\n  port: 82\n", ""));
    }
  }

  @Test
  void aPrintedFileMeansTheSameCluster() {
    String text = "app: {port: 81}\ndoor: {queue: 2}";
    String printed = new StoredCluster(check(text)).text(file(text));

    assertThat(ClusterFile.parse(Path.of("c.yaml"), printed).check(installed).cluster())
        .isEqualTo(check(text));
  }

  private Cluster beforeTheRequirement(String text) {
    SortedMap<String, ModuleContents> earlier = new TreeMap<>(installed);
    earlier.remove("door");
    earlier.put("app", module("app", Optional.of(71), false, List.of()));
    return file(text).check(earlier).cluster();
  }

  private Cluster check(String text) {
    return file(text).check(installed).cluster();
  }

  private static ClusterFile file(String text) {
    return ClusterFile.parse(Path.of("c.yaml"), "nodes: [a.invalid]\n" + text);
  }

  private static ModuleContents module(
      String name, Optional<Integer> port, boolean optIn, List<String> requires) {
    return new ModuleContents(
        Samples.module(StepSpec.of(name + ".serve", Listens.class).build()).steps(),
        Optional.of(new Listener(port)),
        optIn,
        List.of(),
        Map.of(),
        requires,
        List.of("door.port", "door.api-key"),
        ModuleContents.WithModels.ONCE);
  }
}
