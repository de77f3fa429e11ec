package dev.strixup.runtime.cluster;

import static java.util.stream.Collectors.toCollection;

import dev.strixup.api.ModelServer;
import dev.strixup.api.Step;
import dev.strixup.api.StepSpec;
import dev.strixup.api.Subject;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;

/**
 * What a module's bundle offers.
 *
 * @param optIn whether it runs only for a file that lists it or gives it a section
 * @param replaces the modules that do not run when this one does
 * @param defaults the defaults for other modules' settings while this one runs, keyed by {@code
 *     module.key}
 * @param requires the modules that run whenever this one does
 * @param shares the settings of those modules, as {@code module.key}, that can also be set by the
 *     same key in this module's section
 */
public record ModuleContents(
    List<Step<?>> steps,
    Optional<Subject<?>> subject,
    boolean optIn,
    List<String> replaces,
    Map<String, String> defaults,
    List<String> requires,
    List<String> shares,
    WithModels withModels) {

  /** How often a module runs in a cluster that has {@code models}. */
  public enum WithModels {
    ONCE,
    EACH,
    NEVER
  }

  /** Creates the contents of a module that requires no other. */
  public ModuleContents(
      List<Step<?>> steps,
      Optional<Subject<?>> subject,
      boolean optIn,
      List<String> replaces,
      Map<String, String> defaults) {
    this(steps, subject, optIn, replaces, defaults, List.of(), List.of(), WithModels.ONCE);
  }

  /** The settings record for the module's section. */
  public Class<?> settings() {
    return steps.get(0).spec().settings();
  }

  public Optional<Step<?>> step(String id) {
    return steps.stream().filter(step -> step.spec().id().equals(StepIds.plain(id))).findFirst();
  }

  /** Whether it can serve one of several models. */
  public boolean isEngine() {
    return withModels == WithModels.EACH
        && subject.flatMap(Subject::modelServer).flatMap(ModelServer::sizing).isPresent();
  }

  /**
   * Returns a predicate that accepts the id of any step, in any module, whose spec passes the test.
   */
  public static Predicate<String> whose(
      Map<String, ModuleContents> modules, Predicate<StepSpec<?>> test) {
    Set<String> ids = stepIds(modules, test);
    return id -> ids.contains(StepIds.plain(id));
  }

  /** Returns the ids of the steps whose specs pass the test, without their per-server variants. */
  public static Set<String> stepIds(
      Map<String, ModuleContents> modules, Predicate<StepSpec<?>> test) {
    return modules.values().stream()
        .flatMap(module -> module.steps().stream())
        .<StepSpec<?>>map(Step::spec)
        .filter(test)
        .map(StepSpec::id)
        .collect(toCollection(TreeSet::new));
  }
}
