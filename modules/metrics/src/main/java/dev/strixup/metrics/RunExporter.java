package dev.strixup.metrics;

import static java.util.stream.Collectors.joining;

import dev.strixup.api.Change;
import dev.strixup.api.Command;
import dev.strixup.api.Finding;
import dev.strixup.api.Inspection;
import dev.strixup.api.Node;
import dev.strixup.api.Problem;
import dev.strixup.api.Removal;
import dev.strixup.api.Step;
import dev.strixup.api.StepFailure;
import dev.strixup.api.StepSpec;
import dev.strixup.toolkit.ManagedFile;
import dev.strixup.toolkit.NodeFiles;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.osgi.service.component.annotations.Component;

/** node_exporter runs, starts at boot, and answers with strixup's series. */
@Component(service = Step.class)
public final class RunExporter implements Step<MetricsSettings> {
  private static final String USER = "host.user-name";
  private static final Command RELOAD = Exporter.systemctl("daemon-reload");
  private static final Command STOP =
      Exporter.systemctl("stop", Exporter.UNIT, Exporter.SERIES_UNIT);
  private static final Command LOG =
      Command.of("journalctl", "--no-pager", "--quiet", "--output=cat", "--lines=10")
          .with("--unit=" + Exporter.UNIT, "--unit=" + Exporter.SERIES_UNIT)
          .asRoot();
  private static final String SCRAPING =
      "`strixup apply --verbose` prints the lines for prometheus.yml";
  private static final Problem NOT_APPLIED =
      new Problem(
          "This release's version of " + Exporter.SERIES_PROGRAM + " is not applied yet",
          "",
          "Run `strixup apply`.");

  @Override
  public StepSpec<MetricsSettings> spec() {
    return StepSpec.of("metrics.service", MetricsSettings.class)
        .after("metrics.package")
        .needs(USER)
        .may("Start node_exporter, now and at every boot")
        .concludes()
        .build();
  }

  @Override
  public Finding inspect(Inspection<MetricsSettings> inspection) {
    Node node = inspection.node();
    Exporter exporter = new Exporter(node, inspection.settings());
    String program =
        InstallExporter.PACKAGE
            .program(node)
            .orElseThrow(
                () ->
                    new StepFailure(
                        new Problem(
                            "node_exporter is not in /usr/bin", "", "Reinstall its package.")));
    List<Change> writes = new ArrayList<>();
    Finding.Satisfied running = Finding.satisfied();
    for (ManagedFile file : exporter.files(program, inspection.fact(USER))) {
      Optional<Change> write = file.drift(node);
      if (write.isPresent() && inspection.repairing() && isInstalledProgram(node, file)) {
        running = running.warning(NOT_APPLIED);
      } else {
        write.ifPresent(writes::add);
      }
    }
    if (writes.isEmpty() && exporter.is("enabled") && exporter.answers()) {
      return node.isHead() ? running.note(SCRAPING) : running;
    }
    Finding.Drift start = Finding.drift(start(exporter, writes));
    return writes.isEmpty()
        ? start.because(
            new Problem(
                Exporter.UNIT + " does not answer, or would not start at boot",
                node.probe(LOG).text(),
                "Fix any cause that its log names, and run `strixup apply`."))
        : start;
  }

  @Override
  public Removal removal(Inspection<MetricsSettings> inspection, Removal.Depth depth) {
    Node node = inspection.node();
    Exporter exporter = new Exporter(node, inspection.settings());
    List<Change> changes = new ArrayList<>();
    if (exporter.is("enabled") || exporter.is("active")) {
      changes.add(
          Change.of("Stop " + Exporter.UNIT, STOP, Exporter.systemctl("disable", Exporter.UNIT)));
    }
    if (depth == Removal.Depth.PURGE) {
      exporter.files("", "").stream()
          .map(ManagedFile::path)
          .filter(path -> node.probe(Command.of("test", "-e", path)).ok())
          .forEach(
              path ->
                  changes.add(Change.of("Delete " + path, NodeFiles.ROOT.delete(path), RELOAD)));
    }
    return Removal.of(changes);
  }

  /**
   * Whether the file is the series program and is already installed. A new release may change that
   * program, and a repair must not upgrade it.
   */
  private static boolean isInstalledProgram(Node node, ManagedFile file) {
    return file.path().equals(Exporter.SERIES_PROGRAM)
        && node.probe(Command.of("test", "-e", file.path())).ok();
  }

  /**
   * Stops the exporter first, so that an interruption never leaves the old process running with the
   * new files.
   */
  private static Change start(Exporter exporter, List<Change> writes) {
    String diff =
        writes.stream()
            .flatMap(write -> write.diff().lines())
            .filter(line -> line.contains("--web.listen-address"))
            .collect(joining("\n"));
    return Change.of(
            "Start " + Exporter.UNIT,
            shell -> {
              shell.attempt(STOP);
              writes.forEach(write -> write.action().apply(shell));
              shell.run(RELOAD);
              shell.run(Exporter.systemctl("enable", "--now", Exporter.UNIT));
              shell.attempt(
                  exporter
                      .scrape()
                      .with("--retry", "15", "--retry-delay", "1", "--retry-all-errors"));
            })
        .withDiff(diff);
  }
}
