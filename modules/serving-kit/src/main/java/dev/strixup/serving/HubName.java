package dev.strixup.serving;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import java.net.URLDecoder;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A model on the hub, in any of the forms that users write: its id, the URL of one of its pages or
 * files, or a name with an Ollama or RamaLama prefix.
 *
 * @param revision the revision in the URL; empty if there is none
 * @param part the quantisation after a colon, or the file or folder that an address names; may be
 *     empty
 */
public record HubName(String repository, String revision, String part) {
  private static final String PUBLIC_HUB =
      "(https?://)?(www\\.)?(huggingface|hf)\\.co/(models/)?|(hf|huggingface)://(hf\\.co/)?";

  private static final Pattern NAME =
      Pattern.compile(
          ("(?<repository>(?:%1$s/)?%1$s)(?::(?<tag>[^:]+)"
                  + "|/(?:tree|blob|resolve)/(?<revision>refs/pr/\\d+|[^/]+)(?:/(?<path>.+?))?"
                  + "|/(?<file>.+\\.gguf))?/?")
              .formatted(SettingChecks.NAME));

  private static final Pattern SHOWN_FILE = Pattern.compile("[?&]show_file_info=([^&#]+)");
  private static final Pattern OTHER_HOST = Pattern.compile("(?i)(https?://[\\w.:-]+)/.*");

  /** Whether the text is a path on the head rather than a name on the hub. */
  public static boolean isPath(String typed) {
    return typed.matches("~?/\\P{Cntrl}+");
  }

  /**
   * Parses a name, and returns empty if it has none of the known forms. A URL must be on the public
   * hub or on {@code hub}.
   */
  public static Optional<HubName> parse(String typed, String hub) {
    String host = hub.replaceFirst("^https?://", "");
    // A one-word host needs its scheme, because it would otherwise look like an organisation.
    String own = "(https?://)" + (host.matches("[\\w-]+") ? "" : "?") + Pattern.quote(host) + "/";
    String name = typed.strip().replaceFirst("(?i)^(" + PUBLIC_HUB + "|" + own + ")", "");
    Matcher other = OTHER_HOST.matcher(name);
    // The hub receives the token, so a pasted URL must never change which hub is used.
    SettingChecks.require(
        !other.matches(),
        "model",
        "This address is not on the hub, which is " + hub,
        "If that host mirrors the hub, add \"hub: %s\". Otherwise download the model to the head, and give its path."
            .formatted(other.matches() ? other.group(1) : ""));
    Matcher parts =
        NAME.matcher(
            name.replaceFirst("[?#].*|\\.git$", "").replaceFirst("^([^/]+/[^/@]+)@", "$1/tree/"));
    if (!parts.matches() || name.matches(".*%(?!\\p{XDigit}{2}).*")) {
      return Optional.empty();
    }
    Matcher shown = SHOWN_FILE.matcher(name);
    String part =
        shown.find()
            ? shown.group(1)
            : group(parts, "tag") + group(parts, "file") + group(parts, "path");
    return Optional.of(
        new HubName(parts.group("repository"), decoded(group(parts, "revision")), decoded(part)));
  }

  /**
   * Returns the revision to serve. {@code main} in a URL does not override the setting, because it
   * is the page that users normally copy.
   */
  public String revisionBeside(String setting) {
    if (revision.isEmpty() || revision.equals("main")) {
      return setting;
    }
    SettingChecks.require(
        setting.equals("main") || setting.equals(revision),
        "revision",
        "The model's address names the revision %s, but this setting is %s"
            .formatted(revision, setting),
        "Keep only one of the two.");
    return revision;
  }

  private static String group(Matcher parts, String name) {
    return requireNonNullElse(parts.group(name), "");
  }

  private static String decoded(String text) {
    return URLDecoder.decode(text.replace("+", "%2B"), UTF_8);
  }
}
