# SPDX-License-Identifier: MIT
# shellcheck shell=bash disable=SC2034,SC2154
# Other releases' and architectures' packages, unpacked into the cache. The system's own apt
# sources and packages stay as they are.

# Debian 11 has the oldest system that camring supports, as in JetPack 5: glibc 2.31 and CUDA 11.2.
oldest_release=bullseye
# The first with GCC 16.
newest_release=forky
sysroot_packages=("${build_libraries[@]}" check)

# Sets up an apt of our own in ./apt, which takes nothing to be installed.
private_apt_start() { # private_apt_start RELEASE ARCHITECTURE
	local mirror keyring=/usr/share/keyrings/debian-archive-keyring.gpg
	read -r mirror _ < <(debian_mirror)
	mkdir -p apt/{lists,archives}/partial
	touch apt/status
	echo "deb [signed-by=$keyring] $mirror $1 main non-free" >apt/sources.list
	private_apt=(apt-get -q -o "Dir::Etc::sourcelist=$PWD/apt/sources.list"
		-o Dir::Etc::sourceparts=- -o "Dir::State::lists=$PWD/apt/lists"
		-o "Dir::State::status=$PWD/apt/status" -o "Dir::Cache=$PWD/apt"
		-o "APT::Architecture=$2" -o "APT::Architectures=$2" -o "APT::Sandbox::User=$(id -un)")
	"${private_apt[@]}" update
}

unpack() { # unpack FILE.deb...
	local deb
	for deb; do
		dpkg-deb --fsys-tarfile "$deb" | tar -x --keep-directory-symlink
	done
}

unpack_sysroot() { # unpack_sysroot RELEASE ARCHITECTURE PACKAGE...
	local link
	private_apt_start "$1" "$2"
	"${private_apt[@]}" install -y --download-only --no-install-recommends "${@:3}"
	mkdir -p usr/lib
	ln -s usr/lib lib
	unpack apt/archives/*.deb
	# An absolute link would lead to the host's library.
	find . -lname '/*' -print0 | while read -rd '' link; do
		ln -sfn "$PWD$(readlink "$link")" "$link"
	done
	rm -r apt
}

unpack_nvcc() {
	local toolkit=$PWD/usr/lib/nvidia-cuda-toolkit
	private_apt_start "$oldest_release" amd64
	"${private_apt[@]}" download nvidia-cuda-toolkit nvidia-cuda-dev
	unpack nvidia-cuda-toolkit_*.deb
	# The headers come first, so this stops before a gigabyte of libraries.
	tar -x --occurrence ./usr/include < <(dpkg-deb --fsys-tarfile nvidia-cuda-dev_*.deb 2>/dev/null)
	rm -r apt ./*.deb "$toolkit/bin/nvcc.profile"
	cat >"$toolkit/bin/nvcc.profile" <<-PROFILE
		NVVMIR_LIBRARY_DIR = $toolkit/libdevice
		PATH += $toolkit/bin:$PWD/usr/bin:
		INCLUDES += -I$PWD/usr/include
	PROFILE
}

# Its programs need their own release's C library, so they are pointed at that.
unpack_cross_gcc() {
	local libraries=$PWD/usr/lib/x86_64-linux-gnu program
	unpack_sysroot "$newest_release" amd64 gcc-16-aarch64-linux-gnu
	for program in usr/bin/aarch64-linux-gnu-{as,gcc-16,ld.bfd} \
		usr/libexec/gcc-cross/aarch64-linux-gnu/16/{cc1,collect2}; do
		patchelf --set-interpreter "$libraries/ld-linux-x86-64.so.2" "$program"
		patchelf --force-rpath --set-rpath "$libraries" "$program"
	done
}

# Sets $sysroot, and points pkg-config at it.
use_sysroot() { # use_sysroot RELEASE ARCHITECTURE TRIPLET [PACKAGE...]
	local packages=("${sysroot_packages[@]}" "${@:4}") name
	name=$1-$2-$(echo "${packages[*]}" | fingerprint)
	cached "$name" unpack_sysroot "$1" "$2" "${packages[@]}"
	sysroot=$cache/$name
	export PKG_CONFIG_SYSROOT_DIR=$sysroot
	export PKG_CONFIG_LIBDIR=$sysroot/usr/lib/$3/pkgconfig:$sysroot/usr/share/pkgconfig
	export LDFLAGS=-Wl,-rpath-link,$sysroot/usr/lib/$3
}
