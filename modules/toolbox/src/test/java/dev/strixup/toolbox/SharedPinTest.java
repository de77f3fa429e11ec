package dev.strixup.toolbox;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strixup.api.Finding;
import dev.strixup.api.Scope;
import dev.strixup.testkit.Program;
import dev.strixup.testkit.Scenario;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;

/** The pins of the images of several models. */
class SharedPinTest {
  private static final String IMAGE = "registry.test/vllm:latest";

  private final Map<String, String> files = new HashMap<>();
  private String published = "a";

  @Test
  void modelsThatNameOneImageShareItsPinAndAnotherImageHasItsOwn() {
    assertThat(pinned(IMAGE, 1)).endsWith("a");
    published = "b";

    assertThat(pinned(IMAGE, 2)).endsWith("a");
    assertThat(pinned("registry.test/llama:latest", 3)).endsWith("b");
    assertThat(pinned(IMAGE, 1)).endsWith("a");
  }

  @Test
  void aModelThatMovesUnderModelsKeepsItsDigest() {
    pinned(ToolboxTest.named(IMAGE));
    published = "b";

    assertThat(pinned("registry.test/llama:latest", 1)).endsWith("b");
    assertThat(pinned(IMAGE, 2)).endsWith("a");
  }

  @Test
  void aModelThatLeavesModelsKeepsItsDigest() {
    pinned(IMAGE, 1);
    published = "b";

    assertThat(pinned(ToolboxTest.named(IMAGE))).endsWith("a");
  }

  @Test
  void aNewDigestIsKeptThroughAMoveInEitherDirection() {
    ToolboxSettings only = ToolboxTest.named(IMAGE);
    pinned(only);

    upgrade(scoped(IMAGE, 1), "b");
    assertThat(pinned(only)).endsWith("b");
    upgrade(only, "c");
    assertThat(pinned(IMAGE, 1)).endsWith("c");
  }

  private void upgrade(ToolboxSettings settings, String digit) {
    Scenario<ToolboxSettings> scenario = Scenario.of(new PinImage(), settings, 1);
    files.forEach(scenario.node(0)::file);
    scenario.node(0).on("podman", command -> Program.prints("4000\n"));
    scenario.versions(Map.of(Pin.name(settings), "sha256:" + digit.repeat(64)), true).converge();
    files.putAll(scenario.node(0).files());
  }

  private String pinned(String image, int number) {
    return pinned(scoped(image, number));
  }

  private static ToolboxSettings scoped(String image, int number) {
    Scope scope = new Scope("m" + number, 1, number, List.of("node1"), 1, 0.1, false, 0, "");
    return new ToolboxSettings(
        image, ToolboxSettings.Accelerator.ROCM, ToolboxSettings.Tool.AUTO, Optional.of(scope));
  }

  /** The image that these settings resolve to, on a head that keeps its files. */
  private String pinned(ToolboxSettings settings) {
    Scenario<ToolboxSettings> scenario = Scenario.of(new PinImage(), settings, 1);
    String answer = "{\"Digest\": \"sha256:" + published.repeat(64) + "\"}";
    scenario.node(0).on("skopeo", command -> Program.prints(answer));
    files.forEach(scenario.node(0)::file);
    Finding.Satisfied found = (Finding.Satisfied) scenario.converge().get(0);
    files.putAll(scenario.node(0).files());
    return found.facts().get("toolbox.image");
  }
}
