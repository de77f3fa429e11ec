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

  /**
   * Returns the pin's own file, then the file that it would use after a move to or from {@code
   * models}.
   */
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

  /** The pin of this exact setting. A model that moves to or from {@code models} keeps its pin. */
  static Optional<Pin> saved(Node head, ToolboxSettings settings) {
    return saved(head, settings, path(settings))
        .or(() -> saved(head, settings, paths(settings).get(1)));
  }

  private static Optional<Pin> saved(Node head, ToolboxSettings settings, String path) {
    return read(head, path).filter(pin -> pin.setting().equals(settings.image()));
  }

  /** Returns the pin that this run should serve, if that is known without resolving a tag. */
  static Optional<Pin> wanted(Inspection<ToolboxSettings> inspection) {
    ToolboxSettings settings = inspection.settings();
    Optional<Pin> saved = saved(inspection.head(), settings);
    return inspection
        .version(inspection.head(), name(settings))
        .filter(digest -> !saved.map(Pin::digest).equals(Optional.of(digest)))
        .map(digest -> at(digest, inspection.head(), settings))
        .or(() -> saved);
  }

  /** Prefers the local image, because a rollback must not need the registry. */
  private static Pin at(String digest, Node head, ToolboxSettings settings) {
    String image = settings.repository() + "@" + digest;
    Output size = head.probe(Command.of("podman", "image", "inspect", "--format={{.Size}}", image));
    long bytes =
        size.ok() && size.text().matches("\\d{1,18}")
            ? Long.parseLong(size.text()) / unpacked(1)
            : new Registry(head, settings.at(digest)).require().bytes();
    return new Pin(settings.image(), image, bytes);
  }

  /**
   * Returns the version's name. It includes the setting, so the digest applies to no other setting.
   */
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

  /** Returns the space needed for unpacking, during which the packed form is on disk too. */
  static long room(long bytes) {
    return bytes + unpacked(bytes);
  }

  /** Saves the pin, so that no file on the head keeps another digest for this setting. */
  Command[] save(Node head, ToolboxSettings settings) {
    return paths(settings).stream()
        .filter(path -> path.equals(path(settings)) || saved(head, settings, path).isPresent())
        .map(path -> NodeFiles.USER.write(path, "644", setting + " " + image + " " + bytes + "\n"))
        .toArray(Command[]::new);
  }
}
