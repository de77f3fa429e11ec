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
 * The states that a cluster's record keeps. A proven state names only those versions in which it
 * differs from the last good one, and that names only those which a run may have left moved.
 *
 * @param good the last good state
 * @param previous the one before it
 * @param beforeUpgrade the one before the last upgrade
 * @param skipped the versions that an upgrade has given up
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

  /** A proven state is planned again whenever it is used, with the bundles of that day. */
  private static @Nullable Cluster withoutSteps(@Nullable Cluster state) {
    return state == null ? null : state.with(List.of());
  }

  public Optional<Applied> lastApplied() {
    return Optional.ofNullable(applied);
  }

  public Optional<Cluster> lastGood() {
    return Optional.ofNullable(good);
  }

  /** The versions that a run has left moved, and that the next one is to bring back. */
  public Versions owed() {
    return good == null ? Versions.NONE : good.versions();
  }

  /** Whether the last good state has these settings, and no version of it has been moved. */
  public boolean isGood(Cluster cluster) {
    return good != null && good.versions().isEmpty() && new Difference(good, cluster).none();
  }

  /** Whether the nodes were last told to be in the last good state. */
  public boolean intact() {
    return applied != null && isGood(applied.cluster());
  }

  /** Whether the last run has also brought them there. */
  public boolean settled() {
    return intact() && lastApplied().filter(last -> last.done() && !last.removing()).isPresent();
  }

  /** Where {@code rollback} goes. */
  public Optional<Cluster> rollbackTarget() {
    return Optional.ofNullable(intact() ? previous : good);
  }

  /** Every state that it mentions. */
  public List<Cluster> all() {
    return Stream.concat(
            needed().stream(),
            lastApplied().stream()
                .flatMap(last -> Stream.concat(last.stopping().stream(), last.former().stream())))
        .toList();
  }

  /** What serves, and all that a run may yet return to. */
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

  /** As a run begins that may move these versions of the last good state. */
  public States owing(Versions versions) {
    Cluster from = requireNonNull(good).at(versions);
    return new States(applied, from, previous, beforeUpgrade, skipped, down);
  }

  public States skipping(Versions failed) {
    return new States(applied, good, previous, beforeUpgrade, skipped.overlaidWith(failed), down);
  }

  /** After a run has proven the last good state again, or the first one. */
  public States proving(Applied next) {
    return proving(next, previous, beforeUpgrade);
  }

  public States afterEdit(Applied next) {
    return proving(next, good, olderState());
  }

  public States afterUpgrade(Applied next, Versions moved) {
    return new States(next.finished(), next.cluster(), good, good, skipped.without(moved), false);
  }

  /** A rollback uses its target up, so that a second one goes further back and does not undo it. */
  public States afterRollback(Applied next) {
    boolean undoesUpgrade =
        previous != null
            && beforeUpgrade != null
            && new Difference(previous, beforeUpgrade).none()
            && beforeUpgrade.versions().without(previous.versions()).isEmpty();
    Cluster older = undoesUpgrade ? null : olderState();
    return proving(next, older, older);
  }

  /** The state before the last upgrade, with the versions that the present run moves as well. */
  private @Nullable Cluster olderState() {
    return beforeUpgrade == null
        ? null
        : beforeUpgrade.at(owed().overlaidWith(beforeUpgrade.versions()));
  }

  private States proving(Applied next, @Nullable Cluster before, @Nullable Cluster older) {
    return new States(next.finished(), next.cluster(), before, older, skipped, false);
  }

  /** With a change to each state that a rollback can reach. */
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
