package dev.strixup.toolkit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strixup.api.Problem;
import dev.strixup.testkit.LocalNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Giving a folder another owner needs root, so the lab's tests cover that case. */
class OwnershipTest {
  @TempDir Path home;

  @Test
  void aFolderThatCanBeMadeIsNoProblem() {
    assertThat(Ownership.problem(new LocalNode(home), ".", "not/there yet")).isEmpty();
  }

  @Test
  void aLinkToADiskThatIsNotMountedIsNamedOnce() throws IOException {
    Path link = Files.createSymbolicLink(home.resolve("my cache"), home.resolve("disk/cache"));

    assertThat(Ownership.problem(new LocalNode(home), "my cache/a", link + "/b"))
        .extracting(Problem::problem)
        .containsExactly(link + " must be a folder, and is a file or a link that leads nowhere");
  }
}
