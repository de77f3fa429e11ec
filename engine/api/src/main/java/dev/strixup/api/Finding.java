package dev.strixup.api;

import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.TreeMap;

/** What an inspection found on one node. */
public sealed interface Finding {
  static Satisfied satisfied() {
    return new Satisfied(Map.of(), List.of(), List.of(), List.of());
  }

  static Drift drift(Change... changes) {
    return drift(List.of(changes));
  }

  static Drift drift(List<Change> changes) {
    return new Drift(changes, Optional.empty(), Map.of(), List.of());
  }

  static Waiting waiting(String progress) {
    return new Waiting(progress, OptionalDouble.empty(), Optional.empty(), 0);
  }

  static NeedsReboot needsReboot(String reason) {
    return new NeedsReboot(reason, List.of());
  }

  static NeedsOperator needsOperator(String problem, String evidence, String remedy) {
    return new NeedsOperator(List.of(new Problem(problem, evidence, remedy)));
  }

  /**
   * The end state holds.
   *
   * @param facts small strings, never secret, for later steps
   * @param notes lines shown when the run ends: what is absent, what was proven, how to use it
   * @param tables figures shown when the run ends, and added to its JSON
   */
  record Satisfied(
      Map<String, String> facts, List<Problem> warnings, List<String> notes, List<Table> tables)
      implements Finding {
    public Satisfied {
      facts = Collections.unmodifiableMap(new TreeMap<>(facts));
      warnings = List.copyOf(warnings);
      notes = List.copyOf(notes);
      tables = List.copyOf(tables);
    }

    public Satisfied fact(String name, String value) {
      Map<String, String> more = new TreeMap<>(facts);
      more.put(name, value);
      return new Satisfied(more, warnings, notes, tables);
    }

    public Satisfied warning(Problem warning) {
      return new Satisfied(facts, Lists.plus(warnings, warning), notes, tables);
    }

    public Satisfied note(String line) {
      return new Satisfied(facts, warnings, Lists.plus(notes, line), tables);
    }

    public Satisfied table(Table table) {
      return new Satisfied(facts, warnings, notes, Lists.plus(tables, table));
    }
  }

  /**
   * The changes, in order, that would bring the end state nearer. The workflow applies them and
   * inspects again, so a step may drift several times on its way; the same drift twice parks.
   *
   * @param cause why the node drifts, if known: what {@code doctor} reports, and what the run parks
   *     with if the changes do not take
   * @param facts those that hold already, so that {@code doctor} can look further
   * @param warnings what the user should know before agreeing
   */
  record Drift(
      List<Change> changes,
      Optional<Problem> cause,
      Map<String, String> facts,
      List<Problem> warnings)
      implements Finding {
    public Drift {
      if (changes.isEmpty()) {
        throw new IllegalArgumentException("A drift needs at least one change");
      }
      changes = List.copyOf(changes);
      facts = Collections.unmodifiableMap(new TreeMap<>(facts));
      warnings = List.copyOf(warnings);
    }

    public Drift because(Problem problem) {
      return new Drift(changes, Optional.of(problem), facts, warnings);
    }

    public Drift fact(String name, String value) {
      Map<String, String> more = new TreeMap<>(facts);
      more.put(name, value);
      return new Drift(changes, cause, more, warnings);
    }

    public Drift warning(Problem warning) {
      return new Drift(changes, cause, facts, Lists.plus(warnings, warning));
    }
  }

  /**
   * A job or a service is on its way. The workflow polls with no deadline, so the step itself tells
   * slow from stuck, by what the node shows.
   *
   * @param fraction how much is done, from 0 to 1; the terminal draws a bar and the time left
   * @param lastFailure why an earlier try of the same work failed; {@code doctor} reports it
   * @param totalBytes what the fraction is of, or 0; the terminal then shows the rate
   */
  record Waiting(
      String progress, OptionalDouble fraction, Optional<Problem> lastFailure, long totalBytes)
      implements Finding {
    public Waiting at(double done) {
      return new Waiting(
          progress, OptionalDouble.of(Math.max(0, Math.min(1, done))), lastFailure, totalBytes);
    }

    public Waiting atBytes(long done, long total) {
      return new Waiting(progress, fraction, lastFailure, total)
          .at((double) done / Math.max(1, total));
    }

    public Waiting after(Problem failure) {
      return new Waiting(progress, fraction, Optional.of(failure), totalBytes);
    }
  }

  /** The saved state is right and the live state is not. Asking again after the reboot parks. */
  record NeedsReboot(String reason, List<Problem> warnings) implements Finding {
    public NeedsReboot {
      warnings = List.copyOf(warnings);
    }

    public NeedsReboot warning(Problem warning) {
      return new NeedsReboot(reason, Lists.plus(warnings, warning));
    }
  }

  /** Only a person can go on from here. */
  record NeedsOperator(List<Problem> problems) implements Finding {
    public NeedsOperator {
      if (problems.isEmpty()) {
        throw new IllegalArgumentException("An operator needs at least one problem");
      }
      problems = List.copyOf(problems);
    }
  }
}
