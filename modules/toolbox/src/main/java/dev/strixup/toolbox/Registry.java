package dev.strixup.toolbox;

import com.grack.nanojson.JsonObject;
import dev.strixup.api.Command;
import dev.strixup.api.Node;
import dev.strixup.api.Output;
import dev.strixup.api.StepFailure;
import dev.strixup.toolkit.Causes;
import dev.strixup.toolkit.Json;
import dev.strixup.toolkit.LoginEnvironment;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.Optional;

/** The image's registry, as one node reaches it. */
record Registry(Node node, ToolboxSettings settings) {
  private static final int NOT_INSTALLED = 127;
  private static final Instant FIRST_IMAGES = Instant.parse("2013-01-01T00:00:00Z");

  /**
   * Resolves the image setting to its current digest. Returns empty if that requires skopeo and
   * skopeo is not installed.
   *
   * @throws StepFailure if the registry does not answer, or refuses
   */
  Optional<Pin> describe() {
    return inspect().map(this::pin).or(() -> new RegistryApi(this).describe());
  }

  /** An image in the registry, and when it was built if it says so. */
  record Build(Pin pin, Optional<Instant> created) {}

  /** Returns the newest build. The node must have skopeo. */
  Build newest() {
    JsonObject image = inspect().orElseThrow(() -> refusal("skopeo is not installed"));
    return new Build(pin(image), created(image));
  }

  /** Empty if skopeo is not installed. */
  private Optional<JsonObject> inspect() {
    LoginEnvironment login = LoginEnvironment.of(node);
    Command inspect =
        Command.of("skopeo", "inspect", "--no-tags", "docker://" + settings.reference());
    Output answer = node.probe(login.withProxy(inspect));
    if (answer.exitCode() == NOT_INSTALLED) {
      return Optional.empty();
    }
    JsonObject image = Json.object(answer.stdout()).orElseGet(JsonObject::new);
    if (!answer.ok() || !image.getString("Digest", "").matches("sha256:[0-9a-f]{64}")) {
      throw refusal(answer.tail() + "\n" + login.route());
    }
    return Optional.of(image);
  }

  private Pin pin(JsonObject image) {
    return pin(image.getString("Digest"), image, "LayersData", "Size");
  }

  /** A reproducible build gives a date such as 1970, which says nothing about its age. */
  private static Optional<Instant> created(JsonObject image) {
    try {
      return Optional.of(Instant.parse(image.getString("Created", "")))
          .filter(FIRST_IMAGES::isBefore);
    } catch (DateTimeParseException absent) {
      return Optional.empty();
    }
  }

  Pin require() {
    return describe().orElseThrow(() -> refusal("skopeo is not installed"));
  }

  Pin pin(String digest, JsonObject image, String layers, String size) {
    long bytes =
        Json.list(image, layers, JsonObject.class).stream()
            .mapToLong(layer -> Math.max(0, layer.getLong(size)))
            .sum();
    return new Pin(settings.image(), settings.repository() + "@" + digest, bytes);
  }

  StepFailure refusal(String evidence) {
    return new StepFailure(
        Causes.problem(
            "The registry did not describe toolbox.image, " + settings.image(), evidence));
  }
}
