# SPDX-License-Identifier: MIT
# shellcheck shell=bash disable=SC2034
# What the demo, the tests and the virtual machine share.
top=$(realpath "$(dirname "${BASH_SOURCE[0]}")/..")
cache=${XDG_CACHE_HOME:-$HOME/.cache}/camring
PATH=$PATH:/usr/sbin:/sbin

build_tools=(autoconf automake gcc libtool make pkg-config)
build_libraries=(libacl1-dev libc6-dev libfreetype-dev libinih-dev libjansson-dev libjpeg-dev
	libpng-dev libsystemd-dev libv4l-dev)
test_packages=(ccache check ffmpeg fonts-dejavu-core g++ git gstreamer1.0-plugins-good
	gstreamer1.0-plugins-ugly gstreamer1.0-tools libgstreamer-plugins-base1.0-dev python3-dev
	python3-numpy python3-pytest python3-setuptools)

as_root() {
	if [ "$EUID" = 0 ]; then "$@"; else sudo "$@"; fi
}

# Runs a command while no other holds the lock of that name.
locked() { # locked NAME COMMAND...
	mkdir -p "$cache"
	(
		flock 9
		"${@:2}" 9>&-
	) 9>"$cache/$1.lock"
}

missing_packages() {
	local package
	for package; do
		dpkg-query -Wf '${db:Status-Status}\n' "$package" 2>/dev/null | grep -qx installed ||
			echo "$package"
	done
}

# One broken source must not stop us: the others may have what we need.
apt_update() {
	as_root apt-get -q update >&2 || true
}

apt_install() {
	echo "Installing $*"
	apt_update
	as_root env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=600 \
		-o Dpkg::Use-Pty=0 install --no-install-recommends "$@" >/dev/null
}

install_packages() {
	local missing
	if ! command -v apt-get >/dev/null; then
		echo "This is not Debian or Ubuntu. Assuming that it has its own: $*" >&2
		return 0
	fi
	mapfile -t missing < <(missing_packages "$@")
	[ ${#missing[@]} = 0 ] || locked apt apt_install "${missing[@]}"
}

# Makes the folder $cache/NAME once, by running COMMAND in it.
cached() { # cached NAME COMMAND...
	locked "$1" fill_cache "$cache/$1" "${@:2}"
}

# Sums up its input, for the name of what is made from it.
fingerprint() {
	cksum | cut -d' ' -f1
}

fill_cache() {
	[ ! -e "$1/.complete" ] || return 0
	rm -rf "$1"
	mkdir "$1"
	cd "$1" || return
	"${@:2}" >&2
	touch "$1/.complete"
}

# A Debian system's own mirror and release, as "URI CODENAME".
debian_mirror() {
	[ -n "$(listed_mirror)" ] || locked apt apt_update
	listed_mirror
}

listed_mirror() {
	# shellcheck disable=SC2016 # apt expands these.
	apt-get indextargets --format '$(REPO_URI) $(CODENAME)' 'Label: Debian' \
		"Codename: $(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)" | sed -n 1p
}
