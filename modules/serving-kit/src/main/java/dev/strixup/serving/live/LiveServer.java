package dev.strixup.serving.live;

import com.grack.nanojson.JsonObject;
import dev.strixup.api.Command;
import dev.strixup.api.ModelServer;
import dev.strixup.api.Node;
import dev.strixup.api.Output;
import dev.strixup.api.Table;
import dev.strixup.serving.service.ServerSettings;
import dev.strixup.serving.service.Supervisor;
import dev.strixup.serving.service.SupervisorReport;
import dev.strixup.toolkit.Json;
import dev.strixup.toolkit.Listeners;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** An engine's part of {@code status} and {@code connect}. */
public final class LiveServer {
  private static final String HEALTH = "/health";
  private static final int NO_WORK = 3;
  private static final int SECONDS_FOR_WORK = 240;
  private static final Duration PATIENCE = Duration.ofSeconds(SECONDS_FOR_WORK).plusMinutes(1);
  private static final Pattern IMAGE = Pattern.compile("@(sha256:\\p{XDigit}{64})");
  private static final Pattern COMMIT = Pattern.compile("/snapshots/(\\p{XDigit}{40})");

  private final Supervisor supervisor;
  private final Gauges gauges;
  private final JsonObject dialect;

  public LiveServer(Supervisor supervisor, Gauges gauges) {
    this.supervisor = supervisor;
    this.gauges = gauges;
    dialect = gauges.dialect();
  }

  /** Returns the node's rows for {@code status}. */
  public List<Table> status(Node node) {
    Optional<SupervisorReport> found = supervisor.report(node);
    if (found.isEmpty()) {
      return List.of(
          supervisor.unit().statusRow(node, supervisor.unit().state(node).summary(), ""));
    }
    SupervisorReport report = found.get();
    boolean serves = report.open() && node.isHead();
    Table service =
        supervisor
            .unit()
            .statusRow(
                node, report.phase(), serves ? dialect.getString("role") : report.text("detail"));
    if (!node.isHead()) {
      return List.of(service);
    }
    ServerClient client = new ServerClient(supervisor, node);
    List<String> paths = new ArrayList<>(List.of(path("version"), path("context")));
    paths.addAll(counters());
    Pages pages = client.get(serves ? paths : List.of());
    return dialect.has("running")
        ? List.of(service, servers(pages), activity(client, pages))
        : List.of(service, servers(pages));
  }

  public boolean serving(Node head) {
    return state(head).isUsable();
  }

  public ModelServer.Condition condition(Node head) {
    int nodes = Json.list(supervisor.config(head), "nodes", String.class).size();
    return new ModelServer.Condition(state(head), Math.max(1, nodes));
  }

  /**
   * Also asks the supervisor, because a server can report itself healthy after it has lost its
   * workers.
   */
  private ModelServer.State state(Node head) {
    Optional<SupervisorReport> report = supervisor.report(head);
    if (report.filter(SupervisorReport::open).isPresent()
        && (!dialect.getBoolean("healthPage", true)
            || new ServerClient(supervisor, head).get(List.of(HEALTH)).answered(HEALTH))) {
      return ModelServer.State.SERVING;
    }
    if (report.filter(SupervisorReport::resting).isPresent()) {
      return ModelServer.State.UNLOADED;
    }
    return report.filter(SupervisorReport::starting).isPresent()
        ? ModelServer.State.LOADING
        : ModelServer.State.FAILED;
  }

  /**
   * Whether the server works. If the supervisor gives no verdict, an ordinary short request
   * decides.
   */
  public boolean working(Node head) {
    Optional<SupervisorReport> report = supervisor.report(head);
    if (report.filter(found -> found.phase().equals("serving")).isEmpty()) {
      return report
          .filter(found -> found.resting() || (found.onDemand() && found.starting()))
          .isPresent();
    }
    if (supervisor.knowsWorks(head)) {
      Output verdict =
          head.probe(
              Command.of(supervisor.command("works"))
                  .with(Integer.toString(SECONDS_FOR_WORK))
                  .withTimeout(PATIENCE));
      if (verdict.ok() || verdict.exitCode() == NO_WORK) {
        return verdict.ok();
      }
    }
    return head.probe(Command.of(supervisor.command("complete")).withTimeout(PATIENCE)).ok();
  }

  /**
   * Returns the endpoint. {@code name} is the model's name in the settings, which is used if the
   * server does not answer.
   */
  public ModelServer.Endpoint endpoint(Node head, ServerSettings settings, String name) {
    ServerClient client = new ServerClient(supervisor, head);
    Optional<String> noChat = supervisor.task(head).note();
    Pages pages = client.get(List.of(path("model"), path("context")));
    return new ModelServer.Endpoint(
        settings.listen().equals(Listeners.EVERY_ADDRESS) ? "127.0.0.1" : settings.listen(),
        settings.port(),
        lookUp(pages, "model").orElse(name),
        settings.apiKey().isPresent(),
        noChat.map(List::of).orElseGet(() -> gauges.limits(client)),
        pages.value(Integer.class, dialect.getArray("context")).orElse(0),
        noChat.isEmpty() && dialect.getBoolean("chatPage"));
  }

  private Table servers(Pages pages) {
    return Table.of(
            "servers",
            "Server",
            Table.text("engine", "Engine"),
            Table.number("context", "Context"),
            Table.text("image", "Image"),
            Table.text("commit", "Model commit"))
        .row(
            (dialect.getString("engine") + " " + lookUp(pages, "version").orElse("")).strip(),
            lookUp(pages, "context").orElse(""),
            first(IMAGE, pages.command()),
            first(COMMIT, pages.command()));
  }

  private Table activity(ServerClient client, Pages pages) {
    Optional<Double> running = pages.metric(dialect.getString("running"));
    return Table.of(
            "activity",
            "Activity",
            Table.number("requestsRunning", "Requests"),
            Table.number("requestsWaiting", "Waiting"),
            Table.number("tokensPerSecond", "Tokens/s"),
            Table.number("cachePercent", "Cache %"))
        .row(
            cell("%.0f", running),
            cell("%.0f", pages.metric(dialect.getString("waiting"))),
            cell(
                "%.1f",
                running.flatMap(count -> count == 0 ? Optional.of(0.0) : rate(client, pages))),
            cell("%.1f", gauges.cacheShare(pages).map(share -> 100 * share)));
  }

  /**
   * Measures the token rate over the next second. That delay is worthwhile only for a busy server.
   */
  private Optional<Double> rate(ServerClient client, Pages before) {
    Pages after = client.getAfter(1, counters());
    return generated(before)
        .flatMap(then -> generated(after).map(now -> Math.max(0, now - then)))
        .map(tokens -> tokens / (after.at() - before.at()));
  }

  private Optional<Double> generated(Pages pages) {
    return pages
        .metric(dialect.getString("generated"))
        .map(counted -> counted + gauges.uncountedTokens(pages));
  }

  private List<String> counters() {
    List<String> paths = new ArrayList<>(gauges.morePages());
    paths.add(Pages.METRICS);
    return paths;
  }

  private String path(String what) {
    return dialect.getArray(what).getString(0);
  }

  private Optional<String> lookUp(Pages pages, String what) {
    return pages.value(Object.class, dialect.getArray(what)).map(String::valueOf);
  }

  private static String cell(String format, Optional<Double> number) {
    return number.map(value -> String.format(Locale.ROOT, format, value)).orElse("");
  }

  private static String first(Pattern pattern, String text) {
    Matcher found = pattern.matcher(text);
    return found.find() ? found.group(1) : "";
  }
}
