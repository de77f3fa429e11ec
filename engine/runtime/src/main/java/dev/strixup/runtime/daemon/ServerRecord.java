package dev.strixup.runtime.daemon;

import dev.strixup.runtime.Checksum;
import dev.strixup.runtime.Home;
import dev.strixup.runtime.Json;
import dev.strixup.runtime.PrivateFiles;
import java.nio.file.Files;
import java.util.List;
import java.util.Optional;

/**
 * The saved details of the local server. The ports are those of the {@link Gate}. They are kept
 * across restarts, so that a bookmark of the UI keeps working.
 *
 * @param pid 0 if it was stopped, and negative while it is being started
 * @param createdBy the version that made the database, which no other version migrates
 */
record ServerRecord(int port, int uiPort, long pid, String program, String createdBy) {
  static final String DATABASE = "temporal.db";
  private static final String FILE = "server.json";

  /**
   * Reads the record. A lost or damaged record is rebuilt, from the server's process if that is
   * running.
   */
  static Optional<ServerRecord> read(Home home) {
    return Json.readFile(home.engine(FILE), ServerRecord.class)
        .filter(record -> record.port() != 0)
        .or(() -> search(home).map(server -> of(server).save(home)))
        .or(
            () ->
                Optional.of(new ServerRecord(0, 0, 0, "", "a version that is not known"))
                    .filter(unknown -> Files.exists(home.engine(DATABASE))));
  }

  /** Options that distinguish this state folder's server from every other process. */
  static List<String> mark(Home home) {
    return List.of("--profile", "strixup-" + Checksum.of(home.state().toString()).substring(0, 16));
  }

  Optional<ProcessHandle> process(Home home) {
    // A command that was killed while starting the server did not save the process id.
    return pid < 0
        ? search(home)
        : marks(home).stream().flatMap(m -> DetachedProcess.find(pid, m).stream()).findFirst();
  }

  static Optional<ProcessHandle> search(Home home) {
    return marks(home).stream()
        .flatMap(mark -> DetachedProcess.search("server", mark).stream())
        .findFirst();
  }

  static ServerRecord of(ProcessHandle server) {
    List<String> words = List.of(server.info().arguments().orElseThrow());
    return new ServerRecord(
        Integer.parseInt(words.get(words.indexOf("--port") + 1)),
        Integer.parseInt(words.get(words.indexOf("--ui-port") + 1)),
        server.pid(),
        server.info().command().orElse(""),
        "a version that is not known");
  }

  Ports ports() {
    return new Ports(port, uiPort);
  }

  ServerRecord with(Ports other) {
    return new ServerRecord(other.api(), other.ui(), pid, program, createdBy);
  }

  ServerRecord with(long other) {
    return new ServerRecord(port, uiPort, other, program, createdBy);
  }

  ServerRecord save(Home home) {
    PrivateFiles.write(home.engine(FILE), Json.write(this));
    return this;
  }

  /**
   * A server that the first release started has no mark, and is identified by the database's full
   * path.
   */
  private static List<String> marks(Home home) {
    return List.of(
        String.join(" ", mark(home)) + " ", "--db-filename " + home.engine(DATABASE) + " ");
  }
}
