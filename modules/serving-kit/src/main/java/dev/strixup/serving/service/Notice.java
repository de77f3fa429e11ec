package dev.strixup.serving.service;

import dev.strixup.api.Inspection;
import dev.strixup.api.Node;
import dev.strixup.serving.CachedFiles;
import dev.strixup.serving.HubCache;
import dev.strixup.serving.Model;
import dev.strixup.serving.ModelSource;
import dev.strixup.toolkit.Space;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Describes for {@code plan} how a new model or image affects the API's users. A preflight step
 * gives the notice, because the steps that make the change cannot be inspected until their turn.
 */
public final class Notice {
  /** The preflight fact that holds the image which the cluster file resolves to, by digest. */
  public static final String WANTED_IMAGE = "toolbox.wanted-image";

  static final String AWAY =
      "Clients wait while the server restarts and loads its model, which can take minutes.";

  private Notice() {}

  /**
   * Returns the notice with one sentence per line, or empty if there is nothing to say. The calling
   * step must declare that it uses {@link #WANTED_IMAGE}.
   *
   * @param name what the API is to call the model
   */
  public static Optional<String> of(
      Inspection<? extends ServerSettings> inspection,
      ModelSource source,
      Model model,
      String name) {
    Node head = inspection.head();
    Optional<RunningServer> running = RunningServer.on(head, inspection.settings().names());
    List<String> lines = new ArrayList<>();
    running.flatMap(server -> otherModel(server, source, model, name)).ifPresent(lines::add);
    running.flatMap(server -> otherImage(server, inspection)).ifPresent(lines::add);
    boolean replaces = !lines.isEmpty();
    List<Model> fromHub = model.snapshots().stream().filter(each -> !each.isFolder()).toList();
    HubCache cache = HubCache.of(inspection, head);
    long missing =
        fromHub.stream()
            .mapToLong(each -> CachedFiles.of(head, cache, each).missingBytes(each.files()))
            .sum();
    if (missing > 0) {
      lines.add(
          "%s downloads %s for %s%s."
              .formatted(
                  inspection.settings().scope().isPresent() ? head.name() : "The head",
                  Space.inWords(missing),
                  name,
                  model.draft().isPresent() ? " and its draft" : ""));
    } else if (replaces && !fromHub.isEmpty()) {
      lines.add("The weights are on the head already.");
    }
    if (replaces) {
      lines.add(AWAY);
    }
    return lines.isEmpty() ? Optional.empty() : Optional.of(String.join("\n", lines));
  }

  private static Optional<String> otherModel(
      RunningServer server, ModelSource source, Model model, String name) {
    if (!server.model().equals(name)) {
      return Optional.of("The model %s replaces %s.".formatted(name, server.model()));
    }
    return source.isFolder()
            || server.command().stream().anyMatch(word -> word.contains(model.commit()))
        ? Optional.empty()
        : Optional.of(
            "The commit %s of %s replaces the one that serves.".formatted(model.commit(), name));
  }

  private static Optional<String> otherImage(RunningServer server, Inspection<?> inspection) {
    return inspection
        .findFact(inspection.head(), WANTED_IMAGE)
        .filter(image -> !server.command().contains(image))
        .map(image -> "The image %s replaces the one that serves.".formatted(image));
  }
}
