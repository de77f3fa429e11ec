package dev.strixup.cli.command;

import picocli.CommandLine.Option;

/** A command that starts a run. */
abstract class RunCommand extends FollowingCommand {
  @Option(
      names = {"-y", "--yes"},
      description = "Do not ask for confirmation.")
  boolean yes;
}
