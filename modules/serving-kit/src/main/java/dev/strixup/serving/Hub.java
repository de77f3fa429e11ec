package dev.strixup.serving;

import com.grack.nanojson.JsonObject;
import dev.strixup.api.Node;
import dev.strixup.toolkit.Json;
import dev.strixup.toolkit.Web;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A client for one model on the Hugging Face Hub. Requests are sent from the head, because the head
 * does the downloading.
 */
public final class Hub {
  private static final int MOST_PAGES = 100;
  private static final Pattern NEXT_PAGE =
      Pattern.compile("<[^>?]*\\?([^>\\s]*)>[^,<]*\\brel=\"?next\\b");

  private final Node head;
  private final ModelSource source;
  private final String token;

  /** With an empty token, requests are anonymous. */
  public Hub(Node head, ModelSource source, String token) {
    this.head = head;
    this.source = source;
    this.token = token;
  }

  /**
   * Returns a revision's commit and the files that the engine needs. The hub shows both even for a
   * gated model.
   */
  public Model list(String revision) throws HubRefusal {
    Model all = listAll(revision);
    return new Model(all.id(), all.commit(), source.choose(all.files()));
  }

  /** Returns a revision's commit and all of its files, whether or not the engine can use them. */
  public Model listAll(String revision) throws HubRefusal {
    Web.Answer answer = get(api("revision/" + revision.replace("/", "%2F") + "?blobs=true"));
    JsonObject info = Json.object(answer.body()).orElseGet(JsonObject::new);
    String commit = info.getString("sha", "");
    if (answer.status() != 200 || !Model.isCommit(commit)) {
      throw HubRefusal.ofModel(source, revision, answer);
    }
    List<JsonObject> siblings = Json.list(info, "siblings", JsonObject.class);
    // A mirror may list names only.
    List<ModelFile> files =
        siblings.stream().allMatch(sibling -> sibling.isNumber("size"))
            ? siblings.stream().map(each -> file(each, "rfilename", "blobId", "sha256")).toList()
            : tree(commit);
    return new Model(source.id(), commit, files.stream().filter(ModelFile::hasSafeName).toList());
  }

  /**
   * Returns a small file's text. Gating applies to all files alike, so success also proves access
   * to the model.
   */
  public String read(String commit, String name) throws HubRefusal {
    return body(get(source.fileUrl(commit, name)), commit);
  }

  /**
   * Returns the first bytes of a file that may be too large to read whole. Success also proves
   * access to the model.
   */
  public byte[] readStart(String commit, String name, int length) throws HubRefusal {
    Web.Answer answer = Web.getStart(head, source.fileUrl(commit, name), length, authorization());
    return Base64.getMimeDecoder().decode(body(answer, commit));
  }

  private List<ModelFile> tree(String commit) throws HubRefusal {
    List<ModelFile> files = new ArrayList<>();
    String query = "recursive=true";
    for (int page = 1; ; page++) {
      // Only the link's query is used, because a mirror may link to another host, which must not
      // get the token.
      Web.Answer answer = get(api("tree/" + commit + "?" + query));
      Optional<JsonObject> parsed = Json.object("{\"entries\": " + body(answer, commit) + "}");
      if (parsed.isEmpty() || page > MOST_PAGES) {
        throw HubRefusal.ofModel(source, commit, answer);
      }
      Json.list(parsed.get(), "entries", JsonObject.class).stream()
          .filter(entry -> entry.getString("type", "").equals("file"))
          .forEach(entry -> files.add(file(entry, "path", "oid", "oid")));
      Matcher next = NEXT_PAGE.matcher(answer.header("Link").orElse(""));
      if (!next.find()) {
        return files;
      }
      query = next.group(1);
    }
  }

  private static ModelFile file(JsonObject entry, String nameKey, String gitKey, String largeKey) {
    String digest =
        entry.get("lfs") instanceof JsonObject large
            ? large.getString(largeKey, "")
            : entry.getString(gitKey, "");
    return new ModelFile(
        entry.getString(nameKey, ""),
        entry.getLong("size"),
        digest.matches("[0-9a-f]{40}|[0-9a-f]{64}") ? digest : ModelFile.NO_DIGEST);
  }

  private String body(Web.Answer answer, String commit) throws HubRefusal {
    if (answer.status() != 200) {
      throw HubRefusal.ofFile(source, commit, answer, !token.isEmpty());
    }
    return answer.body();
  }

  private String api(String route) {
    return source.hub() + "/api/models/" + source.id() + "/" + route;
  }

  private Web.Answer get(String url) {
    return Web.get(head, url, authorization());
  }

  private String authorization() {
    return token.isEmpty() ? "" : "Authorization: Bearer " + token;
  }
}
