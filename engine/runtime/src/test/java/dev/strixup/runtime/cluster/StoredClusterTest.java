package dev.strixup.runtime.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StoredClusterTest {
  private static final String NOW =
      """
      name: attic
      nodes:
        - ssh: ops@127.0.0.1:2201
      a:
        model: new
        Port: 9000
      """;

  private final ClusterFile file = ClusterFile.parse(Path.of("cluster.yaml"), NOW);

  @ParameterizedTest
  @ValueSource(
      strings = {"4.90", "no", "null", "~", "", "a: b", " #x", "two\nlines", "- 1", "'\"", "*a"})
  void aPrintedFileSaysWhatTheRunWasGiven(String text) {
    Cluster cluster = with(Map.of("a", Map.of("flags", List.of(text), "model", text)));

    ClusterFile printed =
        ClusterFile.parse(Path.of("printed.yaml"), new StoredCluster(cluster).text(file));

    assertThat(printed.bare()).isEqualTo(file.bare());
    assertThat(printed.typed().find("a").orElseThrow().value().plain())
        .isEqualTo(cluster.sections().get("a"));
  }

  @Test
  void theLinesToChangeAreNamedAsTheFileSpellsThem() {
    Cluster now = with(Map.of("a", Map.of("model", "new", "Port", "9000")));
    Cluster then = with(Map.of("a", Map.of("model", "old", "flags", List.of("-x"))));

    assertThat(FileEdit.of(file, now, then))
        .containsExactlyInAnyOrder(
            new FileEdit("a", 5, "model: new\n", "model: old\n"),
            new FileEdit("a", 6, "Port: 9000\n", ""),
            new FileEdit("a", 5, "", "flags:\n  - -x\n"));
  }

  @Test
  void aNodeThatTheFileHasDroppedIsPrintedAsItWasTyped(@TempDir Path folder) throws IOException {
    Files.writeString(folder.resolve("config"), "Host second\n  HostName 127.0.0.2\n  Port 2202\n");
    String one = "name: attic\nssh: {config: config}\nnodes:\n  - ssh: ops@127.0.0.1\n";
    ClusterFile now = ClusterFile.parse(folder.resolve("cluster.yaml"), one);
    Cluster then = ClusterFile.parse(folder.resolve("cluster.yaml"), one + "  - second\n").bare();

    String printed = new StoredCluster(then.forRecord()).text(now);

    assertThat(printed).contains("ssh: second");
    assertThat(ClusterFile.parse(folder.resolve("printed.yaml"), printed).bare()).isEqualTo(then);
    assertThat(FileEdit.of(now, now.bare(), then.forRecord()))
        .singleElement()
        .satisfies(edit -> assertThat(edit.add()).contains("ssh: second"));
  }

  private Cluster with(Map<String, Object> sections) {
    Cluster bare = file.bare();
    return new Cluster(bare.name(), bare.folder(), bare.nodes(), sections, List.of(), List.of());
  }
}
