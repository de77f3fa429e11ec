# The reboot module doubles its pause after each try, and so oversleeps a quick boot.
- name: Reboot
  ansible.builtin.command: systemd-run --no-block systemctl reboot
  changed_when: true
  ignore_unreachable: true

- name: Wait for the node
  ansible.builtin.wait_for_connection:
    delay: 1
    sleep: 0
    connect_timeout: 1

- name: Prove the reboot by the running kernel's arguments
  ansible.builtin.command: grep -qF '{{ kernel_arguments | join(" ") }}' /proc/cmdline
  changed_when: false
