package dev.strixup.runtime.state;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strixup.runtime.Json;
import dev.strixup.runtime.cluster.Cluster;
import dev.strixup.runtime.cluster.Versions;
import dev.strixup.runtime.fake.FakeCluster;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * Compares random sequences of runs with a model that stores each state in full. {@link States}
 * stores only the versions that differ, so the test checks where a run to each of its states would
 * really end.
 */
class StatesTest {
  private static final int LIVES = 500;
  private static final int RUNS = 30;

  /** A state as the nodes have it. */
  private record Whole(int settings, Versions versions) {}

  private static final class Life {
    private final Random random;
    private final List<String> story = new ArrayList<>();
    private int counter;

    private Whole good = new Whole(0, version("image", 0).overlaidWith(version("kernel", 0)));
    private Optional<Whole> previous = Optional.empty();
    private Optional<Whole> beforeUpgrade = Optional.empty();
    private Versions skipped = Versions.NONE;
    private boolean down;

    private Whole nodes = good;
    private States states = States.NONE.proving(applied(0, false));

    Life(long seed) {
      random = new Random(seed);
      story.add("seed " + seed);
    }

    void runOne() {
      switch (random.nextInt(7)) {
        case 0, 1 -> edit();
        case 2 -> upgrade();
        case 3, 4 -> rollBack();
        case 5 -> reapply();
        default -> takeDown();
      }
    }

    /** An edit may also change a version, for example by naming another image. */
    private void edit() {
      Whole next =
          new Whole(
              ++counter,
              good.versions.overlaidWith(
                  random.nextInt(3) == 0 ? version("image", counter) : Versions.NONE));
      attempt("edit", next, States::afterEdit, () -> previous = Optional.of(good));
    }

    private void upgrade() {
      if (!states.settled()) {
        return;
      }
      Versions newer =
          random.nextBoolean() && !skipped.isEmpty()
              ? skipped
              : version(random.nextBoolean() ? "image" : "kernel", ++counter);
      Whole next = new Whole(good.settings, good.versions.overlaidWith(newer));
      boolean kept =
          attempt(
              "upgrade",
              next,
              (from, applied) -> from.afterUpgrade(applied, newer),
              () -> {
                previous = Optional.of(good);
                beforeUpgrade = previous;
                skipped = skipped.without(newer);
              });
      if (!kept) {
        states = states.skipping(newer);
        skipped = skipped.overlaidWith(newer);
      }
    }

    private void rollBack() {
      if (!nodes.equals(good)) {
        assertThat(states.rollbackTarget().map(this::reached)).as("%s", story).hasValue(good);
        reapply();
      } else if (previous.isPresent()) {
        attempt(
            "rollback",
            previous.get(),
            States::afterRollback,
            () -> {
              beforeUpgrade = beforeUpgrade.filter(older -> !previous.equals(Optional.of(older)));
              previous = beforeUpgrade;
            });
      }
    }

    private void reapply() {
      story.add("apply of the last good file");
      nodes = reached(states.lastGood().orElseThrow());
      states = states.proving(applied(good.settings, false));
      down = false;
      assertThat(nodes).as("%s", story).isEqualTo(good);
    }

    private void takeDown() {
      story.add("down");
      states = states.applying(applied(nodes.settings, true).finished());
      down = true;
    }

    /** Uses the transitions as the planner does. A failure is either restored or left in place. */
    private boolean attempt(
        String kind, Whole next, BiFunction<States, Applied, States> success, Runnable inTheModel) {
      States from = states.owing(nodes.versions.without(next.versions).overlaidWith(states.owed()));
      Applied applied = applied(next.settings, false);
      int outcome = random.nextInt(5);
      story.add(
          kind + " to " + next + (outcome == 0 ? ", left" : outcome == 1 ? ", restored" : ""));
      nodes = next;
      states = outcome > 1 ? success.apply(from, applied) : from.applying(applied);
      if (outcome > 1) {
        inTheModel.run();
        good = next;
        down = false;
      } else if (outcome == 1) {
        reapply();
      }
      return outcome > 1;
    }

    void check() {
      states = Json.read(Json.write(states), States.class);
      assertThat(states.lastGood().map(this::reached)).as("%s", story).hasValue(good);
      assertThat(List.of(states.down(), states.intact(), states.skipped()))
          .as("%s", story)
          .isEqualTo(List.of(down, nodes.equals(good), skipped));
      if (states.intact()) {
        assertThat(states.rollbackTarget().map(this::reached)).as("%s", story).isEqualTo(previous);
        assertThat(states.needed().stream().map(this::reached).distinct())
            .as("%s", story)
            .containsExactlyInAnyOrderElementsOf(
                Stream.of(Optional.of(good), previous, beforeUpgrade)
                    .flatMap(Optional::stream)
                    .distinct()
                    .toList());
      }
    }

    /** A version that a state does not name stays as the nodes have it. */
    private Whole reached(Cluster state) {
      return new Whole(
          Integer.parseInt(state.sections().get("app").toString()),
          nodes.versions.overlaidWith(state.versions()));
    }
  }

  @Test
  void everyStateThatIsKeptLeadsToWhatTheModelHas() {
    for (long seed = 0; seed < LIVES; seed++) {
      Life life = new Life(seed);
      for (int run = 0; run < RUNS; run++) {
        life.runOne();
        life.check();
      }
    }
  }

  private static Versions version(String name, int number) {
    return new Versions(Map.of("node1", Map.of(name, "" + number)));
  }

  private static Applied applied(int settings, boolean removing) {
    Cluster cluster =
        new Cluster(
            "attic",
            "/",
            List.of(new Cluster.Member("node1", FakeCluster.endpoint("node1"))),
            Map.of("app", "" + settings),
            List.of(),
            List.of());
    return new Applied(cluster, List.of(), List.of(), 0, removing, false);
  }
}
