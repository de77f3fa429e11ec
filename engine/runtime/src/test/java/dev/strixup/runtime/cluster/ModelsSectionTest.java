package dev.strixup.runtime.cluster;

import static dev.strixup.runtime.cluster.SampleEngines.file;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.strixup.api.Scope;
import dev.strixup.api.Secret;
import dev.strixup.runtime.BadInput;
import dev.strixup.runtime.Json;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ModelsSectionTest {
  private static final String SECRETS =
      """
      app: {token: {env: TOP}, api-key: {env: KEY}}
      models:
        one: {app: {model: m1}, replicas: 2}
        two: {other: {model: m2, token: {env: OWN}}}
      """;

  private final SortedMap<String, ModuleContents> installed = new SampleEngines().installed;

  @Test
  void aModelTakesWhatItLeavesOutFromTheTopAndThenFromItsEngine() {
    Models models =
        Models.of(
            check(
                """
                app: {maxContext: 8}
                models:
                  zed: {app: {model: m1}}
                  own: {app: {model: m2, max-context: 9}, box: {image: mine}}
                  alt: {other: {model: m3}}
                """));

    assertThat(models.names()).containsExactly("zed", "own", "alt");
    assertThat(models.sections("zed")).hasToString("{app={model=m1, maxContext=8}, box={}}");
    assertThat(models.sections("own"))
        .hasToString("{app={model=m2, max-context=9}, box={image=mine}}");
    assertThat(models.sections("alt")).hasToString("{box={image=others}, other={model=m3}}");
  }

  @Test
  void onlyTheModulesThatRunOnceAreTheClustersOwn() {
    Cluster cluster = check("lone: {image: x}\nmodels: {one: {app: {model: m1}, replicas: 2}}");

    assertThat(cluster.chosen()).containsExactly("door");
    assertThat(cluster.steps())
        .extracting(step -> step.id() + step.nodes())
        .containsExactlyInAnyOrder(
            "door.up[0, 1]",
            "app.serve@one[0]",
            "box.up@one[0]",
            "app.serve@one+2[1]",
            "box.up@one+2[1]");
  }

  @Test
  void aModelsOwnKeysReachItsSettingsAsItsScope() {
    Cluster cluster =
        stored(
            "models: {v1.5: {app: {model: m1}, load: on-demand, idle: 2 h, task: rerank, nodes: b, memoryGib: 3}}");
    Cluster view = cluster.in(cluster.scopeOf("app.serve@v1.5").orElseThrow());

    assertThat(Models.of(cluster).settings("v1.5").memoryGib()).hasValue(3.0);
    assertThat(view.binder().bind(SampleEngines.Served.class, view.section("app"), "app").scope())
        .hasValue(new Scope("v1.5", 1, 1, List.of("b"), 0, 0, true, 7200, "rerank"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "models:|2|there are none",
        "models: [one]|2|models must hold keys and values",
        "models:~  a@b: {app: {model: m1}}|3|cannot be a model's name",
        "models:~  a+2: {app: {model: m1}}|3|cannot be a model's name",
        "models:~  one: m1|3|models.one must hold keys and values",
        "models:~  one:~    replicas: 1|3|models.one has no engine",
        "models:~  one:~    app: {model: m1}~    other: {model: m1}|3|the engines app and other",
        "models:~  one:~    app: m1|4|models.one.app must hold keys and values",
        "models:~  one:~    app: {max-context: 2}|4|model",
        "app: {max-context: 0}~models:~  one: {app: {model: m1}}|2|max-context: too short",
        "other: {contxt: 2}~models:~  one: {app: {model: m1}}|2|contxt",
        "lone: {imag: 2}~models:~  one: {app: {model: m1}}|2|imag",
        "models:~  one:~    app:~      model: m1~      port: 81|6|the same for all models",
        "models:~  one:~    app:~      model: m1~      apiKey: {env: K}|6|the same for all models",
        "app: {port: 81}~door: {port: 82}~models: {one: {app: {model: m1}}}|2|different values"
      })
  void aMistakeIsNamedWithItsLine(String text, int line, String words) {
    assertRefused(text.replace('~', '\n'), line, words);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "replica: 2|replica",
        "door: {port: 81}|door",
        "scope: x|scope",
        "App: {model: m2}|duplicate key",
        "replicas: 0|at least one",
        "replicas: 3|3 replicas need a node each",
        "nodes: [c]|no node is called",
        "nodes: [a, a]|cannot be divided",
        "idle: 5m|only an on-demand model",
        "load: later|later",
        "task: paint|paint",
        "memory-gib: 0|not a valid size"
      })
  void aBadKeyOfAModelIsNamedWithItsLine(String key, String words) {
    assertRefused("models:\n  one:\n    app: {model: m1}\n    " + key, 5, words);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "load: on-demand|idle: soon|is not a duration",
        "replicas: 2|nodes: [a]|cannot be divided"
      })
  void twoKeysThatDoNotGoTogetherAreRefused(String first, String second, String words) {
    assertRefused(
        "models:\n  one:\n    app: {model: m1}\n    %s\n    %s".formatted(first, second), 6, words);
  }

  @Test
  void theReplicaThatIsOneTooManyIsNamed() {
    String models =
        IntStream.rangeClosed(1, 17)
            .mapToObj(n -> "  m" + n + ": {app: {model: m1}, replicas: 2}\n")
            .collect(joining());

    assertRefused("models:\n" + models, 19, "more than 32 replicas");
  }

  @ParameterizedTest
  @ValueSource(strings = {"app", "other", "door"})
  void aSharedKeyAtTheTopIsTheClustersAndNoPartOfAModel(String section) {
    Cluster cluster =
        stored(section + ": {port: 81, apiKey: {env: K}}\nmodels: {one: {app: {model: m1}}}");
    SampleEngines.Door door =
        cluster.binder().bind(SampleEngines.Door.class, cluster.section("door"), "door");

    assertThat(door.port()).hasValue(81);
    assertThat(door.apiKey()).hasValue(variable("K"));
    assertThat(door.placement().orElseThrow().models()).containsExactly("one");
    assertThat(Models.of(cluster).sections("one")).containsEntry("app", Map.of("model", "m1"));
  }

  @Test
  void theSecretsOfModelsAreFoundInTheFileAndInAStoredState() {
    List<Secret> all = List.of(variable("TOP"), variable("OWN"), variable("KEY"));

    assertThat(file(SECRETS).check(installed).secrets()).containsExactlyInAnyOrderElementsOf(all);
    assertThat(new StoredCluster(stored(SECRETS)).secrets(installed))
        .containsExactlyInAnyOrderElementsOf(all);
  }

  @Test
  void aPrintedFileMeansTheSameClusterAndAnEditIsNamedByItsKey() {
    Cluster cluster = check(SECRETS);
    String printed = new StoredCluster(stored(SECRETS)).text(file(SECRETS));
    Cluster again = ClusterFile.parse(Path.of("c.yaml"), printed).check(installed).cluster();

    assertThat(new Difference(cluster, again).keys()).isEmpty();
    assertThat(new Difference(cluster, check(SECRETS.replace("m2", "m3"))).keys())
        .containsExactly("models.two.other.model");
  }

  private void assertRefused(String text, int line, String words) {
    assertThatThrownBy(() -> check(text))
        .isInstanceOf(BadInput.class)
        .hasMessageStartingWith("c.yaml:" + line + ": ")
        .hasMessageContaining(words);
  }

  private static Secret variable(String name) {
    return new Secret(Secret.Source.ENV, name);
  }

  private Cluster stored(String text) {
    return Json.read(Json.write(check(text)), Cluster.class);
  }

  private Cluster check(String text) {
    return file(text).check(installed).cluster();
  }
}
