package dev.strixup.cli.command;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strixup.api.NoSettings;
import dev.strixup.api.Node;
import dev.strixup.api.Subject;
import dev.strixup.runtime.cluster.ModuleContents;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

class InitCommandTest {
  private static final class Proposer implements Subject<NoSettings> {
    @Override
    public Class<NoSettings> settings() {
      return NoSettings.class;
    }

    @Override
    public Proposal propose(List<Node> nodes) {
      return new Proposal(List.of(), Map.of("key", "value"));
    }
  }

  @Test
  void anOptInModuleIsNamedButGetsNoSection() {
    SortedMap<String, ModuleContents> modules = new TreeMap<>();
    modules.put(
        "extra",
        new ModuleContents(List.of(), Optional.of(new Proposer()), true, List.of(), Map.of()));
    modules.put(
        "usual",
        new ModuleContents(List.of(), Optional.of(new Proposer()), false, List.of(), Map.of()));
    String text = ClusterDraft.sections(modules, List.of(), List.of(), Optional.empty());
    assertThat(text).contains("# extra:");
    assertThat(text.lines().filter(line -> !line.isEmpty() && !line.startsWith("#")))
        .containsExactly("usual:", "  key: value");
  }

  @Test
  void aModuleThatIsAskedForTakesThePlaceOfThoseThatItReplaces() {
    SortedMap<String, ModuleContents> modules = new TreeMap<>();
    modules.put("bare", new ModuleContents(List.of(), Optional.empty(), true, List.of(), Map.of()));
    modules.put(
        "extra",
        new ModuleContents(
            List.of(), Optional.of(new Proposer()), true, List.of("usual"), Map.of()));
    modules.put(
        "usual",
        new ModuleContents(List.of(), Optional.of(new Proposer()), false, List.of(), Map.of()));

    assertThat(
            ClusterDraft.sections(modules, List.of("bare", "extra"), List.of(), Optional.empty()))
        .isEqualTo("\nbare:\n\nextra:\n  key: value\n");
    assertThat(ClusterDraft.sections(modules, List.of(), List.of(), Optional.empty()))
        .contains("It replaces: usual.");
  }
}
