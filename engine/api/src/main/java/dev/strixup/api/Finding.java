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
   * The node is in the desired state.
   *
   * @param facts short strings for later steps to read; never secrets
   * @param notes lines shown when the run ends: what is absent, what was proven, how to use it
   * @param tables measurements shown when the run ends, and added to its JSON output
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
   * The node differs from the desired state, and these changes, in order, would bring it closer.
   * The workflow applies them and inspects again, so a step may report several drifts before it is
   * satisfied. If it reports the same drift twice, the run parks.
   *
   * @param cause why the node has drifted, if known. {@code doctor} reports this problem, and the
   *     run parks with it if the changes have no effect
   * @param facts the facts that are already true, so that {@code doctor} can inspect later steps
   * @param warnings what the user should know before confirming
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
   * A job is still running or a service is still starting. The workflow polls with no deadline, so
   * the step itself must distinguish slow from stuck, by what it finds on the node.
   *
   * @param fraction how much is done, from 0 to 1; the terminal draws a bar and the time left
   * @param lastFailure why an earlier attempt of the same work failed; {@code doctor} reports it
   * @param totalBytes the total size of the work, or 0 if unknown. Given a size, the terminal also
   *     shows the transfer rate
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

  /**
   * The saved configuration is correct, but takes effect only after a reboot. If the step asks
   * again after that reboot, the run parks.
   */
  record NeedsReboot(String reason, List<Problem> warnings) implements Finding {
    public NeedsReboot {
      warnings = List.copyOf(warnings);
    }

    public NeedsReboot warning(Problem warning) {
      return new NeedsReboot(reason, Lists.plus(warnings, warning));
    }
  }

  /** The run cannot continue until a person fixes these problems. */
  record NeedsOperator(List<Problem> problems) implements Finding {
    public NeedsOperator {
      if (problems.isEmpty()) {
        throw new IllegalArgumentException("NeedsOperator requires at least one problem");
      }
      problems = List.copyOf(problems);
    }
  }
}
