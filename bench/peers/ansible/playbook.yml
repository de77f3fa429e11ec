# The end state of strixup's host, kernel and network modules, on Debian.
# Each task costs a Python start on the node, so there are no loops and no task that only looks
# where another can tell. The tag `thorough` adds strixup's order of reboots and its link test.
- name: Prepare the nodes of a cluster
  hosts: all
  become: true
  vars_files: [vars.yml]
  gather_facts: true
  gather_subset: ["!all", "!min", distribution, cmdline, ssh_pub_keys, hardware]

  tasks:
    - name: Require a supported system
      ansible.builtin.assert:
        that:
          - ansible_facts.distribution == "Debian"
          - ansible_facts.distribution_major_version | int >= 12
        quiet: true

    # This module also makes the folder. strixup would take its markers out of a shared file.
    - name: Keep the node awake
      ansible.builtin.blockinfile:
        path: /etc/systemd/sleep.conf.d/99-ansible.conf
        create: true
        block: "[Sleep]\nAllowSuspend=no\nAllowHibernation=no"
        mode: "644"

    - name: Install the packages
      ansible.builtin.apt:
        name: "{{ packages }}"
        update_cache: true
        cache_valid_time: 3600

    - name: Give the user the device groups and a key
      ansible.builtin.user:
        name: "{{ user }}"
        groups: [render, video, rdma]
        append: true
        generate_ssh_key: true
        ssh_key_type: ed25519
        ssh_key_file: "{{ key_file }}"
      register: account

    - name: Give the user subordinate ids
      ansible.builtin.shell: |
        for ids in subuid subgid; do
          grep -q '^{{ user }}:' /etc/$ids || { usermod --add-${ids}s 524288-589823 {{ user }} && echo added; }
        done
      register: subordinate_ids
      changed_when: "'added' in subordinate_ids.stdout"

    - name: Let the user's services linger
      ansible.builtin.command:
        cmd: loginctl enable-linger {{ user }}
        creates: /var/lib/systemd/linger/{{ user }}

    - name: See whether memlock can be raised, which it cannot in a container
      ansible.builtin.command: prlimit --memlock=unlimited true
      register: raising
      changed_when: false
      failed_when: false

    - name: Lift the memlock limit
      when: raising.rc == 0
      block:
        - name: Lift it for logins
          ansible.builtin.copy:
            dest: /etc/security/limits.d/99-strixup.conf
            content: "{{ user }} - memlock unlimited\n"
            mode: "644"

        - name: Lift it for the user's services
          community.general.ini_file:
            path: /etc/systemd/system/user@{{ account.uid }}.service.d/99-strixup.conf
            section: Service
            option: LimitMEMLOCK
            value: infinity
            no_extra_spaces: true
            mode: "644"
          notify: Reload systemd

    - name: Pin the peers' host keys
      ansible.builtin.template:
        src: known_hosts.j2
        dest: "{{ known_hosts }}"
        mode: "644"

    - name: Tell ssh how to reach the peers
      ansible.builtin.template:
        src: ssh_config.j2
        dest: "{{ ssh_config }}"
        mode: "644"

    - name: Let the peers' keys in
      ansible.posix.authorized_key:
        user: "{{ user }}"
        key: |
          {% for peer in peers %}
          from="{{ hostvars[peer].fabric_address }}" {{ hostvars[peer].account.ssh_public_key.split()[:2] | join(" ") }} strixup-peer
          {% endfor %}

    - name: Save the fabric's profile
      community.general.nmcli:
        conn_name: "{{ profile }}"
        type: ethernet
        ifname: "{{ fabric_interface }}"
        ip4: "{{ fabric_address }}/{{ fabric_prefix }}"
        never_default4: true
        method6: disabled
        mtu: "{{ fabric_mtu }}"
        zone: trusted
        autoconnect_priority: 100
        state: present
      notify: Activate the fabric's profile

    - name: Save the kernel arguments
      ansible.builtin.copy:
        dest: /etc/default/grub.d/zz-strixup.cfg
        content: |
          GRUB_CMDLINE_LINUX_DEFAULT="$GRUB_CMDLINE_LINUX_DEFAULT {{ kernel_arguments | join(' ') }}"
        mode: "644"
      notify: Rebuild the boot menu

    - name: Run the handlers before any reboot
      ansible.builtin.meta: flush_handlers

    - name: Reboot the first node before the others
      ansible.builtin.import_tasks: reboot.yml
      when: needs_reboot and goes_first
      tags: [never, thorough]

    - name: Reboot if the groups or the kernel arguments are not live
      ansible.builtin.import_tasks: reboot.yml
      when: needs_reboot and not goes_first

    - name: Send the next node a jumbo frame, and log in to it
      become: false
      ansible.builtin.shell: >-
        ping -nq -c 1 -w 10 -M do -s {{ fabric_mtu - 28 }} {{ hostvars[next_node].fabric_address }}
        && ssh -n -o BatchMode=yes {{ hostvars[next_node].fabric_address }} true
      changed_when: false

    - name: Measure the link
      become: false
      run_once: true
      ansible.builtin.shell: >-
        ssh -n {{ hostvars[next_node].fabric_address }} iperf3 --server --one-off --daemon
        && ping -nq -c 10 -i 0.01 {{ hostvars[next_node].fabric_address }}
        && iperf3 --client {{ hostvars[next_node].fabric_address }} --time 1
      changed_when: false
      tags: [never, thorough]

  handlers:
    - name: Reload systemd
      ansible.builtin.systemd_service:
        daemon_reload: true

    - name: Activate the fabric's profile
      ansible.builtin.command: nmcli connection up id {{ profile }}
      changed_when: true

    - name: Rebuild the boot menu
      ansible.builtin.command: update-grub
      changed_when: true
