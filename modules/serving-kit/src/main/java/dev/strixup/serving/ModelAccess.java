package dev.strixup.serving;

import com.grack.nanojson.JsonObject;
import dev.strixup.api.Finding;
import dev.strixup.api.Inspection;
import dev.strixup.api.Node;
import dev.strixup.api.Problem;
import dev.strixup.api.StepFailure;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * What is known about a model, and the problems that keep the head from fetching it. Both can be
 * present, because a gated model still shows its size.
 */
public final class ModelAccess {
  private final Inspection<?> inspection;
  private final ModelSource source;
  private final Node head;
  private final HubCache cache;
  private final List<Problem> problems = new ArrayList<>();
  private Optional<Model> model;
  private boolean lacksClient;
  private Optional<Finding.Waiting> waiting = Optional.empty();

  private ModelAccess(Inspection<?> inspection, ModelSource source, Optional<Model> known) {
    this.inspection = inspection;
    this.source = source;
    head = inspection.head();
    cache = HubCache.of(inspection, head);
    model = known;
  }

  /**
   * Looks up the model. The hub is not contacted if the model is known and the head has all of its
   * files.
   */
  public static ModelAccess of(
      Inspection<?> inspection, ModelSource source, Optional<Model> known) {
    ModelAccess access = new ModelAccess(inspection, source, known);
    if (!access.isOnHead()) {
      access.askHub();
      if (access.isOnHead()) {
        access.problems.clear();
        access.waiting = Optional.empty();
      }
    }
    return access;
  }

  /** The model as the hub's own client left it in the head's cache. */
  public static Optional<Model> cached(Inspection<?> inspection, ModelSource source) {
    Node head = inspection.head();
    HubCache cache = HubCache.of(inspection, head);
    Optional<Model> found = cache.find(head, source);
    try {
      return found.map(
          model -> model.withConfig(source.format().describe(head, cache.snapshot(model), model)));
    } catch (StepFailure unreadable) {
      return Optional.empty();
    }
  }

  public Optional<Model> model() {
    return model;
  }

  public List<Problem> problems() {
    return List.copyOf(problems);
  }

  /** Whether the hub could not be contacted because the head has no HTTP client. */
  public boolean lacksClient() {
    return lacksClient;
  }

  /**
   * Returns the finding that a step reports instead of {@link #problems} while the hub is
   * rate-limiting or down. Empty once it is no longer worth retrying.
   */
  public Optional<Finding.Waiting> waiting() {
    return waiting;
  }

  private void askHub() {
    HubPause pause = new HubPause(head, source);
    waiting = pause.current();
    if (waiting.isPresent()) {
      problems.add(waiting.get().lastFailure().orElseThrow());
      model = model.or(() -> cached(inspection, source));
      return;
    }
    Hub hub = new Hub(head, source, token());
    try {
      if (model.isEmpty()) {
        model = Optional.of(list(hub));
      }
      Model listed = model.orElseThrow();
      JsonObject config =
          isOnHead()
              ? source.format().describe(head, cache.snapshot(listed), listed)
              : source.format().describe(hub, listed);
      model = Optional.of(listed.withConfig(config));
      pause.end();
    } catch (HubRefusal refusal) {
      lacksClient = refusal.kind() == HubRefusal.Kind.NO_CLIENT;
      problems.add(refusal.problem());
      waiting = pause.after(refusal);
      model = model.or(() -> cached(inspection, source));
    } catch (StepFailure failure) {
      problems.add(failure.problem());
      model = Optional.empty();
    }
  }

  private String token() {
    try {
      return source.revealToken(inspection);
    } catch (StepFailure failure) {
      problems.add(failure.problem());
      return "";
    }
  }

  // A model that the head's cache holds keeps the commit that it has there.
  private Model list(Hub hub) throws HubRefusal {
    Model all = hub.listAll(cache.resolve(head, source));
    source.format().requireModel(source, all.files());
    return new Model(all.id(), all.commit(), source.choose(all.files()));
  }

  private boolean isOnHead() {
    return model
        .filter(each -> source.isFolder() || CachedFiles.of(head, cache, each).hasAll(each.files()))
        .isPresent();
  }
}
