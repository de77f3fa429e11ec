package dev.strixup.toolbox;

import com.grack.nanojson.JsonObject;
import dev.strixup.api.Command;
import dev.strixup.api.Node;
import dev.strixup.api.Problem;
import dev.strixup.api.StepFailure;
import dev.strixup.toolkit.Json;
import dev.strixup.toolkit.NodeFiles;
import java.util.Optional;

/**
 * The digest that an image setting stood for when it was first seen. The head keeps it.
 *
 * @param image the repository and the digest
 * @param bytes the size of the compressed layers
 */
record Pin(String setting, String image, long bytes) {
  static final String PATH = ".local/state/strixup/image";

  static Optional<Pin> saved(Node head) {
    return NodeFiles.USER
        .read(head, PATH)
        .filter(text -> text.matches("\\S+ \\S+@sha256:[0-9a-f]{64} \\d{1,18}\n"))
        .map(text -> text.strip().split(" "))
        .map(words -> new Pin(words[0], words[1], Long.parseLong(words[2])));
  }

  static Pin fromRegistry(Node head, ToolboxSettings settings) {
    var answer =
        head.probe(
            Command.of("skopeo", "inspect", "--no-tags", "docker://" + settings.reference()));
    JsonObject image = Json.object(answer.stdout()).orElseGet(JsonObject::new);
    String digest = image.getString("Digest", "");
    if (!answer.ok() || !digest.matches("sha256:[0-9a-f]{64}")) {
      throw new StepFailure(
          new Problem(
              "The registry did not describe the image " + settings.image(),
              answer.tail(),
              "Check toolbox.image and the head's way to the registry. A private image needs"
                  + " `podman login` on every node."));
    }
    long bytes =
        Json.list(image, "LayersData", JsonObject.class).stream()
            .mapToLong(layer -> Math.max(0, layer.getLong("Size")))
            .sum();
    return new Pin(settings.image(), settings.repository() + "@" + digest, bytes);
  }

  Command save() {
    return NodeFiles.USER.write(PATH, "644", setting + " " + image + " " + bytes + "\n");
  }
}
