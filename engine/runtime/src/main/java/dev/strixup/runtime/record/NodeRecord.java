package dev.strixup.runtime.record;

import dev.strixup.api.Command;
import dev.strixup.api.ConnectionLost;
import dev.strixup.api.Output;
import dev.strixup.api.Problem;
import dev.strixup.api.StepFailure;
import dev.strixup.runtime.cluster.Cluster;
import dev.strixup.runtime.nodes.NodeLock;
import dev.strixup.ssh.Connection;
import java.time.Duration;
import java.util.List;
import org.apache.commons.lang3.math.NumberUtils;

/** One node's copy of the record, and its part of the lease. {@code record.sh} manages both. */
record NodeRecord(Cluster.Member member, Connection connection) {
  static final String RECORD = "record.json";
  static final String RESULTS = "bench.jsonl";

  /** Stands for no holder, and for the checksum of a file that is missing. */
  static final String NONE = "-";

  private static final int DENIED = 199;

  /**
   * A snapshot of a node's lease and files, without the files' content.
   *
   * @param holder the run that has the lease
   * @param age how long ago the lease was renewed
   * @param record the checksum of the record file
   * @param results the checksum of the benchmark results file
   * @param self the login by which the record knows this node
   */
  record Look(
      NodeRecord node, String holder, Duration age, String record, String results, String self) {}

  Look look() {
    List<String> lines = read(script("look")).lines().toList();
    if (lines.size() < 5) {
      throw failure(new Output(1, "", String.join("\n", lines)));
    }
    Duration age = Duration.ofSeconds(NumberUtils.toLong(lines.get(1)));
    return new Look(this, lines.get(0), age, lines.get(2), lines.get(3), lines.get(4));
  }

  String read(String file) {
    return read(script("read", file));
  }

  /**
   * Tries without sudo first. The user who wrote the record can read it, so {@code status} needs no
   * password.
   */
  private String read(Command command) {
    Output output = connection.run(command);
    return output.ok() ? output.stdout() : asRoot(command).stdout();
  }

  /** Takes the lease, unless the holder or the record has changed since the snapshot. */
  void take(String run, Look seen) {
    asRoot(script("take", run, seen.holder(), seen.record()));
  }

  void renew(String run) {
    asRoot(script("renew", run));
  }

  void write(String run, String text) {
    asRoot(script("write", run, member.login()).withInput(text));
  }

  void writeResults(String text) {
    asRoot(script("write-results").withInput(text));
  }

  void release(String run) {
    asRoot(script("release", run));
  }

  /** Releases the lease, and takes the node out of the cluster. */
  void remove(String run) {
    asRoot(script("remove", run));
  }

  private Output asRoot(Command command) {
    Output output = connection.run(command.asRoot());
    if (output.exitCode() == DENIED) {
      throw new ConnectionLost("Another run is changing " + member.name());
    }
    if (output.exitCode() > NodeLock.KILLED) {
      throw new ConnectionLost(member.name() + " is ending its processes");
    }
    if (!output.ok()) {
      throw failure(output);
    }
    return output;
  }

  private StepFailure failure(Output output) {
    return new StepFailure(
        new Problem(
            "The cluster's record on " + member.name() + " cannot be read or written",
            output.tail(),
            "Check that the disk under " + NodeLock.RECORD_FOLDER + " is writable and not full."));
  }

  private static Command script(String... words) {
    return Command.script(NodeRecord.class, "record.sh", NodeLock.RECORD_FOLDER, NodeLock.FOLDER)
        .with(words);
  }
}
