package dev.strixup.runtime.trust;

import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListSet;

/** The secrets that one run or command has read, to be blanked in what it tells people. */
public final class Secrets {
  static final String BLANK = "[secret]";

  private static final Set<Secrets> ALL =
      Collections.synchronizedSet(Collections.newSetFromMap(new WeakHashMap<>()));

  /** The longest first, since one may hold another. */
  private final Set<String> known =
      new ConcurrentSkipListSet<>(
          Comparator.comparingInt(String::length)
              .reversed()
              .thenComparing(Comparator.naturalOrder()));

  private final Set<String> inTheClear = ConcurrentHashMap.newKeySet();

  Secrets() {
    ALL.add(this);
  }

  /** For the log, which all runs and commands of a process share. */
  public static String redactAny(String text) {
    String safe = text;
    for (Secrets secrets : List.copyOf(ALL)) {
      safe = secrets.redact(safe);
    }
    return safe;
  }

  /** Never for a value that is acted on: a secret may be any word, such as part of an address. */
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

  /** Notes text that is shown anyway, so that a short secret which is a word of it garbles none. */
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
