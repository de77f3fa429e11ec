import picocli.CommandLine;
import picocli.CommandLine.Command;

/** The least that a Java command line can cost: it loads picocli and prints its help. */
@Command(name = "help", description = "Does nothing.", mixinStandardHelpOptions = true)
public final class Help {
  private Help() {}

  public static void main(String[] arguments) {
    System.exit(new CommandLine(new Help()).execute(arguments));
  }
}
