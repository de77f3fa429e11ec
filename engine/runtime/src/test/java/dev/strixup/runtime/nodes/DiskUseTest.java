package dev.strixup.runtime.nodes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.strixup.api.ConnectionLost;
import dev.strixup.api.Inspection;
import dev.strixup.api.NoSettings;
import dev.strixup.api.Problem;
import dev.strixup.api.Setting;
import dev.strixup.api.StepFailure;
import dev.strixup.api.Storage;
import dev.strixup.api.Subject;
import dev.strixup.runtime.cluster.Cluster;
import dev.strixup.runtime.cluster.ModuleContents;
import dev.strixup.runtime.fake.FakeCluster;
import dev.strixup.runtime.fake.FakeStep;
import dev.strixup.workflows.StoredProblem;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class DiskUseTest {
  /** A section that has no defaults. */
  public record Served(@Setting("Model.") String model) {}

  @RegisterExtension final FakeCluster nodes = new FakeCluster(2);
  private final Map<String, ModuleContents> modules = new HashMap<>();

  @BeforeEach
  void chooseOneModule() {
    nodes.plan(FakeStep.satisfied("chosen.step"));
    install("chosen", NoSettings.class, it -> "served", List.of("served", "old"));
    for (int node = 0; node < 2; node++) {
      for (String file : List.of("served", "old", "pinned", "left")) {
        nodes.machine(node).node().file(file, "");
      }
    }
  }

  @Test
  void aDroppedModuleIsAskedWithItsLastSettingsAndNeedsNothing() {
    install("dropped", Served.class, it -> it.settings().model(), List.of("left"));

    assertThat(unused(List.of())).containsExactly("node1 old", "node2 old");
    assertThat(unused(List.of(stateWith("dropped", "left"))))
        .containsExactly("node1 old", "node1 left", "node2 old", "node2 left");
  }

  @Test
  void aModuleThatNoStateNamesKeepsWhatItClaims() {
    install("other", NoSettings.class, it -> "pinned", List.of("pinned", "left"));

    assertThat(unused(List.of())).contains("node2 left").doesNotContain("node2 pinned");
  }

  @Test
  void whatTwoModulesListIsCountedOnce() {
    install("other", NoSettings.class, it -> "served", List.of("served", "old"));

    assertThat(unused(List.of())).containsExactly("node1 old", "node2 old");
  }

  @Test
  void whatOneNodeOrModuleUsesIsKeptEverywhere() {
    install("other", NoSettings.class, it -> "served", List.of("old"));
    nodes.machine(0).node().file("other-uses-old", "");

    assertThat(unused(List.of())).isEmpty();
  }

  @Test
  void aModuleOutsideTheFileThatFailsOnOneNodeKeepsAllItsItems() {
    install("other", NoSettings.class, it -> "served", List.of("left"));
    nodes.machine(1).node().file("other-fails", "");

    assertThat(unused(List.of())).containsExactly("node1 old", "node2 old");
    assertThat(read(List.of()).unread()).extracting(StoredProblem::node).containsExactly("node2");
  }

  @Test
  void nothingIsUnusedWhileAChosenModuleOrANodeCannotBeRead() {
    nodes.machine(1).node().file("chosen-fails", "");
    assertThatThrownBy(() -> read(List.of())).isInstanceOf(StepFailure.class);

    nodes.machine(1).unplug();
    assertThatThrownBy(() -> read(List.of())).isInstanceOf(ConnectionLost.class);
  }

  private Cluster stateWith(String module, String model) {
    Cluster now = nodes.cluster();
    Map<String, Object> sections = Map.of(module, Map.of("model", model));
    return new Cluster(now.name(), now.folder(), now.nodes(), sections, List.of(), List.of());
  }

  private DiskUse.Reading read(List<Cluster> former) {
    return new DiskUse(nodes.access(), modules, List.of(), former).read(module -> true);
  }

  private List<String> unused(List<Cluster> former) {
    return read(former).unused().stream().map(it -> it.node() + " " + it.item().name()).toList();
  }

  private <S> void install(
      String module, Class<S> type, Function<Inspection<S>, String> wants, List<String> files) {
    Subject<S> subject =
        new Subject<>() {
          @Override
          public Class<S> settings() {
            return type;
          }

          @Override
          public Optional<Storage> storage(Inspection<S> inspection) {
            return Optional.of(new Files(module, inspection, wants.apply(inspection), files));
          }
        };
    modules.put(
        module, new ModuleContents(List.of(), Optional.of(subject), false, List.of(), Map.of()));
  }

  /** Marker files on the node say which files the module's service uses, or that it fails. */
  private record Files(String module, Inspection<?> on, String wanted, List<String> files)
      implements Storage {
    @Override
    public Set<String> needs() {
      return Set.of(wanted);
    }

    @Override
    public List<Item> items(Set<String> needed) {
      if (FakeStep.has(on.node(), module + "-fails")) {
        throw new StepFailure(new Problem("The store is broken", "", ""));
      }
      return files.stream()
          .filter(file -> FakeStep.has(on.node(), file))
          .map(
              file -> {
                boolean used =
                    needed.contains(file) || FakeStep.has(on.node(), module + "-uses-" + file);
                return Item.kept(Kind.WEIGHTS, file, 1, used ? Use.NEEDED : Use.UNUSED);
              })
          .toList();
    }
  }
}
