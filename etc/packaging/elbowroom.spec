# Packs a tree that `make install` has made; `make rpm` defines the macros. The libraries that the
# package requires are those of the system it is built on.
%global debug_package %{nil}
%global _build_id_links none

Name:     elbowroom
Version:  %{release_number}
Release:  1%{?dist}
Summary:  %(head -n 1 "%{packaging}/description")
License:  Unspecified
Requires: bash coreutils gawk gzip sed util-linux
Suggests: condor

%description
%(tail -n +2 "%{packaging}/description")

%package execute
Summary:   %(head -n 1 "%{packaging}/description-execute")
BuildArch: noarch

%description execute
%(tail -n +2 "%{packaging}/description-execute")

%install
mkdir -p "%{buildroot}"
cp -a "%{tree}/." "%{execute_tree}/." "%{buildroot}/"

%files
%defattr(-,root,root,755)
%dir /etc/elbowroom
%config(noreplace) /etc/elbowroom/elbowroom.ini
/usr/bin/elbowroom
/usr/lib/systemd/system/elbowroom-*
/usr/libexec/elbowroom
/usr/share/bash-completion/completions/elbowroom
/usr/share/elbowroom
%doc /usr/share/doc/elbowroom
%doc /usr/share/man/man*/elbowroom*

%files execute
%defattr(-,root,root,755)
%config(noreplace) /etc/condor/config.d/99-elbowroom.conf
