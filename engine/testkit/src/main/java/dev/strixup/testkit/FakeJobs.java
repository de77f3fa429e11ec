package dev.strixup.testkit;

import dev.strixup.api.Command;
import dev.strixup.api.Output;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The toolkit's jobs on a fake node: a job's command runs when the test advances time. */
final class FakeJobs {
  private static final int LOG_TAIL = 8192;

  private record Running(String inputs, Command command) {}

  private record Ended(String inputs, Output output) {}

  private final FakeNode node;
  private final Map<String, Running> running = new TreeMap<>();
  private final Map<String, Ended> ended = new TreeMap<>();

  private FakeJobs(FakeNode node) {
    this.node = node;
  }

  static void install(FakeNode node) {
    FakeJobs jobs = new FakeJobs(node);
    node.on("job.sh", jobs::control).withTime(jobs::finish).atBoot(jobs::lose);
  }

  private Output control(Command command) {
    List<String> arguments = command.arguments();
    String name = arguments.get(2);
    String inputs = arguments.get(3);
    switch (arguments.get(1)) {
      case "start" -> {
        ended.remove(name);
        running.putIfAbsent(name, new Running(inputs, work(command)));
        node.state().put("job " + name, "running");
      }
      case "discard" -> {
        running.remove(name);
        ended.remove(name);
        node.state().remove("job " + name);
      }
      default -> {
        return Program.prints(state(name, inputs));
      }
    }
    return Program.prints("");
  }

  private String state(String name, String inputs) {
    if (running.containsKey(name)) {
      return "RUNNING 0 0\n";
    }
    Ended job = ended.get(name);
    if (job == null || !job.inputs().equals(inputs)) {
      return "NOT_STARTED 0 0\n";
    }
    Output output = job.output();
    String log = (output.stdout() + output.stderr()).replace('\r', '\n');
    return "%s %d 0\n%s"
        .formatted(
            output.ok() ? "SUCCEEDED" : "FAILED",
            output.exitCode(),
            log.substring(Math.max(0, log.length() - LOG_TAIL)));
  }

  private static Command work(Command start) {
    List<String> words = start.arguments().subList(5, start.arguments().size());
    boolean script = words.size() > 3 && words.subList(0, 2).equals(List.of("bash", "-c"));
    Command work = Command.of(script ? words.subList(3, words.size()) : words);
    return (start.root() ? work.asRoot() : work).withInput(start.input());
  }

  private void finish() {
    running.forEach(
        (name, job) -> ended.put(name, new Ended(job.inputs(), node.execute(job.command()))));
    lose();
  }

  private void lose() {
    running.keySet().forEach(name -> node.state().remove("job " + name));
    running.clear();
  }
}
