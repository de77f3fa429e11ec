package dev.strixup.runtime.daemon;

import dev.strixup.api.Output;
import dev.strixup.runtime.CannotContinue;
import dev.strixup.runtime.Home;
import dev.strixup.ssh.LocalProgram;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * Checks that a {@code temporal} program can open the database. The server neither migrates nor
 * checks its tables, which change between minor releases, so the wrong version may start and fail
 * later.
 */
final class DatabaseVersion {
  private static final Pattern RELEASE = Pattern.compile("Server (\\d+\\.\\d+)\\.");

  private DatabaseVersion() {}

  /** Returns the version that made the database, or that is about to make it. */
  static String require(Home home, String program, Optional<ServerRecord> last) {
    Output version = LocalProgram.run(program, "--version");
    if (!version.ok() || release(version.text()).isEmpty()) {
      throw new CannotContinue(
          program + " does not report the version of a Temporal server",
          version.tail(),
          "If STRIXUP_TEMPORAL names it, correct or unset that. Otherwise delete the file, and"
              + " strixup installs it again.");
    }
    Path database = home.engine(ServerRecord.DATABASE);
    if (last.isEmpty() || Files.notExists(database)) {
      return version.text();
    }
    String createdBy = last.get().createdBy();
    if (release(createdBy).isPresent() && !release(createdBy).equals(release(version.text()))) {
      throw new CannotContinue(
          "The engine's database, " + database + ", was made by another version of Temporal",
          "It was made by %s, and last opened by %s.\n%s is %s."
              .formatted(createdBy, last.get().program(), program, version.text()),
          "Nothing was changed. Set STRIXUP_TEMPORAL to a temporal program with Server "
              + release(createdBy).get()
              + ". Or run strixup engine stop, and move the database and any temporal.db-* beside it"
              + " away. That loses open runs, timelines and the watch; the nodes keep serving.");
    }
    return createdBy;
  }

  private static Optional<String> release(String version) {
    return RELEASE.matcher(version).results().map(found -> found.group(1)).findFirst();
  }
}
