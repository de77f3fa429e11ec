package dev.strixup.toolbox;

import dev.strixup.api.Command;
import dev.strixup.api.Inspection;
import dev.strixup.api.Node;
import dev.strixup.api.Output;
import dev.strixup.toolkit.Digest;
import dev.strixup.toolkit.NodeFiles;
import java.util.List;
import java.util.Optional;

/**
 * The digest that an image setting stood for when it was first seen. The head keeps it.
 *
 * @param image the repository and the digest
 * @param bytes the size of the compressed layers
 */
record Pin(String setting, String image, long bytes) {
  static final String PATH = ".local/state/strixup/image";

  /** Models that name the same image share its pin. */
  static String path(ToolboxSettings settings) {
    return paths(settings).get(0);
  }

  /** Its own file, and then the one that it has after a move to or from {@code models}. */
  private static List<String> paths(ToolboxSettings settings) {
    String shared = PATH + "-" + Digest.ofInputs(List.of(settings.image()));
    return settings.scope().isEmpty() ? List.of(PATH, shared) : List.of(shared, PATH);
  }

  /** The pin that the services start from, whatever setting it was made for. */
  static Optional<Pin> current(Node head, ToolboxSettings settings) {
    return read(head, path(settings));
  }

  private static Optional<Pin> read(Node head, String path) {
    return NodeFiles.USER
        .read(head, path)
        .filter(text -> text.matches("\\S+ \\S+@sha256:[0-9a-f]{64} \\d{1,18}\n"))
        .map(text -> text.strip().split(" "))
        .map(words -> new Pin(words[0], words[1], Long.parseLong(words[2])));
  }

  /** The pin of this very setting. A model that moves to or from {@code models} keeps its pin. */
  static Optional<Pin> saved(Node head, ToolboxSettings settings) {
    return saved(head, settings, path(settings))
        .or(() -> saved(head, settings, paths(settings).get(1)));
  }

  private static Optional<Pin> saved(Node head, ToolboxSettings settings, String path) {
    return read(head, path).filter(pin -> pin.setting().equals(settings.image()));
  }

  /** The one that this run is to serve, if that is known without asking what a tag stands for. */
  static Optional<Pin> wanted(Inspection<ToolboxSettings> inspection) {
    ToolboxSettings settings = inspection.settings();
    Optional<Pin> saved = saved(inspection.head(), settings);
    return inspection
        .version(inspection.head(), name(settings))
        .filter(digest -> !saved.map(Pin::digest).equals(Optional.of(digest)))
        .map(digest -> at(digest, inspection.head(), settings))
        .or(() -> saved);
  }

  /** Going back must need no registry. */
  private static Pin at(String digest, Node head, ToolboxSettings settings) {
    String image = settings.repository() + "@" + digest;
    Output size = head.probe(Command.of("podman", "image", "inspect", "--format={{.Size}}", image));
    long bytes =
        size.ok() && size.text().matches("\\d{1,18}")
            ? Long.parseLong(size.text()) / unpacked(1)
            : new Registry(head, settings.at(digest)).require().bytes();
    return new Pin(settings.image(), image, bytes);
  }

  /** Its version's name holds the setting, so no other setting is held to that digest. */
  static String name(ToolboxSettings settings) {
    return "image " + settings.image();
  }

  String digest() {
    return image.substring(image.indexOf('@') + 1);
  }

  /** Layers of libraries unpack to three or four times their size. */
  static long unpacked(long bytes) {
    return 4 * bytes;
  }

  /** While it is unpacked, the packed form is there too. */
  static long room(long bytes) {
    return bytes + unpacked(bytes);
  }

  /** No file on the head is left with another digest for this setting. */
  Command[] save(Node head, ToolboxSettings settings) {
    return paths(settings).stream()
        .filter(path -> path.equals(path(settings)) || saved(head, settings, path).isPresent())
        .map(path -> NodeFiles.USER.write(path, "644", setting + " " + image + " " + bytes + "\n"))
        .toArray(Command[]::new);
  }
}
