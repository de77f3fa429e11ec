package dev.strixup.cli.view;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.strixup.api.Change;
import dev.strixup.api.Finding;
import dev.strixup.api.Table;
import dev.strixup.runtime.Json;
import dev.strixup.runtime.cluster.Cluster;
import dev.strixup.runtime.nodes.DryRun;
import dev.strixup.runtime.nodes.Tables;
import dev.strixup.runtime.runs.History;
import dev.strixup.runtime.state.RunKind;
import dev.strixup.runtime.state.RunLabels;
import dev.strixup.runtime.state.RunLine;
import dev.strixup.ssh.Endpoint;
import dev.strixup.workflows.Call;
import dev.strixup.workflows.Status;
import dev.strixup.workflows.StoredTable;
import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.io.PrintStream;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.Test;

class ViewsTest {
  private static final StoredTable LINKS =
      new StoredTable(
          "links",
          "Links",
          List.of(
              new StoredTable.Column("to", "To", false),
              new StoredTable.Column("latencyMicros", "µs", true)),
          List.of(List.of("<b>", "5.20"), List.of("7", "")));

  @Test
  void aNodesTextCannotSteerTheTerminal() {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    PrintStream stream = new PrintStream(out, true, UTF_8);
    new Terminal(
            InputStream.nullInputStream(), stream, stream, new Terminal.Screen(24, 80, false, true))
        .line(Terminal.Style.RED.on("a\u001B[2Jb\u001B]0;title\u0007\r\u009Bc"));
    assertThat(out.toString(UTF_8)).isEqualTo("\u001B[31mab]0;titlec\u001B[0m\n");
  }

  @Test
  void aPlanShowsEachNoticeOnceAndNoOtherFact() {
    Finding before = Finding.satisfied().fact("a.notice", "New.\nAway.").fact("a.other", "Hidden.");
    Finding due = Finding.drift(Change.of("Restart", shell -> {})).fact("a.notice", "Away.");

    PlanView plan =
        new PlanView(
            List.of(
                new DryRun.Inspected("a.one", "n0", Optional.of(before)),
                new DryRun.Inspected("a.two", "n0", Optional.of(due))));

    assertThat(Json.write(plan.json().get("notices"))).isEqualTo("[\"New.\",\"Away.\"]");
    assertThat(plan.text()).filteredOn(line -> line.endsWith("Away.")).hasSize(1);
  }

  @Test
  void figuresBecomeNumbersInJsonAndEmptyCellsAreLeftOut() {
    Map<String, Object> object = new LinkedHashMap<>();
    TableView.addTo(object, List.of(LINKS));
    assertThat(Json.write(object))
        .isEqualTo("{\"links\":[{\"to\":\"<b>\",\"latencyMicros\":5.20},{\"to\":\"7\"}]}");
  }

  @Test
  void theHistoryPageHasAChartAndTheFiguresAndKeepsTextAsText() {
    History.Span span =
        new History.Span(
            1_500,
            500,
            400,
            "n0",
            "a.one",
            Call.Verb.APPLY,
            "\"><script>${cluster}",
            "satisfied",
            "a 1.0.0 abc",
            1);
    String page =
        HistoryPage.of(
            "attic",
            Map.of("model", "a/<m>"),
            RunLine.running(1, "id", "attic/1-apply", RunLabels.bare(RunKind.APPLY), 1_000)
                .at(Status.State.DONE, 2_000, false, false, ""),
            new History.Timeline(List.of(span), 1, 0, List.of(LINKS), 0));
    assertThat(page)
        .contains(
            "<dt>model</dt><dd>a/&lt;m&gt;</dd>",
            "left:50.00%;width:50.00%",
            "&lt;b&gt;</td><td>5.20",
            "&quot;&gt;&lt;script&gt;${cluster}",
            "1.0.0 abc")
        .doesNotContain("<script", "src=", "href=");
  }

  @Test
  void aReportLosesNamesAndAddressesButKeepsVersionsAndWhatDiffers() {
    Endpoint endpoint =
        new Endpoint(
            "",
            "halo.invalid",
            22,
            "pat",
            List.of(),
            "/",
            List.of(),
            List.of(),
            false,
            "",
            List.of(),
            "",
            false,
            false);
    Anonymiser anonymiser =
        new Anonymiser(
            new Cluster(
                "attic",
                "/",
                List.of(new Cluster.Member("halo", endpoint)),
                Map.of(),
                List.of(),
                List.of()));
    assertThat(
            anonymiser.apply(
                "pat@halo.invalid on halo, path /home/pat: 192.0.2.1, 192.0.2.2, 192.0.2.1. fd00::1 00:00:5e:00:53:01 6.18.9 0000:81:00.0"))
        .isEqualTo(
            "<user>@<host1> on <node1>, path /home/<user>: <address1>, <address2>, <address1>. <address3> <address4> 6.18.9 0000:81:00.0");
  }

  @Test
  void aPlanCountsChangesButNotProofsAndAnnouncesOneRebootForANode() {
    Change change = Change.of("Set it", shell -> {});
    PlanView plan =
        new PlanView(
            List.of(
                new DryRun.Inspected(
                    "a.one",
                    "n0",
                    Optional.of(
                        Finding.drift(change.atNextBoot().withDiff("+ x"), change.asProof()))),
                new DryRun.Inspected("b.one", "n0", Optional.of(Finding.needsReboot("groups"))),
                new DryRun.Inspected("c.one", "n0", Optional.empty()),
                new DryRun.Inspected("d.one", "n0", Optional.empty(), "Install nginx")));
    assertThat(plan.json())
        .containsEntry("changes", 1L)
        .containsEntry("reboots", 1)
        .containsEntry("unknown", Set.of("c.one", "d.one"));
    assertThat(String.join("\n", plan.text()))
        .contains("+ x", "reboot, once, for a.one, b.one (groups)")
        .containsSubsequence("they will:", "Install nginx", "have run: c.one")
        .doesNotContain("d.one");
  }

  @Test
  void theTimeAxisHasRoundStepsForARunOfMinutesOrOfWeeks() {
    assertThat(new TimeAxis(0, 800_000).ticks())
        .containsSubsequence(
            ">+0 s<br>" + Words.clock(0),
            "left:15.000%\">+2 min<br>" + Words.clock(120_000),
            ">+12 min<")
        .doesNotContain("+14 min");
    assertThat(new TimeAxis(0, 25 * 86_400_000L).ticks())
        .containsSubsequence(">+3 d<br>1970-01-", ">+21 d<");
  }

  @Test
  void aReadingHasItsUnitForAPersonAndAMissingOneIsBlankOrNull() {
    Table usage =
        Table.of(
                "usage",
                "Usage",
                Table.text("note", "Note"),
                Table.number("usedBytes", "Used"),
                Table.number("powerWatts", "W"),
                Table.number("upSeconds", "Up"))
            .row("", "1610612736", "", "90061");
    Map<String, Object> object = new LinkedHashMap<>();
    TableView.addReadings(object, List.of(Tables.stored(usage)));

    assertThat(TableView.forAPerson(Tables.stored(usage)))
        .containsExactly(List.of("Used", "W", "Up"), List.of("1.5 GiB", "", "1 d 1 h"));
    assertThat(Json.write(object))
        .isEqualTo(
            "{\"usage\":[{\"usedBytes\":1610612736,\"powerWatts\":null,\"upSeconds\":90061}]}");
  }
}
