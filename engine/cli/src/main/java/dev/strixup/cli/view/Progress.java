package dev.strixup.cli.view;

import dev.strixup.cli.view.Terminal.Style;
import dev.strixup.runtime.runs.Run;
import dev.strixup.workflows.Status;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Shows a run's progress: a line for each event and, on a terminal, what each node is doing. */
public final class Progress {
  private static final Duration REPEAT_AFTER = Duration.ofSeconds(15);

  private static final String BENEATH = " ".repeat(11);

  private record Said(String what, long at) {}

  /** A step that waits a second time, as for a second measurement, gets a new bar. */
  private record Wait(String key, long since) {}

  private final Terminal terminal;
  private final Set<String> satisfied = new HashSet<>();
  private final Map<String, Said> said = new HashMap<>();
  private final Map<Wait, Bar> bars = new HashMap<>();
  private int lastEvent;
  private String format = "";

  /** Events up to the given number are not shown again. */
  public Progress(Terminal terminal, int lastEvent) {
    this.terminal = terminal;
    this.lastEvent = lastEvent;
  }

  public void show(Run run) {
    Status status = run.status();
    long now = System.currentTimeMillis();
    Map<String, List<Status.Cell>> steps =
        status.cells().stream()
            .collect(
                Collectors.groupingBy(Status.Cell::step, LinkedHashMap::new, Collectors.toList()));
    format =
        "%%s %%s %%-%ds  %%-%ds  %%s"
            .formatted(
                width(
                    status.cells().stream().map(Status.Cell::node),
                    status.journal().stream().map(Status.Event::node)),
                width(
                    status.cells().stream().map(Status.Cell::step),
                    status.journal().stream().map(Status.Event::step)));
    for (Status.Event event : status.journal()) {
      if (event.number() > lastEvent) {
        terminal.line(
            row(event.at(), Style.YELLOW.on("*"), event.node(), event.step(), event.text()));
        lastEvent = event.number();
        satisfied.remove(event.step());
      }
    }
    steps.forEach(
        (step, cells) -> {
          if (terminal.verbose()
              && cells.stream().allMatch(cell -> cell.phase() == Status.Phase.SATISFIED)
              && satisfied.add(step)) {
            String node = cells.size() == 1 ? cells.get(0).node() : "all";
            terminal.line(row(now, Style.GREEN.on("="), node, step, Style.FAINT.on("satisfied")));
          }
        });
    if (status.state() != Status.State.RUNNING) {
      terminal.redraw(List.of());
    } else if (terminal.live()) {
      terminal.redraw(foot(run, now));
    } else {
      BusySteps.of(run).stream()
          .filter(line -> worthSaying(line, now))
          .forEach(
              line -> terminal.line(row(now, ".", line.node(), line.step(), detail(line, now))));
    }
  }

  private List<String> foot(Run run, long now) {
    Status status = run.status();
    List<String> lines = new ArrayList<>();
    String spinner = String.valueOf("|/-\\".charAt((int) (now / 250 % 4)));
    for (BusySteps.Line line : BusySteps.of(run)) {
      String elapsed = "%8s".formatted((now - line.since()) / 1000 + " s");
      String head =
          format.formatted(Style.FAINT.on(elapsed), spinner, line.node(), line.step(), "");
      Optional<String> bar = bar(line, now);
      if (bar.isEmpty() || Layout.width(head + line.what()) <= terminal.width()) {
        lines.add(head + line.what());
      } else {
        lines.add(head);
        lines.addAll(terminal.fitted(List.of(BENEATH + line.what())));
      }
      bar.ifPresent(drawn -> lines.add(BENEATH + drawn));
    }
    long done =
        status.cells().stream().filter(cell -> cell.phase() == Status.Phase.SATISFIED).count();
    lines.add(
        Style.FAINT.on(
            "%d of %d steps done, %s, %s. Ctrl-C detaches."
                .formatted(
                    done,
                    status.cells().size(),
                    Words.count(status.changes(), "change"),
                    Words.count(status.reboots(), "reboot"))));
    return lines;
  }

  private boolean worthSaying(BusySteps.Line line, long now) {
    Said last = said.get(line.key());
    boolean worth =
        line.waits()
            && (last == null
                || (!last.what().equals(line.what()) && now - last.at() > REPEAT_AFTER.toMillis()));
    if (worth) {
      said.put(line.key(), new Said(line.what(), now));
    }
    return worth;
  }

  private String detail(BusySteps.Line line, long now) {
    return bar(line, now).map(drawn -> drawn + "  ").orElse("") + line.what();
  }

  private Optional<String> bar(BusySteps.Line line, long now) {
    Wait wait = new Wait(line.key(), line.since());
    if (line.fraction() < 0) {
      bars.remove(wait);
      return Optional.empty();
    }
    Bar bar = bars.computeIfAbsent(wait, key -> new Bar());
    return Optional.of(bar.draw(line.fraction(), line.totalBytes(), now));
  }

  private String row(long at, String mark, String node, String step, String text) {
    return format.formatted(Style.FAINT.on(Words.clock(at)), mark, node, step, Layout.HANG + text);
  }

  private static int width(Stream<String> planned, Stream<String> logged) {
    return Stream.concat(planned, logged).mapToInt(String::length).reduce(4, Math::max);
  }
}
