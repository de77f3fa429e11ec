package dev.strixup.toolbox;

import static java.util.stream.Collectors.toSet;

import dev.strixup.api.Command;
import dev.strixup.api.Inspection;
import dev.strixup.api.Node;
import dev.strixup.api.Output;
import dev.strixup.api.Storage;
import dev.strixup.containers.Container;
import dev.strixup.containers.PackedImage;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The cluster's images on a node, their packed copies, and the kernels that were compiled in each.
 */
record ImageStorage(Inspection<ToolboxSettings> inspection) implements Storage {
  private static final Pattern LAYER =
      Pattern.compile("ID: (\\p{XDigit}+) Size: +([\\d.]+) ?([kMGT]?)B");
  private static final Pattern FOLDER = Pattern.compile("(\\d{1,18})\\t(.*/(\\p{XDigit}{64}))");

  /**
   * Returns the digests of the needed images. The current pin is kept even if it was made for
   * another setting, because the services start from it.
   */
  @Override
  public Set<String> needs() {
    Node head = inspection.head();
    ToolboxSettings settings = inspection.settings();
    return Stream.of(
            Pin.current(head, settings).map(Pin::digest),
            Pin.saved(head, settings).map(Pin::digest),
            inspection.version(head, Pin.name(settings)),
            Optional.of(settings.image())
                .filter(image -> image.contains("@"))
                .map(StoredImage::digest))
        .flatMap(Optional::stream)
        .collect(toSet());
  }

  /** Images that the node uses also count as needed, whatever the controller's records say. */
  @Override
  public List<Item> items(Set<String> recorded) {
    Node node = inspection.node();
    Optional<List<StoredImage>> stored = StoredImage.all(node);
    List<StoredImage> all = stored.orElse(List.of());
    Output services = node.probe(Command.script(ImageStorage.class, "serving.sh"));
    Set<String> digests = new HashSet<>(recorded);
    digests.addAll(services.stdout().lines().toList());
    all.stream()
        .filter(StoredImage::hasContainer)
        .forEach(image -> digests.addAll(image.digests()));
    boolean known = stored.isPresent() && services.ok();
    Predicate<String> needed = digest -> !known || digests.contains(digest);

    List<Item> items = new ArrayList<>(images(all, needed));
    items.addAll(folders(PackedImage.ALL, "packed copy of ", needed));
    items.addAll(folders(Container.KERNELS, "kernels compiled in ", needed));
    return items;
  }

  private List<Item> images(List<StoredImage> all, Predicate<String> needed) {
    Set<String> pulled = PulledImages.read(inspection.node());
    List<StoredImage> unused =
        all.stream().filter(image -> use(image, needed, pulled) == Use.UNUSED).toList();
    List<Item> items = new ArrayList<>();
    Set<String> counted = new HashSet<>();
    for (StoredImage image : all) {
      if (!unused.contains(image)) {
        Use use = use(image, needed, pulled);
        if (use == Use.NEEDED || image.names().stream().anyMatch(pulled::contains)) {
          items.add(Item.kept(Kind.IMAGE, image.label(), image.bytes(), use));
        }
        counted.addAll(unused.isEmpty() ? Set.of() : layers(image).keySet());
      }
    }
    for (StoredImage image : unused) {
      Map<String, Long> own = layers(image);
      own.keySet().removeIf(layer -> !counted.add(layer));
      long bytes = own.values().stream().mapToLong(Long::longValue).sum();
      items.add(
          new Item(
              Kind.IMAGE,
              image.label(),
              bytes,
              Use.UNUSED,
              shell -> PulledImages.delete(shell, image.names())));
    }
    return items;
  }

  /** A tag or another name shows that the user has adopted the image. */
  private static Use use(StoredImage image, Predicate<String> needed, Set<String> pulled) {
    if (image.hasContainer()
        || Stream.concat(image.digests().stream(), image.names().stream().map(StoredImage::digest))
            .anyMatch(needed)) {
      return Use.NEEDED;
    }
    return !image.names().isEmpty() && pulled.containsAll(image.names()) ? Use.UNUSED : Use.USERS;
  }

  /**
   * Returns the size of each layer by its id, because two versions of an image share most of their
   * bytes.
   */
  private Map<String, Long> layers(StoredImage image) {
    Map<String, Long> layers = new HashMap<>();
    Matcher layer =
        LAYER.matcher(inspection.node().read(Command.of("podman", "image", "tree", image.id())));
    while (layer.find()) {
      double unit = Math.pow(1000, List.of("", "k", "M", "G", "T").indexOf(layer.group(3)));
      layers.put(layer.group(1), Math.round(Double.parseDouble(layer.group(2)) * unit));
    }
    return layers;
  }

  /** Lists the subfolders that are named after an image's digest. */
  private List<Item> folders(String parent, String label, Predicate<String> needed) {
    return inspection
        .node()
        .probe(Command.of("du", "--bytes", "--max-depth=1", "--dereference-args", parent))
        .stdout()
        .lines()
        .map(FOLDER::matcher)
        .filter(Matcher::matches)
        .map(
            folder ->
                new Item(
                    Kind.CACHE,
                    label + folder.group(3).substring(0, 12),
                    Long.parseLong(folder.group(1)),
                    needed.test("sha256:" + folder.group(3)) ? Use.NEEDED : Use.UNUSED,
                    shell ->
                        shell.run(
                            Command.of("podman", "unshare", "rm", "-rf", "--", folder.group(2)))))
        .toList();
  }
}
