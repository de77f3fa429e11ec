#!/bin/bash
# Prints the kernel arguments that update-grub would write now. Exit code 127: there is no such tool.
command -v update-grub >/dev/null || exit 127
for file in /etc/default/grub /etc/default/grub.d/*.cfg; do
  # shellcheck source=/dev/null
  if [[ -e $file ]]; then . "$file" >/dev/null; fi
done
echo "${GRUB_CMDLINE_LINUX-} ${GRUB_CMDLINE_LINUX_DEFAULT-}"
