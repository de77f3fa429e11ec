package dev.strixup.ssh;

import dev.strixup.api.Problem;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Why an account is unusable although its key is accepted, according to the message from sshd, PAM
 * or the shell.
 */
enum AccountFault {
  PASSWORD_EXPIRED(
      "password has expired|password change required|required to change your password",
      "The password of %s has expired, so sshd runs no command",
      "Log in to the node on a terminal with ssh, and set a new password."),
  ACCOUNT_EXPIRED(
      "account has expired",
      "The account %s has expired",
      "As root on the node, run: chage --expiredate -1 --inactive -1 %s"),
  LOCKED(
      "account (is |has been )?(temporarily )?locked",
      "The account %s is locked",
      "As root on the node, run: faillock --user %1$s --reset; usermod --unlock %1$s"),
  NO_LOGIN_SHELL(
      "account is currently not available",
      "The account %s has nologin as its shell",
      "As root on the node, run: usermod --shell /bin/bash %s");

  private final Pattern words;
  private final String problem;
  private final String remedy;

  AccountFault(String words, String problem, String remedy) {
    this.words = Pattern.compile(words, Pattern.CASE_INSENSITIVE);
    this.problem = problem;
    this.remedy = remedy;
  }

  /** The refusal that the text names, if it names one. */
  static Optional<Refusal> namedIn(String said, Endpoint endpoint) {
    return Stream.of(values())
        .filter(fault -> fault.words.matcher(said).find())
        .findFirst()
        .map(
            fault ->
                new Refusal(
                    Refusal.Kind.ACCOUNT,
                    new Problem(
                        fault.problem.formatted(endpoint),
                        said,
                        fault.remedy.formatted(endpoint.user()))));
  }

  /**
   * Explains a login that sshd ends after it receives the key. /etc/nologin may contain any text.
   */
  static Refusal barred(String said, Endpoint endpoint) {
    return namedIn(said, endpoint)
        .orElseGet(
            () ->
                new Refusal(
                    Refusal.Kind.ACCOUNT,
                    new Problem(
                        "The account " + endpoint + " is not allowed to log in now",
                        said.isEmpty() ? "sshd ended the login, and gave no reason." : said,
                        "As root on the node, delete /etc/nologin or /run/nologin if one exists. Otherwise sshd's journal names the rule that refused the login.")));
  }
}
