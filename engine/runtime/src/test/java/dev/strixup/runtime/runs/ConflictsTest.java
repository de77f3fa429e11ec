package dev.strixup.runtime.runs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strixup.runtime.state.RunKind;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ConflictsTest {

  @Test
  void everyCellIsAsTheManualShowsIt() throws IOException {
    List<List<String>> rows =
        Files.readAllLines(Path.of(System.getProperty("strixup.root"), "docs/changes.md")).stream()
            .dropWhile(line -> !line.equals("## While a run is open"))
            .dropWhile(line -> !line.startsWith("|"))
            .takeWhile(line -> line.startsWith("|"))
            .map(row -> Stream.of(row.split("\\|")).skip(1).map(String::strip).toList())
            .toList();
    Map<String, String> shown = new TreeMap<>();
    for (List<String> row : rows.subList(2, rows.size())) {
      for (int column = 1; column < row.size(); column++) {
        shown.put(row.get(0) + " during " + rows.get(0).get(column), row.get(column));
      }
    }

    assertThat(cells(Conflicts::whileRunning)).isEqualTo(shown);
  }

  @Test
  void aParkedRunGivesWayUnlessItIsToGoOnOrOnlyABenchmarkIsWanted() {
    assertThat(cells(Conflicts::whileParked))
        .allSatisfy(
            (cell, action) ->
                assertThat(action)
                    .as(cell)
                    .isEqualTo(
                        cell.startsWith("bench")
                            ? "start"
                            : cell.matches("apply during apply|mend during mend")
                                ? "join"
                                : "cancel"));
  }

  @Test
  void onlyApplyAndDownWaitForAnotherComputersRunAndNotForAMoveBetweenVersionsOrANightsSearch() {
    assertThat(cells(Conflicts::whileOutOfReach))
        .allSatisfy(
            (cell, action) ->
                assertThat(action)
                    .as(cell)
                    .isEqualTo(
                        cell.matches(
                                "(?!apply during tune)(apply|down|purge) during (?!upgrade|rollback).*")
                            ? "wait"
                            : "refuse"));
  }

  private static Map<String, String> cells(BiFunction<RunKind, RunKind, Conflicts.Action> table) {
    Map<String, String> cells = new TreeMap<>();
    for (RunKind wanted : RunKind.values()) {
      for (RunKind open : RunKind.values()) {
        cells.put(
            wanted.word() + " during " + open.word(),
            table.apply(wanted, open).name().toLowerCase(Locale.ROOT));
      }
    }
    return cells;
  }
}
