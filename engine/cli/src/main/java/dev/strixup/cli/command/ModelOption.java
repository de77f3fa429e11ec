package dev.strixup.cli.command;

import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** {@code --model}, for the commands that can work on one of several models. */
final class ModelOption {
  @Option(
      names = "--model",
      paramLabel = "NAME",
      description = "The model to use, if the cluster file has several under models.")
  @Nullable String name;
}
