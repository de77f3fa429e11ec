package dev.strixup.serving;

import com.grack.nanojson.JsonObject;
import com.grack.nanojson.JsonWriter;
import dev.strixup.api.Command;
import dev.strixup.api.Node;
import dev.strixup.api.Removal;
import dev.strixup.toolkit.Job;
import dev.strixup.toolkit.Json;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * The checksums that nodes have computed since a model failed.
 *
 * @param failure identifies the failure; checksums computed for any other failure are ignored
 */
record Checksums(ServerNames names, String failure) {
  private static final String JOB = "checksums";

  /**
   * One file on one node.
   *
   * @param own whether this is the user's own file, outside the cache
   * @param expected the checksum that it should have; empty if that is not known
   * @param sum the computed checksum; empty until it has been computed
   * @param current whether the file is unchanged since its checksum was computed
   * @param seen whether the file was read for this failure, even if it has changed since
   * @param edited whether it was written to after it entered the cache
   */
  record Copy(
      Node node,
      ModelFile file,
      String path,
      boolean own,
      String expected,
      String sum,
      boolean current,
      boolean seen,
      boolean edited) {
    Copy expecting(String digest) {
      return new Copy(node, file, path, own, digest, sum, current, seen, edited);
    }

    boolean damaged() {
      return current && differs();
    }

    /** Whether the file was damaged and a transfer has replaced it. */
    boolean replaced() {
      return !own && !current && !edited && differs();
    }

    boolean unchecked() {
      return !current && !replaced();
    }

    private boolean differs() {
      return !expected.isEmpty() && !sum.isEmpty() && !sum.equals(expected);
    }
  }

  /**
   * Returns the checksums that a node has recorded for the files in a folder, without reading the
   * files.
   */
  List<Copy> status(Node node, String folder, List<ModelFile> files, boolean own) {
    List<String> paths = files.stream().map(file -> folder + "/" + file.name()).toList();
    String input = JsonWriter.string(paths.stream().map(path -> Map.of("path", path)).toList());
    JsonObject answer =
        Json.object(node.read(program("status").withInput(input))).orElseGet(JsonObject::new);
    List<JsonObject> found = Json.list(answer, "files", JsonObject.class);
    return IntStream.range(0, found.size())
        .mapToObj(i -> copy(node, files.get(i), paths.get(i), own, found.get(i)))
        .toList();
  }

  /**
   * Returns the job that computes checksums. Its state does not depend on which files are given.
   */
  Job job(List<Copy> copies) {
    return new Job(names.numbered(JOB), program("compute").withInput(input(copies)));
  }

  Command forget(List<Copy> copies) {
    return program("forget").withInput(input(copies));
  }

  static Removal removal(ServerNames names, Node node, Removal.Depth depth) {
    return new Checksums(names, "").job(List.of()).removal(node, depth);
  }

  private static Copy copy(Node node, ModelFile file, String path, boolean own, JsonObject found) {
    boolean listed = !file.digest().equals(ModelFile.NO_DIGEST);
    return new Copy(
        node,
        file,
        path,
        own,
        listed ? file.digest() : found.getString("digestInName", ""),
        found.getString("sum", ""),
        found.getBoolean("current"),
        found.getBoolean("seen"),
        found.getBoolean("edited") && !own);
  }

  private static String input(List<Copy> copies) {
    return JsonWriter.string(
        copies.stream()
            .map(each -> Map.of("path", each.path(), "digest", each.expected()))
            .toList());
  }

  private Command program(String verb) {
    return Command.of(
        "python3", "-Ic", Command.resource(Checksums.class, "checksums.py"), verb, failure);
  }
}
