package dev.strixup.cli.command;

import picocli.CommandLine.Option;

/** A command that follows a run. */
abstract class FollowingCommand extends FileCommand {
  @Option(
      names = {"-v", "--verbose"},
      description = "Also show the steps that had nothing to do, and what each step found.")
  boolean verbose;

  @Override
  final boolean verbose() {
    return verbose;
  }
}
