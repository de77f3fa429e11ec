package dev.strixup.api;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/**
 * A step's name and place in the order. A step starts when all its predecessors are satisfied on
 * all their nodes; steps with no order between them overlap.
 */
public final class StepSpec<S> {
  /**
   * Ends the name of a fact that is for the user: {@code plan} shows its lines beneath the changes,
   * and so before {@code apply} asks. A satisfied step may give one, and so may a drift.
   */
  public static final String NOTICE = ".notice";

  /** The part of a run that a step belongs to, in the order in which the parts run. */
  public enum Phase {
    /** See {@link Builder#restores}. */
    RESTORE,
    /** See {@link Builder#preflight}. */
    PREFLIGHT,
    /** The phase of a step whose spec names none. */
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
      throw new IllegalArgumentException("A step id reads module.name in lower case, not " + id);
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

  /** See {@link Builder#may}. It is empty if the step has not said. */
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

  /** Collects a spec. */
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
     * Marks a step that only reads, with what a stock system has. Every other step waits for all of
     * these, so their problems are listed together before the first change. Such a step follows
     * only others of its kind, and lets pass what a later step or a reboot may cure.
     */
    public Builder<S> preflight() {
      return in(Phase.PREFLIGHT);
    }

    /**
     * Marks a step that only brings a node to a proven {@linkplain Inspection#version version}. It
     * goes ahead even of the preflight, which the version that is being left may well fail, and
     * follows only others of its kind.
     */
    public Builder<S> restores() {
      return in(Phase.RESTORE);
    }

    /**
     * Marks the step that takes the memory and the ports of whatever served before. Modules that
     * the cluster file has dropped run on until this step's turn, rather than stopping first.
     */
    public Builder<S> displaces() {
      displaces = true;
      return this;
    }

    /** Such steps of one module never run for two models at once where these share a node. */
    public Builder<S> oneAtATime() {
      oneAtATime = true;
      return this;
    }

    /** Marks a step whose notes are a run's result. Other notes need {@code --verbose}. */
    public Builder<S> concludes() {
      concludes = true;
      return this;
    }

    /**
     * Says what the step may change, such as {@code Install nginx}. A plan shows this while it
     * cannot inspect the step yet, so that the owner knows what they agree to.
     */
    public Builder<S> may(String change) {
      outlook = change;
      return this;
    }

    /** Marks a step that would hold others up. It waits for all that do not wait for it. */
    public Builder<S> last() {
      return in(Phase.LAST);
    }

    /** Step ids, or module names for all their steps. Those not in the plan are ignored. */
    public Builder<S> after(String... steps) {
      return add(after, steps);
    }

    /** The reverse of {@link #after}, for a step that goes between those of other modules. */
    public Builder<S> before(String... steps) {
      return add(before, steps);
    }

    /** Facts that the step reads. It runs after their producers, which must be in the plan. */
    public Builder<S> needs(String... facts) {
      return add(needs, facts);
    }

    /** Like {@link #needs}, for facts whose producer the user may have left out. */
    public Builder<S> uses(String... facts) {
      return add(uses, facts);
    }

    /** Facts that this step, and no other, gives for each of its nodes once satisfied. */
    public Builder<S> gives(String... facts) {
      return add(gives, facts);
    }

    /** Names of the checks that a user may list under {@code waive}. */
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
