package dev.strixup.cli.command;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** {@code tune}. SearchTest holds the rules by which a candidate wins. */
class TuneCommandTest extends OnFakeNodes {
  @BeforeEach
  void serve() {
    desk.apply("");
  }

  private static List<String> outcomes(Commands.Result result) {
    return result
        .json()
        .get("candidates")
        .valueStream()
        .map(it -> it.get("settings") + " " + it.get("outcome").asText())
        .toList();
  }

  @Test
  void itFindsTheWinnerAndEndsWithTheFilesSettingsUntilTheWinnerIsAccepted() throws IOException {
    Path file = desk.write("cluster.yaml", Files.readString(desk.file()) + "# Mine.\n");
    Commands.Result result = desk.ok("tune --yes --json");

    assertThat(outcomes(result))
        .containsExactly(
            "{\"flags\":\"fast\",\"model\":\"fast\"} best",
            "{\"flags\":\"fast\"} slower",
            "{} slower",
            "{\"flags\":\"bad\"} wrong",
            "{\"flags\":\"crashing\"} failed");
    assertThat(result.json().get("gain").asDouble()).isCloseTo(4, within(1e-9));
    assertServing(USUAL);
    assertNoLease();
    assertThat(laptop.history()).containsExactly("1 apply done", "2 tune done");
    assertThat(desk.ok("rollback --yes --json").at("/outcome")).isEqualTo("current");

    desk.online = false;
    assertThat(desk.ok("tune --accept").out()).contains("Wrote");
    assertThat(file).content().endsWith("app: {flags: fast, model: fast}\n# Mine.\n");
    assertThat(desk.ok("tune --accept --json").at("/written")).isEqualTo("false");
    desk.online = true;
    desk.ok("apply --yes");
    assertServing("fast fast v1");
  }

  @Test
  void theReportHasEveryCandidateAndKeepsTheUsersTextAsText() {
    Path page = desk.file().resolveSibling("tune.html");
    desk.ok(
        "tune --yes --try {flags:\tfast} --try {flags:\t<b>=/home/ann/x.gguf} --try {flags:\tbad} --report "
            + page);

    assertThat(page)
        .content()
        .contains("2.00x", "The winner is flags: fast", "flags: &lt;b&gt;=x.gguf", "It loops")
        .doesNotContain("ann");
  }

  @Test
  void itShowsTheCandidatesAndTheTimeAndAsks() {
    assertNothingWritten(
        () ->
            assertThat(desk.typing("tune --for 2h", "n").out())
                .contains("  flags fast", "Expected time: about", "stops within 2 h"));
  }

  @Test
  void anEqualCandidateIsNoWinnerAndEachRoundStartsTheServerAnew() {
    Commands.Result result = desk.ok("tune --yes --json --try {flags:\tother}");

    assertThat(outcomes(result)).containsExactly("{} best", "{\"flags\":\"other\"} slower");
    assertThat(result.at("/gain")).isEqualTo("1.0");
    assertThat(app.measured).containsExactly(USUAL + " round1", "small other v1 round2");
    assertThat(desk.ok("tune --accept").out()).contains("had no winner");
  }

  @Test
  void aWinnerIsNotWrittenOverALaterEdit() {
    desk.ok("tune --yes --try {flags:\tfast}");
    desk.with("model: large");

    assertThat(desk.run("tune --accept").exits(1).err())
        .contains("edited since the search", "flags: fast");
    assertThat(desk.run("tune --yes").exits(1).err()).contains("differs from what was applied");
  }

  @Test
  void aCancelledSearchBringsTheFilesSettingsBackAndKeepsItsRanking() {
    app.loads = "crashing";
    CompletableFuture<Commands.Result> tune = desk.inBackground("tune --yes --json");
    desk.awaiting("loading");
    assertThat(laptop.run("restart --yes").exits(1).err()).contains("tune is running");
    desk.ok("cancel");

    assertThat(tune.join().exits(1).at("/restored")).isEqualTo("true");
    assertServing(USUAL);
    assertThat(desk.ok("tune --last").out()).contains("flags fast", "There is no winner");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "--try {flgs:\tx} | Did you mean",
        "--try flags | holds no keys",
        "--try {flags:\t~} | flags has no value",
        "--try {door.key:\tx} | not a setting of the model's server",
        "--try {flags:\t[ | not valid YAML",
        "--for 0s | --for cannot be",
        "--prompt 5000 | fewer than the context",
        "--accept --for 1h | cannot be used with search options",
        "--model absent | has no model called"
      })
  void badInputIsRefusedBeforeAnyChange(String options, String message) {
    assertNothingWritten(
        () -> assertThat(desk.run("tune --yes " + options).exits(2).err()).contains(message));
  }
}
