package dev.strixup.runtime.trust;

import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListSet;

/** The secrets that one run or command has read, which are redacted from its output. */
public final class Secrets {
  static final String BLANK = "[secret]";

  private static final Set<Secrets> ALL =
      Collections.synchronizedSet(Collections.newSetFromMap(new WeakHashMap<>()));

  /** Sorted longest first, because one secret may contain another. */
  private final Set<String> known =
      new ConcurrentSkipListSet<>(
          Comparator.comparingInt(String::length)
              .reversed()
              .thenComparing(Comparator.naturalOrder()));

  private final Set<String> inTheClear = ConcurrentHashMap.newKeySet();

  Secrets() {
    ALL.add(this);
  }

  /**
   * Redacts every secret known in this process. Used for the log, which all runs and commands
   * share.
   */
  public static String redactAny(String text) {
    String safe = text;
    for (Secrets secrets : List.copyOf(ALL)) {
      safe = secrets.redact(safe);
    }
    return safe;
  }

  /**
   * Redacts text for display. Never use it on a value that code acts on, because a secret may be
   * any word, such as part of an address.
   */
  public String redact(String text) {
    String safe = text;
    for (String secret : known) {
      if (safe.contains(secret)) {
        safe =
            secret.length() > ShortSecret.LONGEST
                ? safe.replace(secret, BLANK)
                : new ShortSecret(secret).redact(safe, inTheClear);
      }
    }
    return safe;
  }

  /**
   * Registers text that is shown in the clear anyway. A short secret that matches a word of this
   * text is not redacted as a word, which would garble the output.
   */
  public void shownAnyway(String text) {
    inTheClear.add(text);
  }

  void add(String secret) {
    if (!secret.isEmpty()) {
      known.add(secret);
    }
  }

  public void forget() {
    known.clear();
  }
}
