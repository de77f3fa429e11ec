package dev.strixup.serving;

import dev.strixup.api.Node;
import dev.strixup.toolkit.LoginEnvironment;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Chooses the cache in which a node keeps a model. A previously used cache is chosen if it has the
 * weights. Otherwise the choice is the cache that the user's own {@code hf} client would use.
 */
public final class CacheChoice {
  private static final Pattern VARIABLE = Pattern.compile("\\$(\\w+)|\\$\\{(\\w+)}");

  private CacheChoice() {}

  /** Chooses the cache for a model whose files are known. */
  public static HubCache forModel(Node node, ModelSource source, Model model) {
    UsedCaches used = UsedCaches.of(node);
    List<ModelFile> weights = source.format().weights(model.files());
    return first(used.all(), cache -> CachedFiles.of(node, cache, model).hasAll(weights))
        .orElseGet(() -> ofLogin(node, used.home()));
  }

  /** Chooses the cache for a model whose revision is not pinned yet. */
  public static HubCache forRevision(Node node, ModelSource source) {
    UsedCaches used = UsedCaches.of(node);
    HubCache login = ofLogin(node, used.home());
    List<HubCache> all = Stream.concat(used.all().stream(), Stream.of(login)).distinct().toList();
    // strixup downloads by commit, and such a download does not record its branch.
    Predicate<HubCache> mayHold =
        cache ->
            !Model.isCommit(source.revision()) && !cache.wholeSnapshots(node, source).isEmpty();
    return all.size() == 1
        ? login
        : first(all, cache -> cache.find(node, source).isPresent())
            .or(() -> first(all, mayHold))
            .orElse(login);
  }

  private static Optional<HubCache> first(List<HubCache> caches, Predicate<HubCache> test) {
    return caches.stream().filter(test).findFirst();
  }

  /**
   * Finds the cache from the user's login environment, by the rules in huggingface_hub's
   * constants.py.
   */
  private static HubCache ofLogin(Node node, String home) {
    LoginEnvironment login = LoginEnvironment.of(node);
    String folder =
        login
            .get("HF_HUB_CACHE")
            .or(() -> login.get("HUGGINGFACE_HUB_CACHE"))
            .or(() -> login.get("HF_HOME").map(root -> root + "/hub"))
            .or(() -> login.get("XDG_CACHE_HOME").map(root -> root + "/huggingface/hub"))
            .map(value -> expand(value, login))
            .filter(value -> value.matches("\\P{Cntrl}+"))
            .orElse(HubCache.DEFAULT.folder());
    String absolute = folder.startsWith("/") ? folder : home + "/" + folder.replaceFirst("^~/", "");
    return new HubCache(absolute.replaceAll("/(\\.?/)+", "/").replaceFirst("(?<=.)/$", ""));
  }

  // Variables are not expanded in /etc/environment, so the hub's client expands them itself.
  private static String expand(String value, LoginEnvironment login) {
    return VARIABLE
        .matcher(value)
        .replaceAll(
            found -> {
              String name = Objects.requireNonNullElse(found.group(1), found.group(2));
              return Matcher.quoteReplacement(login.get(name).orElse(found.group()));
            });
  }
}
