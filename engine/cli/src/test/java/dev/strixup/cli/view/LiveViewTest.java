package dev.strixup.cli.view;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.strixup.api.Finding;
import dev.strixup.api.ModelServer.State;
import dev.strixup.api.Problem;
import dev.strixup.api.Table;
import dev.strixup.runtime.Json;
import dev.strixup.runtime.nodes.Diagnosis;
import dev.strixup.runtime.nodes.DryRun;
import dev.strixup.runtime.nodes.Tables;
import dev.strixup.workflows.StoredTable;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LiveViewTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "up  | up  | true  | false | is serving.",
        "up  | off | true  | false | is serving, but b does not answer.",
        "up  | up  | false | false | is not serving: the API does not answer.",
        "up  | off | false | false | is not serving: b does not answer.",
        "off | off |       | false | is not serving: no node answers.",
        "up  | up  | false | true  | was taken down.",
        "up  | up  | true  | true  | is serving.",
        "up  | up  |       | false | is up. None of its modules serves a model."
      })
  void theFirstLineIsWhatIsTrueNow(String a, String b, Boolean serving, boolean down, String line) {
    LiveView view =
        new LiveView(
            "attic",
            List.of(
                new LiveView.Node("a", a, List.of(), a.equals("up")),
                new LiveView.Node("b", b, List.of(), b.equals("up"))),
            Stream.ofNullable(serving).map(LiveViewTest::model).toList(),
            false);

    assertThat(view.headline(down).replaceAll("\\p{Co}", "")).isEqualTo("attic " + line);
  }

  @Test
  void jsonKeepsItsKeysAndNamesWhateverTheSecretIs() {
    String json =
        JsonOutput.of(
            Map.of("findings", List.of(Map.of("node", "findings-1", "evidence", "findings!"))),
            text -> text.replace("findings", "[secret]"));

    JsonNode finding = Json.read(json, JsonNode.class).get("findings").get(0);
    assertThat(finding.get("node").asText()).isEqualTo("findings-1");
    assertThat(finding.get("evidence").asText()).isEqualTo("[secret]!");
  }

  @Test
  void aServerThatLoadsAgainAfterAFailureIsAnError() {
    Diagnosis diagnosis = new Diagnosis();
    Finding.Waiting loading = Finding.waiting("Loading");
    diagnosis.add(new DryRun.Inspected("a.ready", "a", Optional.of(loading)));
    assertThat(diagnosis.healthy()).isTrue();

    diagnosis.add(
        new DryRun.Inspected(
            "a.ready", "a", Optional.of(loading.after(new Problem("It died", "", "")))));
    assertThat(diagnosis.healthy()).isFalse();
  }

  @Test
  void aFrameHasWhatMovesFirstAndOtherTablesOnlyWhole() {
    List<StoredTable> tables =
        Stream.of("systems", "usage", "activity")
            .map(key -> Tables.stored(Table.of(key, key, Table.text("node", "Node")).row("a")))
            .toList();
    LiveView view =
        new LiveView(
            "attic",
            List.of(new LiveView.Node("a", "up", tables, true)),
            List.of(model(true)),
            false);

    assertThat(view.frame("noon", lines -> lines, 13).toString())
        .containsSubsequence("noon", "serving", "activity", "usage", "systems");
    assertThat(view.frame("noon", lines -> lines, 12)).hasSize(9);
    assertThat(view.frame("noon", lines -> lines, 6))
        .hasSize(6)
        .last()
        .asString()
        .contains("taller");
  }

  private static LiveView.Model model(boolean serving) {
    return new LiveView.Model("m", serving ? State.SERVING : State.FAILED, List.of("a"));
  }
}
