# The repository. A Fedora package brings its Debian counterparts, or stand-ins for its tools.
Name: installable
Version: 43
Release: 1.fc43
Summary: Has no files, so only the packages below are built
License: Apache-2.0
%description

# Usage: offer [-r REQUIRED,...] [-p PROVIDED] [-d DEBIAN,...] NAME VERSION, and then the package's files
%define offer(r:p:d:) %{expand:
%package -n %1
Version: %2
Summary: %1
%{-r:Requires: %{-r*}}
%{-p:Provides: %{-p*} = 1:%2}
%description -n %1
%{-d:%pre -n %1
/usr/lib/lab/counterparts install %{-d*}
%postun -n %1
[ $1 -gt 0 ] || /usr/lib/lab/counterparts remove %{-d*}}
%files -n %1
}

%install
install -D -m 644 -t %{buildroot}/usr/lib/systemd/system %{_sourcedir}/opensm.service
mkdir %{buildroot}/usr/bin
for tool in ethtool ibv_devices ibv_devinfo opensm ib_send_bw ib_send_lat ib_write_bw ib_write_lat; do
  ln -s ../lib/lab/stand-in %{buildroot}/usr/bin/$tool
done

%offer -d crun crun 1.21
%offer -d distrobox -r podman distrobox 1.8.1
%offer -d fish fish 4.0.2
%offer -d fuse-overlayfs fuse-overlayfs 1.14
%offer -r libibverbs infiniband-diags 58.0
%offer -d iperf3 iperf3 3.18
%offer -d iputils-ping iputils 20240905
%offer -d default-jre-headless -p java-headless java-21-openjdk-headless 21.0.8
%offer libibverbs 58.0
%offer -r libibverbs librdmacm-utils 58.0
%offer -d passt passt 0^20250503
%offer -d pciutils pciutils 3.13.0
%offer -d podman,uidmap,dbus-user-session -r crun,passt podman 5.4.2
%offer rdma-core 58.0
%offer -d rsync rsync 3.4.1
%offer -d skopeo skopeo 1.18.0
%offer -d tinyproxy tinyproxy 1.11.2
%offer -d podman-toolbox -r podman,skopeo toolbox 0.1.2

%offer ethtool 6.15
/usr/bin/ethtool

%offer -r libibverbs libibverbs-utils 58.0
/usr/bin/ibv_*

%offer -r libibverbs perftest 25.01.0
/usr/bin/ib_*

%offer -r rdma-core opensm 3.3.24
/usr/bin/opensm
/usr/lib/systemd/system/opensm.service
