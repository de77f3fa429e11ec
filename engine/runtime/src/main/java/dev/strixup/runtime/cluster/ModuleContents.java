package dev.strixup.runtime.cluster;

import static java.util.stream.Collectors.toCollection;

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
 * @param defaults for other modules' settings while this one runs, by {@code module.key}
 * @param requires the modules that run whenever this one does
 * @param shares the keys of its section that set the same keys of those modules
 */
public record ModuleContents(
    List<Step<?>> steps,
    Optional<Subject<?>> subject,
    boolean optIn,
    List<String> replaces,
    Map<String, String> defaults,
    List<String> requires,
    List<String> shares) {

  /** For a module that requires no other. */
  public ModuleContents(
      List<Step<?>> steps,
      Optional<Subject<?>> subject,
      boolean optIn,
      List<String> replaces,
      Map<String, String> defaults) {
    this(steps, subject, optIn, replaces, defaults, List.of(), List.of());
  }

  /** The record of the module's section. */
  public Class<?> settings() {
    return steps.get(0).spec().settings();
  }

  public Optional<Step<?>> step(String id) {
    return steps.stream().filter(step -> step.spec().id().equals(id)).findFirst();
  }

  /** The ids of the steps, in any of the modules, whose specs pass the test. */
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
