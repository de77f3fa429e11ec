package dev.strixup.vllm;

import dev.strixup.api.Change;
import dev.strixup.api.Command;
import dev.strixup.api.Finding;
import dev.strixup.api.Node;
import dev.strixup.api.Problem;
import dev.strixup.api.Removal;
import dev.strixup.toolkit.Job;
import dev.strixup.toolkit.Space;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** A job that brings some of a model's files into a node's cache, resuming and verifying. */
record Transfer(Model model, List<ModelFile> files, String summary) {
  private static final String JOB = "weights";

  /**
   * Follows the job to its end.
   *
   * @param sources for each file a URL, a path, or HOST:PATH
   */
  Finding pursue(
      Node node,
      Function<ModelFile, String> sources,
      String sshConfig,
      Supplier<String> token,
      String remedy) {
    // The files alone decide, so that weights which are there need neither a source nor a token.
    if (Holdings.of(node, model).hasAll(files)) {
      return Finding.satisfied();
    }
    Command command =
        Command.script(
                Transfer.class,
                "transfer.sh",
                Model.repository(model.id()),
                model.commit(),
                sshConfig)
            .with(
                files.stream()
                    .flatMap(
                        file ->
                            Stream.of(
                                file.name(), "" + file.size(), file.digest(), sources.apply(file)))
                    .toList())
            .withInput(token.get());
    Job job = new Job(JOB, command);
    return job.pursue(
        node,
        summary,
        () ->
            Holdings.of(node, model).hasAll(files)
                ? Optional.of(Finding.satisfied())
                : Optional.empty(),
        state ->
            job.hasOtherInputs(node)
                ? Finding.drift(Change.of("Stop the transfer of another model", job.discard()))
                : progress(node),
        state ->
            new Problem(
                summary + ": it did not complete",
                state.tail(),
                remedy + " What has arrived is kept."));
  }

  static Removal removal(Node node, Removal.Depth depth) {
    Removal removal = new Job(JOB, Command.of("transfer.sh")).removal(node, depth);
    return depth == Removal.Depth.PURGE && node.probe(Command.of("test", "-e", Model.CACHE)).ok()
        ? removal.leaving(
            "the weights in ~/"
                + Model.CACHE
                + ", and compiled kernels in ~/.cache/vllm, ~/.cache/triton and ~/.aiter")
        : removal;
  }

  private Finding progress(Node node) {
    long total = files.stream().mapToLong(ModelFile::size).sum();
    long done = total - Holdings.of(node, model).missingBytes(files);
    return Finding.waiting(
            "%s: %s of %s".formatted(summary, Space.inWords(done), Space.inWords(total)))
        .at((double) done / Math.max(1, total));
  }
}
