package dev.strixup.cli.command;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.strixup.runtime.Home;
import dev.strixup.runtime.Json;
import dev.strixup.runtime.PrivateFiles;
import dev.strixup.runtime.record.ClusterFolder;
import dev.strixup.workflows.bench.BenchResult;
import dev.strixup.workflows.bench.Conversation;
import dev.strixup.workflows.bench.Load;
import dev.strixup.workflows.bench.Point;
import dev.strixup.workflows.bench.Spread;
import dev.strixup.workflows.bench.StoredAnswers;
import dev.strixup.workflows.bench.Turn;
import dev.strixup.workflows.bench.Workload;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BenchCommandTest {
  @TempDir Path folder;
  private Commands strixup;
  private Path file;

  @BeforeEach
  void keepTwoResults() throws IOException {
    strixup = new Commands(folder);
    file = strixup.file("name: attic\nnodes: [a.invalid]\n");
    keep(result(1_000, 50, "6.18"));
    keep(result(2_000, 40, "<script>"));
  }

  @Test
  void theHistoryGivesTheChangeAndWhatDiffered() {
    assertThat(strixup.run("bench", file, "--history").out())
        .containsPattern("tg128 @ d8192 \\(c4\\) +40.0 ± 0.5 +-20.0%\\n")
        .containsPattern("pp2048 @ d8192 \\(c4\\) .* \\+0.0% \\(noise\\)")
        .contains("chat 2048+256: 8.68 s a turn, +17.3%, 60% of drafts accepted")
        .contains("kernel was 6.18, and is <script>");
  }

  @Test
  void itsJsonHasThePromisedFields() {
    JsonNode last = strixup.run("bench", file, "--history", "--json").json().get("results").get(2);

    assertThat(
            Stream.of(
                    "model",
                    "promptTokens",
                    "outputTokens",
                    "depth",
                    "concurrency",
                    "promptTokensPerSecond",
                    "tokensPerSecond",
                    "firstTokenMillis",
                    "correct")
                .map(field -> last.get(field).asText()))
        .containsExactly(
            "org/model", "2048", "128", "8192", "4", "900.0", "40.0", "2300.0", "true");
  }

  @Test
  void itsJsonGivesTheChatTurnsAndSaysWhatIsNoise() {
    JsonNode last = strixup.run("bench", file, "--history", "--json").json().at("/results/2");

    assertThat(
            Stream.of(
                    "/tokensPerSecondWithinNoise",
                    "/promptTokensPerSecondWithinNoise",
                    "/chat/secondsPerTurn",
                    "/chat/secondsPerTurnWithinNoise",
                    "/chat/acceptance",
                    "/chat/turns/0/acceptance",
                    "/chat/turns/1/acceptance")
                .map(field -> last.at(field).asText()))
        .containsExactly("false", "true", "8.676", "false", "0.6", "0.6", "null");
  }

  @Test
  void thePageHasLabelledChartsAndFoldedSettingsAndKeepsTextText() throws IOException {
    String page = page();

    assertThat(between(page, "By depth", "Over time")).contains(">40.0<", ">80.0<", ">8K<");
    assertThat(between(page, "Over time", "All results")).contains(">50.0<", ">40.0<", ">#1<");
    assertThat(between(page, "All results", "Versions and settings"))
        .contains(">50.0<", ">40.0<", ">8.68<", "+0.0% (noise)", "\"bad\">-20.0%<");
    assertThat(page.replaceAll("(?s)<details>.*?</details>", "")).doesNotContain("kernel");
    assertThat(page).contains("&lt;script&gt;").doesNotContain("<script", "${");
  }

  @Test
  void ofManyResultsThePageChartsTheLatestAndFoldsTheOldest() throws IOException {
    IntStream.rangeClosed(3, 40).forEach(number -> keep(result(1_000L * number, 40, "6.19")));
    String page = page();

    assertThat(between(page, "Over time", "All results"))
        .contains(">#29<", ">#40<")
        .doesNotContain(">#28<");
    assertThat(between(page, "25 earlier results", "</main>")).contains(">#25<", ">#1<");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"--runs=0", "--depth=0,-1", "--concurrency=9999", "--output=1", "--prompt=many"})
  void aBadOptionIsNamedBeforeAnyNodeIsDialled(String option) {
    Commands.Result result = strixup.run("bench", file, option);

    assertThat(result.exitCode()).isEqualTo(2);
    assertThat(result.err()).contains(option.substring(0, option.indexOf('=')));
  }

  private String page() throws IOException {
    Path page = folder.resolve("speed.html");
    strixup.run("bench", file, "--history", "--report", page);
    return Files.readString(page);
  }

  private static String between(String page, String start, String end) {
    return page.substring(page.indexOf(">" + start), page.lastIndexOf(end));
  }

  private void keep(BenchResult result) {
    Home home = Home.of(folder, Map.of("STRIXUP_HOME", folder.resolve("home").toString()));
    PrivateFiles.write(
        new ClusterFolder(home, "attic").file("bench/" + result.at() + ".json"),
        Json.write(result));
  }

  private static Point point(int depth, double rate) {
    return new Point(
        new Load(2048, 128, depth, 4),
        new Spread(900, 3),
        new Spread(rate, 0.5),
        new Spread(2300, 9),
        false);
  }

  private static BenchResult result(long at, double rate, String kernel) {
    Workload chat = new Workload(2048, 256, 1, 0);
    List<Turn> turns =
        List.of(
            new Turn("edit", chat.seconds(900, rate), 900, rate, 100, 60),
            new Turn("prose", chat.seconds(900, rate), 900, rate, 0, 0));
    return new BenchResult(
        at,
        "org/model",
        "abc",
        Map.of("kernel", kernel),
        3,
        new StoredAnswers(Map.of(), List.of()),
        List.of(point(8192, rate), point(0, 2 * rate)),
        new Conversation(chat, turns, false));
  }
}
