package dev.strixup.bundles;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.strixup.api.Step;
import dev.strixup.api.StepSpec;
import dev.strixup.runtime.BadInput;
import dev.strixup.runtime.Home;
import dev.strixup.runtime.Json;
import dev.strixup.runtime.bundles.Bundles;
import dev.strixup.runtime.cluster.Cluster;
import dev.strixup.runtime.cluster.ClusterFile;
import dev.strixup.runtime.cluster.Difference;
import dev.strixup.runtime.cluster.FileEdit;
import dev.strixup.runtime.cluster.ModuleContents;
import dev.strixup.workflows.Plan;
import java.io.IOException;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.osgi.framework.Bundle;
import org.osgi.framework.FrameworkUtil;

/** The JARs that are shipped, in Felix. */
class ShippedBundlesTest {
  private static Bundles bundles;

  @TempDir static Path folder;

  @BeforeAll
  static void load() {
    bundles = new Bundles(Home.of(Path.of("target"), Map.of("STRIXUP_HOME", folder.toString())));
  }

  @AfterAll
  static void unload() {
    bundles.close();
  }

  @Test
  void allLoad() {
    assertThat(bundles.refused()).isEmpty();
    assertThat(bundles.list())
        .extracting(Bundles.Listed::name)
        .containsExactly(
            "container",
            "firmware",
            "gateway",
            "host",
            "kernel",
            "llama",
            "metrics",
            "network",
            "ray",
            "toolbox",
            "vllm");
  }

  @Test
  void everyClassAndResourceThatAStepNeedsIsInItsBundleAndNoneIsOnTheClassPath()
      throws ClassNotFoundException {
    for (ModuleContents module : modules().values()) {
      Bundle bundle = FrameworkUtil.getBundle(module.steps().get(0).getClass());
      for (URL entry : Collections.list(bundle.findEntries("dev", "*.class", true))) {
        String name = entry.getPath().substring(1).replace(".class", "").replace('/', '.');
        // Initialising a class reads its scripts and data files.
        Class.forName(name, true, module.steps().get(0).getClass().getClassLoader());
        assertThatThrownBy(() -> Class.forName(name)).isInstanceOf(ClassNotFoundException.class);
      }
    }
  }

  @Test
  void everyNameThatOrdersAStepIsAShippedModuleOrStep() {
    List<StepSpec<?>> specs =
        modules().values().stream()
            .flatMap(module -> module.steps().stream())
            .<StepSpec<?>>map(Step::spec)
            .toList();
    Set<String> known = new HashSet<>(modules().keySet());
    specs.forEach(spec -> known.add(spec.id()));
    assertThat(specs)
        .allSatisfy(
            spec -> {
              assertThat(spec.after()).as("after, in " + spec.id()).isSubsetOf(known);
              assertThat(spec.before()).as("before, in " + spec.id()).isSubsetOf(known);
            });
  }

  @Test
  void aCardThatTheRebootMayCureCannotHoldBackTheKernelArguments() throws IOException {
    Cluster plan = plan("vllm: {model: org/model}");

    assertThat(ancestors("firmware.card-ready", plan)).contains("kernel.arguments");
    assertThat(ancestors("host.packages", plan))
        .contains("firmware.card", "firmware.carve-out", "firmware.gpu");
  }

  @ParameterizedTest
  @CsvSource({"vllm, ray vllm", "llama, llama"})
  void oneEngineServesAfterEveryOtherModule(String engine, String own) throws IOException {
    Cluster plan = plan(engine + ": {model: org/model}");

    assertThat(plan.modules())
        .containsExactlyInAnyOrder(
            ("host firmware kernel network toolbox gateway " + own).split(" "));
    assertThat(ancestors("gateway.ready", plan).stream().map(Cluster::moduleOf))
        .containsAll(plan.modules());
  }

  @ParameterizedTest
  @ValueSource(strings = {"llama", "vllm"})
  void checkingAFileWritesTheNewestEditionOfTheDefaultsIntoItsState(String engine)
      throws IOException {
    String path =
        "modules/%1$s/src/main/resources/dev/strixup/%1$s/settings/defaults.json".formatted(engine);
    JsonNode data =
        Json.readFile(Path.of(System.getProperty("strixup.root"), path), JsonNode.class)
            .orElseThrow();
    int newest = data.get("newest-edition").asInt();

    assertThat(plan(engine + ": {model: org/model}").sections().get(engine))
        .asString()
        .contains("defaults=" + newest);
    assertThat(
            plan("models: {chat: {" + engine + ": {model: org/model}}}").sections().get("models"))
        .asString()
        .contains("defaults=" + newest);
    assertThat(plan(engine + ": {model: org/model, defaults: 1}").sections().get(engine))
        .asString()
        .contains("defaults=1");
    assertThat(plan(engine + ": org/model").sections())
        .isEqualTo(plan(engine + ": {model: org/model}").sections());
    assertThat(data.get("defaults"))
        .isNotEmpty()
        .allSatisfy(
            entry -> {
              assertThat(entry.get("since").asInt()).isBetween(2, newest);
              assertThat(entry.get("source").asText()).startsWith("github.com/");
            });
  }

  @Test
  void aContainersImageIsTheToolboxsAndItsPortIsNotTheGateways() throws IOException {
    Cluster plan = plan("container: {image: registry.test/any, port: 8080}");

    assertThat(plan.modules()).contains("container", "gateway").doesNotContain("vllm", "ray");
    assertThat(plan.section("toolbox").plain()).asString().contains("image=registry.test/any");
    assertThat(plan.section("gateway").plain()).asString().doesNotContain("8080");
    assertThat(ancestors("gateway.ready", plan).stream().map(Cluster::moduleOf))
        .containsAll(plan.modules());
  }

  @Test
  void aModelTakesItsContainersImageFromTheTopOfTheFile() throws IOException {
    Cluster plan =
        plan(
            "container: {image: registry.test/any, port: 8080}\n"
                + "models: {own: {container: {}, memory-gib: 1}}");

    assertThat(plan.in(plan.scopes().get(0)).section("toolbox").plain())
        .asString()
        .contains("image=registry.test/any");
  }

  @Test
  void aLlamaSectionBringsItsImageAndRefusesAVllmSectionBesideIt() throws IOException {
    assertThat(plan("llama: {model: org/model}").sections().get("toolbox"))
        .hasToString("{image=docker.io/kyuz0/amd-strix-halo-toolboxes:rocm-10.0}");
    assertThatThrownBy(() -> plan("llama: {model: org/model}\nvllm: {model: org/model}"))
        .hasMessageContaining("llama runs in place of vllm");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "kernel",
        "host",
        "host, kernel, network",
        "host, firmware, kernel, network, toolbox"
      })
  void aClusterMayStopShortOfServing(String modules) throws IOException {
    assertThat(plan("modules: [" + modules + "]").modules())
        .containsExactlyInAnyOrder(modules.split(", "));
  }

  @ParameterizedTest
  @ValueSource(strings = {"vllm", "llama"})
  void anEnginesOwnKeysForTheApiAreTheGateways(String engine) throws IOException {
    String keys = "listen: 0.0.0.0, port: 9000, api-key: {env: KEY}, allow-no-key: true";

    assertThat(plan(engine + ": {model: org/model, " + keys + "}").section("gateway").plain())
        .isEqualTo(
            plan(engine + ": {model: org/model}\ngateway: {" + keys + "}")
                .section("gateway")
                .plain());
    assertThatThrownBy(() -> plan(engine + ":\n  model: org/model\n  listen: 0.0.0.0"))
        .hasMessageContainingAll("cluster.yaml:4", "would answer anyone");
    assertThatThrownBy(() -> plan(engine + ":\n  model: org/model\n  port: 29400"))
        .hasMessageContainingAll("cluster.yaml:4", engine + ".port", "wanted twice");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "vllm: {model: org/model, env: {WANDB_API_KEY: hunter2}}",
        "vllm: {model: org/model, recipes: {org/model: {env: {WANDB_API_KEY: hunter2}}}}",
        "vllm: {model: org/model}\nray: {env: {HTTP_PROXY: 'http://me:hunter2@proxy.invalid'}}",
        "llama: {model: org/model, env: {DB_PASSWORD: hunter2}}"
      })
  void aSecretAmongTheVariablesIsRefusedAndNotRepeated(String settings) {
    assertThatThrownBy(() -> plan(settings))
        .isInstanceOfSatisfying(
            BadInput.class,
            refusal ->
                assertThat(refusal.getMessage() + refusal.suggestion())
                    .contains("secret-env")
                    .doesNotContain("hunter2"));
  }

  @Test
  void aStateOfTheLastReleaseMatchesItsFileAndIsPlannedWithTheGateway() throws IOException {
    Path released = Path.of(System.getProperty("strixup.root"), "engine/compatibility/93d5bf6");
    JsonNode stored =
        Json.readFile(released.resolve("state/clusters/attic/applied.json"), JsonNode.class)
            .orElseThrow();
    Cluster applied = Json.read(stored.get("manifest").toString(), Cluster.class);
    Path config =
        Files.writeString(
            folder.resolve("ssh_config"),
            applied.nodes().stream()
                .map(
                    node ->
                        "Host %s\n  HostName 127.0.0.1\n  User ops\n  Port %d\n"
                            .formatted(node.name(), node.endpoint().port()))
                .collect(Collectors.joining()));
    ClusterFile file =
        ClusterFile.parse(
            folder.resolve("cluster.yaml"),
            Files.readString(released.resolve("cluster.yaml"))
                .replace("/tmp/attic/ssh_config", config.toString()));
    Cluster today = file.check(modules()).cluster();
    Difference difference = new Difference(applied, today);

    assertThat(applied.steps()).extracting(Plan.Entry::id).contains("llama.port");
    // Only apply, which checks the file, brings the newest defaults into a state.
    assertThat(difference.keys()).containsExactly("llama.defaults");
    assertThat(difference.replanned(modules()).orElseThrow().sections())
        .isEqualTo(applied.sections());
    assertThat(FileEdit.of(file, today, applied)).isEmpty();
    assertThat(difference.replanned(modules()).orElseThrow().steps())
        .isEqualTo(today.steps())
        .extracting(Plan.Entry::id)
        .contains("gateway.ready")
        .doesNotContain("llama.port");
  }

  private static Cluster plan(String settings) throws IOException {
    Path file =
        Files.writeString(
            folder.resolve("cluster.yaml"), "nodes: [a.invalid, b.invalid]\n" + settings);
    return ClusterFile.read(file, Path.of(""), System.getenv()).check(modules()).cluster();
  }

  private static Set<String> ancestors(String id, Cluster cluster) {
    Map<String, Set<String>> ancestors = new HashMap<>();
    for (Plan.Entry step : cluster.steps()) {
      Set<String> all = new HashSet<>(step.after());
      step.after().forEach(before -> all.addAll(ancestors.get(before)));
      ancestors.put(step.id(), all);
    }
    return ancestors.get(id);
  }

  private static SortedMap<String, ModuleContents> modules() {
    SortedMap<String, ModuleContents> modules = new TreeMap<>();
    bundles.leaseAll().forEach(revision -> modules.put(revision.module(), revision.contents()));
    return modules;
  }
}
