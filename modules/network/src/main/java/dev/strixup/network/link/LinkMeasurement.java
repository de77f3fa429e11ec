package dev.strixup.network.link;

import dev.strixup.api.Command;
import dev.strixup.api.Output;
import dev.strixup.api.Problem;
import dev.strixup.api.Shell;
import dev.strixup.api.StepFailure;
import dev.strixup.network.Cidr;
import dev.strixup.network.Transport;
import dev.strixup.network.port.FabricEnd;
import dev.strixup.toolkit.Rules;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** Measures the link between two nodes by driving both its ends. */
record LinkMeasurement(Side client, Side server) {
  private static final Rules FAULTS = Rules.load(LinkMeasurement.class, "link-faults.json");
  private static final String PORT = "18515";
  private static final String TCP_PORT = "18516";
  private static final int MOST_SAMPLES = 5;

  /** In a run of less than 4 seconds, perftest excludes no margin from its message count. */
  private static final int SECONDS = 2;

  /** One end of the link. */
  record Side(Shell shell, FabricEnd end, String address, int mtu) {}

  LinkResult run() {
    Ping ping = new Ping(client.shell, client.address, server.shell, server.address);
    int mtu = Math.min(client.mtu, server.mtu);
    Output full = client.shell.probe(ping.full(mtu).asRoot());
    if (!full.ok()) {
      throw new StepFailure(ping.explain(mtu, full));
    }
    double tcpMicros =
        figure(ping.series(), client.shell.probe(ping.series()), Ping::roundTripMicros);
    double tcpGigabits =
        exchange(
            TCP_PORT,
            Command.of(
                "iperf3", "--server", "--one-off", "--bind", server.address, "--port", TCP_PORT),
            Command.of("iperf3", "--client", server.address, "--port", TCP_PORT)
                .with("--time", "1", "--format", "k", "--connect-timeout", "10000"),
            Iperf::gigabits);
    // RDMA is measured after TCP, because perftest would wait for minutes on a connection that is
    // dropped.
    Optional<LinkResult.Figures> rdma =
        client.end.transport().isRdma() ? Optional.of(rdma()) : Optional.empty();
    return new LinkResult(
        new RoundRobin.Pair(client.shell.index(), server.shell.index()),
        new LinkResult.Figures(tcpMicros, tcpGigabits),
        rdma);
  }

  private LinkResult.Figures rdma() {
    List<String> near = perftestOptions(client);
    List<String> far = perftestOptions(server);
    Command latency = Command.of("ib_send_lat");
    Command bandwidth = Command.of("ib_write_bw", "-D", String.valueOf(SECONDS), "--report_gbits");
    return new LinkResult.Figures(
        exchange(
            PORT,
            latency.with(far),
            latency.with(near).with(server.address),
            Perftest::typicalMicros),
        exchange(
            PORT,
            bandwidth.with(far),
            bandwidth.with(near).with(server.address),
            output -> Perftest.gigabits(output, SECONDS)));
  }

  private static List<String> perftestOptions(Side side) {
    FabricEnd end = side.end;
    Command options =
        Command.of("-d", end.rdmaDevice(), "-i", String.valueOf(end.rdmaPort()), "-p", PORT, "-F");
    if (end.transport() != Transport.ROCE) {
      return options.arguments();
    }
    Cidr address = Cidr.of(side.address);
    String gid =
        GidTable.index(side.shell.probe(GidTable.search(end, address)), end, address)
            .orElseThrow(
                () ->
                    new StepFailure(
                        new Problem(
                            side.shell.name() + " has lost its RoCE v2 GID for " + side.address,
                            "",
                            "Check that "
                                + end.name()
                                + " keeps its link and address, then try again.")));
    return options.with("-x", gid).arguments();
  }

  private double exchange(
      String port, Command serve, Command connect, Function<String, Optional<Double>> parser) {
    Output output = sample(port, serve, connect);
    for (int taken = 1;
        taken < MOST_SAMPLES
            && Perftest.lostItsClock(output.stderr())
            && read(output, parser).isEmpty();
        taken++) {
      output = sample(port, serve, connect);
    }
    return figure(connect, output, parser);
  }

  private Output sample(String port, Command serve, Command connect) {
    Command listen = Command.script(LinkMeasurement.class, "listen.sh", port).asRoot();
    Output started = server.shell.attempt(listen.with(serve.arguments()));
    if (!started.ok()) {
      throw failure(serve, started, server);
    }
    Output output = client.shell.attempt(connect);
    server.shell.run(listen);
    return output;
  }

  private double figure(Command command, Output output, Function<String, Optional<Double>> parser) {
    return read(output, parser).orElseThrow(() -> failure(command, output, client));
  }

  /** Ignores a result of zero, which means that the tool measured nothing. */
  private static Optional<Double> read(Output output, Function<String, Optional<Double>> parser) {
    return parser.apply(output.stdout()).filter(value -> output.ok() && value > 0);
  }

  private StepFailure failure(Command command, Output output, Side where) {
    String text = output.stdout() + output.stderr();
    String remedy =
        FAULTS.objects("faults").stream()
            .filter(fault -> fault.texts("signs").stream().anyMatch(text::contains))
            .map(fault -> fault.text("remedy"))
            .findFirst()
            .orElse("Fix the cause that the command's output names, then try again.");
    return new StepFailure(
        new Problem(
            "%s measured nothing between %s and %s"
                .formatted(command.arguments().get(0), client.shell.name(), server.shell.name()),
            where.shell.name() + "$ " + command + "\n" + output.tail(),
            remedy));
  }
}
