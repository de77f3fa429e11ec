package dev.strixup.llama.model;

import com.grack.nanojson.JsonObject;
import dev.strixup.api.Command;
import dev.strixup.api.Node;
import dev.strixup.api.Problem;
import dev.strixup.api.StepFailure;
import dev.strixup.serving.Hub;
import dev.strixup.serving.HubRefusal;
import dev.strixup.serving.Model;
import dev.strixup.serving.ModelFile;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;

/**
 * Reads a model's shape from the headers of its files, and refuses files that are damaged.
 *
 * @param parts the model's files without its projector, in order
 */
record HeaderReader(Model model, List<ModelFile> parts) {
  /** The bytes to read at a time. In base64, this is just under the output limit of one command. */
  private static final int PIECE = 2 << 20;

  /** Several times the header size of the model with the largest vocabulary. */
  private static final int LONGEST_HEADER = 64 << 20;

  /** Reads the metadata keys at the start of the first part from the hub. */
  JsonObject keysOn(Hub hub) throws HubRefusal {
    return startOn(hub, parts.get(0), GgufHeader.BYTES).shape();
  }

  /**
   * Reads the shape from the hub. The tensor tables are fetched only if the keys are not enough.
   */
  JsonObject on(Hub hub) throws HubRefusal {
    JsonObject keys = keysOn(hub);
    if (!new ModelShape(keys).dependsOnTensors()) {
      return keys;
    }
    List<GgufHeader> headers = new ArrayList<>();
    for (ModelFile part : parts) {
      headers.add(startOn(hub, part, PIECE));
    }
    return ModelShape.of(headers).header();
  }

  /**
   * Reads the shape on a node, and checks that each file, including the projector, is as long as
   * its header says.
   */
  JsonObject in(Node node, String folder) {
    List<GgufHeader> headers = parts.stream().map(part -> whole(node, folder, part)).toList();
    if (headers.get(0).parts() > parts.size()) {
      throw failure(
          "%s is one of %d parts, and the others are missing"
              .formatted(parts.get(0).name(), headers.get(0).parts()),
          "Put all parts in the same folder, with names like NAME-00001-of-00003.gguf.");
    }
    model.files().stream()
        .filter(file -> !parts.contains(file))
        .forEach(projector -> whole(node, folder, projector));
    return ModelShape.of(headers).header();
  }

  private GgufHeader startOn(Hub hub, ModelFile file, int length) throws HubRefusal {
    return parse(file, hub.readStart(model.commit(), file.name(), length));
  }

  private GgufHeader whole(Node node, String folder, ModelFile file) {
    ByteArrayOutputStream start = new ByteArrayOutputStream();
    for (int length = GgufHeader.BYTES; start.size() < LONGEST_HEADER; length = PIECE) {
      byte[] piece = piece(node, folder + "/" + file.name(), start.size(), length);
      start.writeBytes(piece);
      GgufHeader header = parse(file, start.toByteArray());
      if (header.isComplete()) {
        if (file.size() < header.end()) {
          throw cutShort(file, "its last tensor ends at byte " + header.end());
        }
        return header;
      }
      if (piece.length < length) {
        throw cutShort(file, "ends within its header");
      }
    }
    throw failure(file.name() + " has a damaged header", "Fetch the file again.");
  }

  private static byte[] piece(Node node, String path, int offset, int length) {
    Command read =
        Command.script(HeaderReader.class, "file-start.sh", path, "" + length, "" + offset);
    return Base64.getMimeDecoder().decode(node.read(read));
  }

  private GgufHeader parse(ModelFile file, byte[] start) {
    return GgufHeader.parse(start)
        .orElseThrow(
            () ->
                failure(
                    file.name() + " does not start as a GGUF file should",
                    "Fetch the file again, or choose another."));
  }

  private StepFailure cutShort(ModelFile file, String sign) {
    return new StepFailure(
        new Problem(
            file.name() + " is cut short",
            "The file in %s has %d bytes, and %s".formatted(model.id(), file.size(), sign),
            "Let its download or copy finish, or fetch the file again."));
  }

  private StepFailure failure(String problem, String remedy) {
    return new StepFailure(new Problem(problem, "It is in " + model.id(), remedy));
  }
}
