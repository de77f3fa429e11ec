package dev.strixup.runtime.state;

import static java.util.Objects.requireNonNull;

import dev.strixup.runtime.cluster.Cluster;
import dev.strixup.runtime.cluster.Difference;
import dev.strixup.runtime.cluster.Versions;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The states that a cluster's record keeps. An earlier proven state names only the versions in
 * which it differs from the last good state. The last good state names only the versions that a run
 * may have changed and not restored.
 *
 * @param good the last good state
 * @param previous the proven state before the last good one
 * @param beforeUpgrade the proven state before the last upgrade
 * @param skipped the versions that an upgrade has tried and rejected
 * @param down whether the cluster was taken down, and has not been proven since
 */
public record States(
    @Nullable Applied applied,
    @Nullable Cluster good,
    @Nullable Cluster previous,
    @Nullable Cluster beforeUpgrade,
    Versions skipped,
    boolean down) {
  public static final States NONE = new States(null, null, null, null, Versions.NONE, false);

  public States {
    good = withoutSteps(good);
    previous = withoutSteps(previous);
    beforeUpgrade = withoutSteps(beforeUpgrade);
    requireNonNull(skipped);
  }

  /**
   * Drops the steps, because a proven state is planned again with the installed bundles whenever it
   * is used.
   */
  private static @Nullable Cluster withoutSteps(@Nullable Cluster state) {
    return state == null ? null : state.with(List.of());
  }

  public Optional<Applied> lastApplied() {
    return Optional.ofNullable(applied);
  }

  public Optional<Cluster> lastGood() {
    return Optional.ofNullable(good);
  }

  /** Returns the versions that the next run must restore, because a run has left them changed. */
  public Versions owed() {
    return good == null ? Versions.NONE : good.versions();
  }

  /** Whether the last good state has these settings, and none of its versions has been changed. */
  public boolean isGood(Cluster cluster) {
    return good != null && good.versions().isEmpty() && new Difference(good, cluster).none();
  }

  /** Whether the last applied state is the last good state. */
  public boolean intact() {
    return applied != null && isGood(applied.cluster());
  }

  /** Whether the last run applied the last good state, and succeeded. */
  public boolean settled() {
    return intact() && lastApplied().filter(last -> last.done() && !last.removing()).isPresent();
  }

  /** Returns the state that {@code rollback} restores. */
  public Optional<Cluster> rollbackTarget() {
    return Optional.ofNullable(intact() ? previous : good);
  }

  /** Returns every state that the record mentions. */
  public List<Cluster> all() {
    return Stream.concat(
            needed().stream(),
            lastApplied().stream()
                .flatMap(last -> Stream.concat(last.stopping().stream(), last.former().stream())))
        .toList();
  }

  /** Returns the current state, and every state that a run may still restore. */
  public List<Cluster> needed() {
    return Stream.of(applied == null ? null : applied.cluster(), good, previous, beforeUpgrade)
        .filter(Objects::nonNull)
        .map(state -> state.with(List.of()))
        .distinct()
        .toList();
  }

  public States applying(Applied next) {
    return new States(next, good, previous, beforeUpgrade, skipped, down || next.takenDown());
  }

  /**
   * Returns the states at the start of a run that may change these versions of the last good state.
   */
  public States owing(Versions versions) {
    Cluster from = requireNonNull(good).at(versions);
    return new States(applied, from, previous, beforeUpgrade, skipped, down);
  }

  public States skipping(Versions failed) {
    return new States(applied, good, previous, beforeUpgrade, skipped.overlaidWith(failed), down);
  }

  /**
   * Returns the states after a run has proven the last good state again, or has proven the first
   * state.
   */
  public States proving(Applied next) {
    return proving(next, previous, beforeUpgrade);
  }

  public States afterEdit(Applied next) {
    return proving(next, good, olderState());
  }

  public States afterUpgrade(Applied next, Versions moved) {
    return new States(next.finished(), next.cluster(), good, good, skipped.without(moved), false);
  }

  /**
   * A rollback consumes its target, so that a second rollback goes further back instead of undoing
   * the first.
   */
  public States afterRollback(Applied next) {
    boolean undoesUpgrade =
        previous != null
            && beforeUpgrade != null
            && new Difference(previous, beforeUpgrade).none()
            && beforeUpgrade.versions().without(previous.versions()).isEmpty();
    Cluster older = undoesUpgrade ? null : olderState();
    return proving(next, older, older);
  }

  /**
   * Returns the state before the last upgrade, adding the versions that the current run changes.
   */
  private @Nullable Cluster olderState() {
    return beforeUpgrade == null
        ? null
        : beforeUpgrade.at(owed().overlaidWith(beforeUpgrade.versions()));
  }

  private States proving(Applied next, @Nullable Cluster before, @Nullable Cluster older) {
    return new States(next.finished(), next.cluster(), before, older, skipped, false);
  }

  /** Applies a change to each earlier state that a rollback can restore. */
  public States earlier(UnaryOperator<Cluster> change) {
    States changed = map(change, UnaryOperator.identity());
    return new States(applied, good, changed.previous, changed.beforeUpgrade, skipped, down);
  }

  public States map(UnaryOperator<Cluster> change, UnaryOperator<Versions> skips) {
    UnaryOperator<@Nullable Cluster> optional = state -> state == null ? null : change.apply(state);
    return new States(
        applied == null ? null : applied.map(change),
        optional.apply(good),
        optional.apply(previous),
        optional.apply(beforeUpgrade),
        skips.apply(skipped),
        down);
  }
}
