packages:
  [rdma-core, ibverbs-utils, ibverbs-providers, rdmacm-utils, perftest, ethtool, iperf3, iproute2,
   iputils-ping, nftables, podman, crun, skopeo, podman-toolbox, uidmap, dbus-user-session,
   openssh-client, rsync, curl, python3]

user: ops
peers: "{{ ansible_play_hosts_all | reject('eq', inventory_hostname) }}"

# Names are strixup's, so that all three tools can take turns on the same nodes.
key_file: .ssh/strixup_ed25519
known_hosts: /etc/ssh/strixup_known_hosts
ssh_config: /etc/ssh/ssh_config.d/40-strixup.conf
profile: strixup-fabric

fabric_interface: fab0
fabric_mtu: 9000
fabric_prefix: "{{ 30 if ansible_play_hosts_all | length <= 2 else 24 }}"
next_node: "{{ (ansible_play_hosts_all * 2)[ansible_play_hosts_all.index(inventory_hostname) + 1] }}"

# The RAM as sold: what Linux sees, rounded up to an eighth of its power of two.
ram_step: "{{ 2 ** (ansible_facts.memtotal_mb | log(2) | int) // 8 }}"
ram_mib: "{{ (ansible_facts.memtotal_mb + ram_step - 1) // ram_step * ram_step }}"
gtt_most: "{{ ram_mib - [4096, ram_mib // 4] | min }}"
# Lowered in steps of 2 GiB until it is below what Linux sees.
gtt_excess: "{{ [0, gtt_most - (ansible_facts.memtotal_mb - 256)] | max }}"
gtt_mib: "{{ gtt_most - (gtt_excess + 2047) // 2048 * 2048 }}"
kernel_arguments:
  - iommu=pt
  - pci=realloc
  - pcie_aspm=off
  - amdgpu.gttsize={{ gtt_mib }}
  - ttm.pages_limit={{ gtt_mib * 256 }}

live_arguments: "{{ ansible_facts.cmdline.items() | map('join', '=') | list }}"
needs_reboot: "{{ account is changed or kernel_arguments is not subset(live_arguments) }}"
goes_first: "{{ 'thorough' in ansible_run_tags and inventory_hostname == ansible_play_hosts_all[0] }}"
