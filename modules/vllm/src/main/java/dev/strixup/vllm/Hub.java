package dev.strixup.vllm;

import com.grack.nanojson.JsonObject;
import dev.strixup.api.Command;
import dev.strixup.api.Inspection;
import dev.strixup.api.Node;
import dev.strixup.api.Output;
import dev.strixup.api.Problem;
import dev.strixup.api.StepFailure;
import dev.strixup.toolkit.Json;
import dev.strixup.toolkit.NodeFiles;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The Hugging Face Hub, asked from the head, which is the node that will download. */
record Hub(Node head, String url, String token) {
  private static final int UNREACHABLE = 0;

  /** An answer; the status is 0 if there was none. */
  record Answer(int status, String body) {
    boolean ok() {
      return status == 200;
    }

    boolean outOfReach() {
      return status == UNREACHABLE || status == 429 || status >= 500;
    }
  }

  static Hub of(Inspection<VllmSettings> inspection) {
    VllmSettings settings = inspection.settings();
    String token =
        settings.hfToken().map(secret -> Secrets.word(inspection, secret, "hf-token")).orElse("");
    return new Hub(inspection.head(), settings.hub(), token);
  }

  /** The model at a revision. One that the head's cache holds keeps the commit it has there. */
  Model describe(String id, String revision) {
    String wanted =
        NodeFiles.USER
            .read(head, Model.repository(id) + "/refs/" + revision)
            .map(String::strip)
            .filter(Hub::isCommit)
            .orElse(revision);
    Answer answer = info(id, wanted);
    if (!answer.ok()) {
      return Model.read(head, id, wanted, Model.snapshot(id, wanted))
          .orElseThrow(() -> new StepFailure(refusal(id, wanted, answer)));
    }
    JsonObject info = Json.object(answer.body()).orElseGet(JsonObject::new);
    String commit = info.getString("sha", "");
    List<ModelFile> files = files(info);
    if (!isCommit(commit)
        || ModelFile.weightBytes(files) == 0
        || files.stream().noneMatch(file -> file.name().equals("config.json"))) {
      throw new StepFailure(
          new Problem(
              id + " has no config.json with .safetensors or PyTorch weights beside it",
              url + "/" + id,
              "Choose a model in the Transformers layout. GGUF repositories do not work."));
    }
    JsonObject config =
        Model.readConfig(head, Model.snapshot(id, commit)).orElseGet(() -> config(id, commit));
    return new Model(id, commit, files, config);
  }

  Answer info(String id, String revision) {
    return get(
        url + "/api/models/" + id + "/revision/" + revision.replace("/", "%2F") + "?blobs=true");
  }

  static List<ModelFile> files(JsonObject info) {
    List<ModelFile> files = new ArrayList<>();
    for (JsonObject sibling : Json.list(info, "siblings", JsonObject.class)) {
      String digest =
          sibling.get("lfs") instanceof JsonObject large
              ? large.getString("sha256", "")
              : sibling.getString("blobId", "");
      files.add(
          new ModelFile(
              sibling.getString("rfilename", ""),
              sibling.getLong("size"),
              digest.matches("[0-9a-f]{40}|[0-9a-f]{64}") ? digest : ModelFile.NO_DIGEST));
    }
    return ModelFile.needed(files);
  }

  /** Why the model's files cannot be had, if they cannot. A gate guards every file alike. */
  Optional<Problem> barrier(Model model) {
    Answer answer = get(fileUrl(model.id(), model.commit(), "config.json"));
    return answer.ok() ? Optional.empty() : Optional.of(gate(model.id(), model.commit(), answer));
  }

  /** The names that {@link ModelFile#needed} lets pass have only their spaces to be escaped. */
  String fileUrl(String id, String commit, String name) {
    return url + "/" + id + "/resolve/" + commit + "/" + name.replace(" ", "%20");
  }

  Answer get(String address) {
    Output output =
        head.probe(
            Command.of("curl", "--disable", "--silent", "--show-error", "--location", "--globoff")
                .with("--connect-timeout", "15", "--max-time", "60", "--header", "@-")
                .with("--write-out", "\\n%{http_code}", "--url", address)
                .withInput(token.isEmpty() ? "" : "Authorization: Bearer " + token));
    int end = output.stdout().lastIndexOf('\n');
    String status = output.stdout().substring(end + 1);
    return output.ok() && end >= 0 && status.matches("\\d{3}")
        ? new Answer(Integer.parseInt(status), output.stdout().substring(0, end))
        : new Answer(UNREACHABLE, output.stderr().strip());
  }

  @Override
  public String toString() {
    return url;
  }

  private JsonObject config(String id, String commit) {
    Answer answer = get(fileUrl(id, commit, "config.json"));
    if (!answer.ok()) {
      throw new StepFailure(gate(id, commit, answer));
    }
    return Model.parseConfig(answer.body())
        .orElseThrow(
            () ->
                new StepFailure(
                    new Problem(
                        "The config.json of " + id + " is not JSON",
                        evidence(answer),
                        "Choose another vllm.revision.")));
  }

  private Problem gate(String id, String commit, Answer answer) {
    String page = url + "/" + id;
    if (answer.status() == 401) {
      return new Problem(
          id
              + " is gated, and "
              + (token.isEmpty() ? "no token is given" : "the hub does not accept the token"),
          evidence(answer),
          "Accept its licence at "
              + page
              + ", make a read token, and name it in the cluster file: vllm.hf-token: {file: PATH}.");
    }
    if (answer.status() == 403) {
      return new Problem(
          id + " is gated, and its licence is not accepted for the token's account",
          evidence(answer),
          "Accept it at "
              + page
              + " and wait for any review. A fine-grained token also needs leave to read gated repositories.");
    }
    return refusal(id, commit, answer);
  }

  private Problem refusal(String id, String revision, Answer answer) {
    if (answer.outOfReach()) {
      return new Problem(
          "The head gets no answer from the hub at " + url,
          evidence(answer),
          "Check the head's network and vllm.hub, or try again later.");
    }
    return new Problem(
        "The hub shows no model " + id + " at the revision " + revision,
        evidence(answer),
        "Check vllm.model and vllm.revision. A private model needs a valid vllm.hf-token, and a folder an absolute path.");
  }

  private static String evidence(Answer answer) {
    String body = answer.body().strip();
    return (answer.status() == UNREACHABLE ? "" : "HTTP " + answer.status() + ": ")
        + body.substring(0, Math.min(300, body.length()));
  }

  private static boolean isCommit(String text) {
    return text.matches("[0-9a-f]{40}");
  }
}
