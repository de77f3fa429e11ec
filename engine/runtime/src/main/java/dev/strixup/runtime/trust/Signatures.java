package dev.strixup.runtime.trust;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.strixup.runtime.Checksum;
import dev.strixup.runtime.Json;
import dev.strixup.workflows.bench.BenchPlan;
import dev.strixup.workflows.trial.TrialSpec;
import dev.strixup.workflows.tune.Candidate;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.Base64;
import java.util.SortedMap;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/**
 * Signatures made with the owner's key. Anyone who reaches the Temporal service can write anything
 * into a history, so the worker acts only on signed data.
 */
public final class Signatures {
  private final SecretKeySpec key;

  public Signatures(String key) {
    this.key = new SecretKeySpec(key.getBytes(UTF_8), "HmacSHA256");
  }

  /** Identifies the owner without revealing the key. */
  public String owner() {
    return Checksum.of(seal("owner")).substring(0, 12);
  }

  /** Workers of one owner share a queue, and see no other owner's work. */
  public String taskQueue() {
    return "strixup-" + owner();
  }

  /** Binds a manifest to one run, by the id that the run began with. */
  public String plan(String cluster, String firstRunId, String digest) {
    return seal("plan", cluster, firstRunId, digest);
  }

  /** A benchmark changes nothing, so its signature is not bound to a particular run. */
  public String bench(BenchPlan plan) {
    return seal("bench", Json.write(plan.sealed("")));
  }

  /** Binds a spec to one run. */
  public String spec(String workflowId, String runId, TrialSpec spec) {
    return seal("order", workflowId, runId, Json.write(spec.sealed("")));
  }

  /** Binds a candidate to one search. */
  public String candidate(TrialSpec spec, Candidate candidate) {
    return seal("candidate", spec.seal(), Json.write(candidate.sealed("")));
  }

  public String facts(String planSeal, String step, int node, SortedMap<String, String> values) {
    return seal("facts", planSeal, step, Integer.toString(node), Json.write(values));
  }

  public String reboot(String planSeal, int node, String bootId) {
    return seal("reboot", planSeal, Integer.toString(node), bootId);
  }

  public static boolean same(String expected, String given) {
    return MessageDigest.isEqual(expected.getBytes(UTF_8), given.getBytes(UTF_8));
  }

  private String seal(String... parts) {
    return Base64.getUrlEncoder().withoutPadding().encodeToString(Arrays.copyOf(code(parts), 18));
  }

  byte[] code(String... parts) {
    try {
      Mac mac = Mac.getInstance("HmacSHA256");
      mac.init(key);
      return mac.doFinal(Json.write(parts).getBytes(UTF_8));
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("Every JRE has HmacSHA256", e);
    }
  }
}
