package dev.strixup.cli.command;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.strixup.runtime.Home;
import dev.strixup.runtime.Json;
import dev.strixup.runtime.PrivateFiles;
import dev.strixup.runtime.record.ClusterFolder;
import dev.strixup.workflows.bench.BenchResult;
import dev.strixup.workflows.bench.Load;
import dev.strixup.workflows.bench.Point;
import dev.strixup.workflows.bench.Spread;
import dev.strixup.workflows.bench.StoredAnswers;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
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
    Home home = Home.of(folder, Map.of("STRIXUP_HOME", folder.resolve("home").toString()));
    for (BenchResult kept : List.of(result(1_000, 50, "6.18"), result(2_000, 40, "<script>"))) {
      PrivateFiles.write(
          new ClusterFolder(home, "attic").file("bench/" + kept.at() + ".json"), Json.write(kept));
    }
  }

  @Test
  void theHistoryGivesTheChangeAndWhatDiffered() {
    assertThat(strixup.run("bench", file, "--history").out())
        .containsPattern("tg128 @ d8192 \\(c4\\) +40.0 ± 0.5 +-20.0%")
        .contains("kernel was 6.18, and is <script>");
  }

  @Test
  void itsJsonHasThePromisedFields() {
    JsonNode last = strixup.run("bench", file, "--history", "--json").json().get("results").get(1);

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
  void thePageHasChartsAndKeepsTextText() {
    Path page = folder.resolve("speed.html");
    strixup.run("bench", file, "--history", "--report", page);

    assertThat(page)
        .content()
        .contains("<polyline", "&lt;script&gt;")
        .doesNotContain("<script", "${");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"--runs=0", "--depth=0,-1", "--concurrency=9999", "--output=1", "--prompt=many"})
  void aBadOptionIsNamedBeforeAnyNodeIsDialled(String option) {
    Commands.Result result = strixup.run("bench", file, option);

    assertThat(result.exitCode()).isEqualTo(2);
    assertThat(result.err()).contains(option.substring(0, option.indexOf('=')));
  }

  private static BenchResult result(long at, double rate, String kernel) {
    Point point =
        new Point(
            new Load(2048, 128, 8192, 4),
            new Spread(900, 3),
            new Spread(rate, 0.5),
            new Spread(2300, 9),
            false);
    return new BenchResult(
        at,
        "org/model",
        "abc",
        Map.of("kernel", kernel),
        3,
        new StoredAnswers(Map.of(), List.of()),
        List.of(point),
        null);
  }
}
