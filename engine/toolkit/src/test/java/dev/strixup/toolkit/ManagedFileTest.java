package dev.strixup.toolkit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strixup.api.Node;
import dev.strixup.testkit.LocalNode;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ManagedFileTest {
  @Test
  void onlyFilesWithAnotherTextOrModeAndMissingOnesAreSuspect(@TempDir Path home) {
    Node node = new LocalNode(home);
    for (String name : List.of("right one", "edited", "open")) {
      node.read(NodeFiles.USER.write(name, "644", "text\n"));
    }
    List<ManagedFile> wrong =
        List.of(
            ManagedFile.user("missing", ""),
            ManagedFile.user("edited", "text"),
            ManagedFile.user("open", "text\n").asSecret());
    ManagedFile right = ManagedFile.user("right one", "text\n");

    assertThat(ManagedFile.suspect(node, List.of(wrong.get(0), right, wrong.get(1), wrong.get(2))))
        .isEqualTo(wrong);
  }
}
