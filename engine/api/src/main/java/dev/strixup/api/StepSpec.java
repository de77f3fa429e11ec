package dev.strixup.api;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/**
 * A step's id and its position in the order of steps. A step starts when all its predecessors are
 * satisfied on all their nodes. Steps with no order between them run concurrently.
 */
public final class StepSpec<S> {
  /**
   * The name suffix of a fact that is meant for the user. {@code plan} shows the fact's lines below
   * the changes, so the user sees them before {@code apply} asks for confirmation. Both a satisfied
   * finding and a drift may carry such a fact.
   */
  public static final String NOTICE = ".notice";

  /** The phase of a run that a step belongs to. The phases run in the order listed. */
  public enum Phase {
    /** See {@link Builder#restores}. */
    RESTORE,
    /** See {@link Builder#preflight}. */
    PREFLIGHT,
    /** The default phase. */
    MAIN,
    /** See {@link Builder#last}. A step of the main phase may still ask to follow one of these. */
    LAST;

    /** Whether the phase ends before a run makes the changes that the cluster file asks for. */
    public boolean early() {
      return this == RESTORE || this == PREFLIGHT;
    }
  }

  private static final Pattern ID = Pattern.compile("[a-z][a-z0-9-]*\\.[a-z][a-z0-9-]*");

  private final String id;
  private final Class<S> settings;
  private final Targets targets;
  private final Phase phase;
  private final boolean displaces;
  private final boolean oneAtATime;
  private final boolean concludes;
  private final String outlook;
  private final List<String> after;
  private final List<String> before;
  private final List<String> needs;
  private final List<String> uses;
  private final List<String> gives;
  private final List<String> checks;

  private StepSpec(Builder<S> builder) {
    id = builder.id;
    settings = builder.settings;
    targets = builder.targets;
    phase = builder.phase;
    displaces = builder.displaces;
    oneAtATime = builder.oneAtATime;
    concludes = builder.concludes;
    outlook = builder.outlook;
    after = List.copyOf(builder.after);
    before = List.copyOf(builder.before);
    needs = List.copyOf(builder.needs);
    uses = List.copyOf(builder.uses);
    gives = List.copyOf(builder.gives);
    checks = List.copyOf(builder.checks);
  }

  /**
   * Starts a spec for a step that runs on every node.
   *
   * @param id {@code module.name}, in lower case
   * @param settings the record for the module's section; all steps of a module name the same one
   */
  public static <S> Builder<S> of(String id, Class<S> settings) {
    if (!ID.matcher(id).matches()) {
      throw new IllegalArgumentException("A step id must be module.name in lower case, not " + id);
    }
    if (!settings.isRecord()) {
      throw new IllegalArgumentException("The settings of " + id + " must be a record");
    }
    return new Builder<>(id, settings);
  }

  public String id() {
    return id;
  }

  public String module() {
    return id.substring(0, id.indexOf('.'));
  }

  public Class<S> settings() {
    return settings;
  }

  public Targets targets() {
    return targets;
  }

  public Phase phase() {
    return phase;
  }

  public boolean displaces() {
    return displaces;
  }

  public boolean oneAtATime() {
    return oneAtATime;
  }

  public boolean concludes() {
    return concludes;
  }

  /** See {@link Builder#may}. Empty if the spec does not set it. */
  public String outlook() {
    return outlook;
  }

  public List<String> after() {
    return after;
  }

  public List<String> before() {
    return before;
  }

  public List<String> needs() {
    return needs;
  }

  public List<String> uses() {
    return uses;
  }

  public List<String> gives() {
    return gives;
  }

  public List<String> checks() {
    return checks;
  }

  /** Builds a spec. */
  public static final class Builder<S> {
    private final String id;
    private final Class<S> settings;
    private Targets targets = Targets.ALL;
    private Phase phase = Phase.MAIN;
    private boolean displaces;
    private boolean oneAtATime;
    private boolean concludes;
    private String outlook = "";
    private final List<String> after = new ArrayList<>();
    private final List<String> before = new ArrayList<>();
    private final List<String> needs = new ArrayList<>();
    private final List<String> uses = new ArrayList<>();
    private final List<String> gives = new ArrayList<>();
    private final List<String> checks = new ArrayList<>();

    private Builder(String id, Class<S> settings) {
      this.id = id;
      this.settings = settings;
    }

    public Builder<S> on(Targets nodes) {
      targets = nodes;
      return this;
    }

    /**
     * Marks a read-only step that needs only the tools of a stock system. The main and last phases
     * wait for all preflight steps, so their problems are listed together before the first change.
     * A preflight step can follow only other preflight steps, and must not fail on anything that a
     * later step or a reboot may fix.
     */
    public Builder<S> preflight() {
      return in(Phase.PREFLIGHT);
    }

    /**
     * Marks a step that only brings a node to a proven {@linkplain Inspection#version version}. It
     * runs even before the preflight, because the version being replaced may fail those checks. It
     * can follow only other restore steps.
     */
    public Builder<S> restores() {
      return in(Phase.RESTORE);
    }

    /**
     * Marks the step that takes over the memory and ports of the previous server. Modules that were
     * removed from the cluster file keep running until this step's turn, instead of stopping first.
     */
    public Builder<S> displaces() {
      displaces = true;
      return this;
    }

    /**
     * Marks a step that must not run for two models at once if they share a node. This applies
     * across all the marked steps of one module.
     */
    public Builder<S> oneAtATime() {
      oneAtATime = true;
      return this;
    }

    /**
     * Marks a step whose notes are a run's result. Other steps' notes are shown only with {@code
     * --verbose}.
     */
    public Builder<S> concludes() {
      concludes = true;
      return this;
    }

    /**
     * Describes what the step may change, such as {@code Install nginx}. A plan shows this text
     * when it cannot inspect the step yet, so that the user knows what they are confirming.
     */
    public Builder<S> may(String change) {
      outlook = change;
      return this;
    }

    /**
     * Marks a step that would delay others. It runs after every step that does not depend on it.
     */
    public Builder<S> last() {
      return in(Phase.LAST);
    }

    /**
     * Runs this step after the given steps. Each name is a step id, or a module name for all of
     * that module's steps. Names that are not in the plan are ignored.
     */
    public Builder<S> after(String... steps) {
      return add(after, steps);
    }

    /**
     * The reverse of {@link #after}, for a step that must run between the steps of other modules.
     */
    public Builder<S> before(String... steps) {
      return add(before, steps);
    }

    /**
     * Declares facts that the step reads. The step runs after the steps that provide them, which
     * must be in the plan.
     */
    public Builder<S> needs(String... facts) {
      return add(needs, facts);
    }

    /** Like {@link #needs}, but the step that provides a fact may be absent from the plan. */
    public Builder<S> uses(String... facts) {
      return add(uses, facts);
    }

    /**
     * Declares the facts that this step provides for each of its nodes once it is satisfied. No
     * other step may provide them.
     */
    public Builder<S> gives(String... facts) {
      return add(gives, facts);
    }

    /** Declares the names of the checks that a user may list under {@code waive}. */
    public Builder<S> checks(String... names) {
      return add(checks, names);
    }

    public StepSpec<S> build() {
      return new StepSpec<>(this);
    }

    private Builder<S> in(Phase wanted) {
      if (phase != Phase.MAIN && phase != wanted) {
        throw new IllegalArgumentException(
            "The step %s names two phases, %s and %s. Use only one of restores(), preflight() and last()"
                .formatted(id, phase, wanted));
      }
      phase = wanted;
      return this;
    }

    private Builder<S> add(List<String> list, String... items) {
      list.addAll(List.of(items));
      return this;
    }
  }
}
