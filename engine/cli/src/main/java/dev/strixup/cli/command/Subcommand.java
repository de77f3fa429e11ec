package dev.strixup.cli.command;

import picocli.CommandLine.Option;

/**
 * The base class of every command below the root. A command that only groups others extends it
 * directly.
 */
abstract class Subcommand {
  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Show this help.")
  boolean help;
}
