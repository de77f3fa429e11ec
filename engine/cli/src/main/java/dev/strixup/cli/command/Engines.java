package dev.strixup.cli.command;

import dev.strixup.api.ModelGuide;
import dev.strixup.api.Node;
import dev.strixup.api.Subject;
import dev.strixup.cli.view.RecommendedView.Offer;
import dev.strixup.runtime.BadInput;
import dev.strixup.runtime.cluster.ModuleChoice;
import dev.strixup.runtime.cluster.ModuleContents;
import dev.strixup.runtime.settings.Mistake;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.stream.Stream;

/**
 * The installed modules that serve models, and what they recommend.
 *
 * @param asked the modules that the user has named. If one is an engine, the other engines are
 *     excluded.
 */
record Engines(SortedMap<String, ModuleContents> modules, List<String> asked) {
  /**
   * Returns the recommended models that fit the nodes, best first, or all of them if there are no
   * nodes.
   */
  List<Offer> offers(List<Node> nodes) {
    List<Offer> offers = new ArrayList<>();
    for (String engine : allowed()) {
      guide(engine)
          .ifPresent(
              it -> it.recommended(nodes).forEach(one -> offers.add(new Offer(engine, one))));
    }
    offers.sort(Comparator.comparing(offer -> offer.listed().rank()));
    return offers;
  }

  /**
   * Returns the default offer, for a user who makes no choice. It never switches to another engine.
   */
  Optional<Offer> starter(List<Offer> offers) {
    return offers.stream()
        .filter(offer -> offer.listed().starter() && runs(offer.engine(), asked))
        .findFirst();
  }

  /** The engine for a model that the user names. */
  String serving(String model) {
    List<String> claiming =
        installed().stream()
            .filter(engine -> guide(engine).filter(it -> it.claims(model)).isPresent())
            .toList();
    if (claiming.isEmpty()) {
      return allowed().stream()
          .min(Comparator.comparing(engine -> !runs(engine, asked)))
          .orElseThrow(
              () -> new BadInput("No module serves a model", "Install one, or leave out --model."));
    }
    return claiming.stream()
        .filter(allowed()::contains)
        .findFirst()
        .orElseThrow(
            () ->
                new BadInput(
                    "%s needs the module %s, and --with chooses another"
                        .formatted(Mistake.quote(model), claiming.get(0)),
                    "Leave out --with, or choose another model."));
  }

  Optional<ModelGuide> guide(String module) {
    return subject(module).flatMap(Subject::modelGuide);
  }

  private List<String> allowed() {
    boolean named = installed().stream().anyMatch(asked::contains);
    return installed().stream()
        .filter(engine -> !named || asked.contains(engine))
        .filter(engine -> runs(engine, Stream.concat(asked.stream(), Stream.of(engine)).toList()))
        .toList();
  }

  private List<String> installed() {
    return modules.keySet().stream()
        .filter(module -> subject(module).flatMap(Subject::modelServer).isPresent())
        .toList();
  }

  private boolean runs(String engine, List<String> named) {
    return ModuleChoice.usualWith(named, modules).modules().containsKey(engine);
  }

  private Optional<Subject<?>> subject(String module) {
    return Optional.ofNullable(modules.get(module)).flatMap(ModuleContents::subject);
  }
}
