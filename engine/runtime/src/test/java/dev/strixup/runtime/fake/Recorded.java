package dev.strixup.runtime.fake;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.strixup.runtime.Home;
import dev.strixup.runtime.Json;
import dev.strixup.runtime.PrivateFiles;
import io.temporal.common.WorkflowExecutionHistory;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;

/** What earlier releases left behind: see {@code engine/compatibility/README.md}. */
public final class Recorded {
  private static final Path ROOT = Path.of(System.getProperty("strixup.root"));
  public static final Path RELEASE = ROOT.resolve("engine/compatibility/7c1934b");
  public static final Path SECOND_RELEASE = ROOT.resolve("engine/compatibility/93d5bf6");
  public static final Path HISTORIES = ROOT.resolve("workflows/src/test/resources/histories");

  private Recorded() {}

  public static WorkflowExecutionHistory history(String file) throws IOException {
    try (InputStream json = new GZIPInputStream(Files.newInputStream(HISTORIES.resolve(file)))) {
      return WorkflowExecutionHistory.fromJson(new String(json.readAllBytes(), UTF_8));
    }
  }

  /** A copy of the first release's state folder, as it was while its run was parked. */
  public static Home home(Path folder) throws IOException {
    return home(RELEASE, folder);
  }

  /** A copy of that release's state folder. */
  public static Home home(Path release, Path folder) throws IOException {
    Path recorded = release.resolve("state");
    Path state = folder.resolve("state");
    try (Stream<Path> files = Files.walk(recorded)) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        PrivateFiles.write(state.resolve(recorded.relativize(file)), Files.readAllBytes(file));
      }
    }
    return Home.of(folder.resolve("installation"), Map.of("STRIXUP_HOME", state.toString()));
  }

  /**
   * Readers ignore a field that they do not know, so a renamed one shows only when what was read is
   * written again. Fields may be added.
   */
  public static void assertNothingLost(String stored, String rewritten) {
    assertKept("", Json.read(stored, JsonNode.class), Json.read(rewritten, JsonNode.class));
  }

  private static void assertKept(String path, JsonNode stored, JsonNode now) {
    if (stored.isObject() && now.isObject()) {
      stored
          .properties()
          .forEach(
              field ->
                  assertKept(
                      path + "/" + field.getKey(), field.getValue(), now.path(field.getKey())));
    } else if (stored.isArray() && now.isArray() && stored.size() == now.size()) {
      for (int index = 0; index < stored.size(); index++) {
        assertKept(path + "/" + index, stored.get(index), now.get(index));
      }
    } else {
      assertThat(now.toString()).as("the stored field %s", path).isEqualTo(stored.toString());
    }
  }
}
