package dev.strixup.packages;

import dev.strixup.cli.command.RootCommand;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import picocli.AutoComplete;
import picocli.CommandLine;
import picocli.codegen.docgen.manpage.ManPageGenerator;

/** Writes the completion script, and the manual pages' sources, from the commands' own help. */
public final class ShellHelp {
  private ShellHelp() {}

  /** The argument is the folder to write to. */
  public static void main(String... arguments) throws IOException {
    Path folder = Files.createDirectories(Path.of(arguments[0]));
    CommandLine commands = RootCommand.tree();
    Files.writeString(folder.resolve("strixup.bash"), AutoComplete.bash("strixup", commands));
    headExamples(commands);
    ManPageGenerator.generateManPage(
        folder.resolve("asciidoc").toFile(), null, new boolean[0], true, commands.getCommandSpec());
  }

  /** The generator leaves out a footer that has no heading of its own. */
  private static void headExamples(CommandLine command) {
    CommandLine.Model.UsageMessageSpec help = command.getCommandSpec().usageMessage();
    String footer = String.join("%n", help.footer()).replaceFirst("^%nExamples?:%n", "");
    help.footerHeading("Examples").footer(footer.split("%n", -1));
    command.getSubcommands().values().forEach(ShellHelp::headExamples);
  }
}
