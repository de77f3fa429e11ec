package dev.strixup.ssh;

import com.jcraft.jsch.UserInfo;
import org.jspecify.annotations.Nullable;

/**
 * Records the host's messages during a login, such as PAM's reason for refusing it. It declines
 * every prompt.
 */
final class Banner implements UserInfo {
  private volatile String text = "";
  private volatile boolean afterKeys;

  String text() {
    return text;
  }

  /**
   * Notes that key authentication begins. Later messages concern this account, and are not the
   * general banner.
   */
  void keysFollow() {
    afterKeys = true;
    text = "";
  }

  boolean afterKeys() {
    return afterKeys;
  }

  @Override
  public void showMessage(String message) {
    text = message.strip();
  }

  @Override
  public @Nullable String getPassphrase() {
    return null;
  }

  @Override
  public @Nullable String getPassword() {
    return null;
  }

  @Override
  public boolean promptPassword(String message) {
    return false;
  }

  @Override
  public boolean promptPassphrase(String message) {
    return false;
  }

  @Override
  public boolean promptYesNo(String message) {
    return false;
  }
}
