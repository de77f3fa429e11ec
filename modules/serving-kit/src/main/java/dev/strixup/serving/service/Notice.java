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
 * What another model or image means for the API's users, in words for {@code plan}. A preflight
 * gives it, since the steps that would make the change cannot be inspected until their turn.
 */
public final class Notice {
  /** The image that the cluster file stands for, by its digest; a fact of the preflight. */
  public static final String WANTED_IMAGE = "toolbox.wanted-image";

  static final String AWAY =
      "Clients wait while the server restarts and loads its model, which can take minutes.";

  private Notice() {}

  /**
   * A sentence to a line; empty if there is nothing to say. The step uses {@link #WANTED_IMAGE}.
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
